"""The files that the app writes get names that no existing file has."""

from itertools import count
from os.path import lexists
from pathlib import Path


def free_name(folder: Path, stem: str, suffix: str) -> str:
    """Gives the first of `plan.md`, `plan_2.md` and so on that the directory does not hold."""
    names = (f"{stem}{'' if n == 1 else f'_{n}'}{suffix}" for n in count(1))
    return next(name for name in names if not lexists(folder / name))
