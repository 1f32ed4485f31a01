"""Asks git for the branch, and whether it has uncommitted edits."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from iac_core.children.git import git_output
from iac_core.plans.destination import Checkout

_PATIENCE = 20.0
_STATUS = ("status", "--porcelain=v2", "--branch", "--no-renames", "-z", "--untracked-files=all")
_WRITTEN_BY_RUNS = re.compile(r"(^|/)\.terraform/|\.tfstate\b[^/]*$")
_CONFIGURATION = re.compile(r"\.(tf|tofu|tfvars)(\.json)?$|(^|/)iac-tui\.toml$")


def checkout_at(top: Path, environ: Mapping[str, str]) -> Checkout:
    """An untracked file counts only if it is configuration, so a saved plan or a log does not."""
    command = ("--no-optional-locks", *_STATUS, "--no-ahead-behind")
    if (status := git_output(top, environ, *command, timeout=_PATIENCE)) is None:
        return Checkout()
    headers, edits = {}, 0
    for entry in filter(None, os.fsdecode(status).split("\0")):
        kind, _, rest = entry.partition(" ")
        if kind == "#":
            name, _, headers[name] = rest.partition(" ")
            continue
        path = rest if kind == "?" else rest.split(" ", 7)[-1]
        if not _WRITTEN_BY_RUNS.search(path) and (kind != "?" or _CONFIGURATION.search(path)):
            edits += 1
    branch, commit = headers.get("branch.head", ""), headers.get("branch.oid", "")
    return Checkout(
        "" if branch == "(detached)" else os.fsencode(branch).decode(errors="replace"),
        "" if commit == "(initial)" else commit[:7],
        edits,
    )
