"""Finds what `iac-tui.toml` demands of one root, wherever the root was opened from."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from iac_core.diagnostics import error
from iac_core.repository.policies import Policy
from iac_core.repository.top import MANIFEST, git_top

if TYPE_CHECKING:
    from iac_core.repository.manifest import RootEntry


class Rules(Struct, frozen=True):
    name: str
    protected: bool = False
    policies: tuple[Policy, ...] = ()


def rules_of(folder: Path, workspace: str, within: tuple[Path, str] | None) -> Rules:
    """Every manifest up to git's top counts, so one in a subdirectory lifts no rule.

    `within` is the repository's top and the root's name, if it was opened as one of its roots.
    A root that several tables could stand for gets the rules of them all.
    """
    folder = folder.resolve()
    git = git_top(folder)
    above = [each for each in (folder, *folder.parents) if not git or each.is_relative_to(git)]
    above += [within[0]] if within and within[0] not in above else []
    tops = [each for each in above if os.path.lexists(each / MANIFEST)]
    name = within[1] if within else os.path.relpath(folder, next(iter(tops), git or folder))
    protected, policies = False, list[Policy]()
    for top in tops:
        # Only a repository with a manifest loads its reader.
        from iac_core.repository.manifest import read_manifest

        manifest = read_manifest(top, needs_files=False)
        entries = list(_entries_for(manifest.roots, folder, workspace))
        if within and within[0] == top:
            entries = [each for each in manifest.roots.values() if each.name == name]
        elif not within and top == tops[0] and len(entries) == 1:
            name = entries[0].name
        protected |= any(entry.protected for entry in entries)
        own = [*manifest.policy, *(each for entry in entries for each in entry.policy)]
        if own:
            _check_owner(top / MANIFEST, folder)
        policies += own
    return Rules(folder.name if name == "." else name, protected, tuple(dict.fromkeys(policies)))


def _entries_for(
    entries: dict[str, "RootEntry"], folder: Path, workspace: str
) -> Iterator["RootEntry"]:
    for entry in entries.values():
        own = entry.workspace or entry.env.get("TF_WORKSPACE")
        if entry.folder == folder and own in (None, "", workspace):
            yield entry


def _check_owner(manifest: Path, folder: Path) -> None:
    """Anyone can put a file in a shared directory such as /tmp, far above the root."""
    if manifest.lstat().st_uid not in (0, os.getuid(), folder.stat().st_uid):
        raise error(
            f"{MANIFEST} belongs to another user",
            f"{manifest} lists policy commands, and neither you nor the owner of {folder} owns it. "
            "Change its owner, or remove it.",
        )
