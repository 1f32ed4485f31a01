"""This module lays out the example in a directory."""

import shutil
from pathlib import Path

_HERE = Path(__file__).parent


def lay_applied(folder: Path) -> None:
    shutil.copytree(_HERE / "applied", folder, dirs_exist_ok=True, copy_function=shutil.copyfile)


def lay_edits(folder: Path) -> None:
    """Besides the configuration, this changes one managed file by hand, and adds one to import."""
    shutil.copytree(_HERE / "edited", folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
