"""Finds where a repository begins. It is light to import."""

import os
from pathlib import Path

MANIFEST = "iac-tui.toml"


def find_top(folder: Path) -> Path | None:
    """Returns the nearest directory at or above this one with `iac-tui.toml`, or git's top."""
    return _nearest(folder, MANIFEST, ".git")


def git_top(folder: Path) -> Path | None:
    return _nearest(folder, ".git")


def top_for_command(folder: Path) -> Path:
    """Returns a command's top: the directory of an enclosing `iac-tui.toml`, or else this one."""
    top = find_top(folder)
    return top if top and (top / MANIFEST).exists() else folder.resolve()


def _nearest(folder: Path, *names: str) -> Path | None:
    folder = folder.resolve()
    for each in (folder, *folder.parents):
        if any(os.path.exists(each / name) for name in names):
            return each
    return None
