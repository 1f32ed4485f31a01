"""Where a repository begins. It is light to import."""

import os
from pathlib import Path

from iac_core.repository.model import MANIFEST


def find_top(folder: Path) -> Path | None:
    """The nearest folder at or above this one with `iac-tui.toml`, or else git's top."""
    return _nearest(folder, MANIFEST, ".git")


def git_top(folder: Path) -> Path | None:
    return _nearest(folder, ".git")


def top_for_command(folder: Path) -> Path:
    """The top for a command that starts here: an enclosing `iac-tui.toml`, or else the folder."""
    top = find_top(folder)
    return top if top and (top / MANIFEST).exists() else folder.resolve()


def _nearest(folder: Path, *names: str) -> Path | None:
    folder = folder.resolve()
    for each in (folder, *folder.parents):
        if any(os.path.exists(each / name) for name in names):
            return each
    return None
