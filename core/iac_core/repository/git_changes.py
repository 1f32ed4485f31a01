"""Finds the paths that have changed since a git revision."""

import os
from collections.abc import Mapping
from pathlib import Path

from iac_core.children.git import run_git
from iac_core.diagnostics import error


def changed_paths(folder: Path, ref: str, environ: Mapping[str, str]) -> set[Path]:
    """Lists changed paths, committed or not, even untracked. A renamed file has both its names."""
    if not ref or ref.startswith("-") or not ref.isprintable():
        raise error("Invalid git revision", f"{ref!r} is not a branch, a tag or a commit.")
    top = Path(_git(folder, environ, "rev-parse", "--show-toplevel").removesuffix("\n")).resolve()
    missing = f'There is no commit "{ref}". In a shallow clone, fetch it first.'
    verify = ("rev-parse", "--verify", "--quiet", "--end-of-options")
    # This takes two steps, since a suffix would become part of a search such as ":/fix".
    named = _git(top, environ, *verify, ref, failure=missing).strip()
    commit = _git(top, environ, *verify, f"{named}^{{commit}}", failure=missing).strip()
    how = ("--name-only", "-z", "--no-renames", "--no-ext-diff", "--ignore-submodules=none")
    names = _git(top, environ, "diff", *how, commit, "--")
    names += _git(top, environ, "ls-files", "-z", "--others", "--exclude-standard")
    return {top / name for name in names.split("\0") if name}


def _git(folder: Path, environ: Mapping[str, str], *arguments: str, failure: str = "") -> str:
    result = run_git(folder, environ, *arguments, needed_by="-changed")
    if result.returncode:
        said = result.stderr.decode(errors="replace").strip()
        raise error("Cannot list changes", failure or f"git {arguments[0]} failed: {said}")
    return os.fsdecode(result.stdout)
