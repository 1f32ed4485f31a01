"""Finds test files. It is light to import, since `init` asks in every directory."""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path

from iac_core.diagnostics import error

_TOFU_SUFFIXES = {".tftest.hcl": ".tofutest.hcl", ".tftest.json": ".tofutest.json"}
_SUFFIXES = (*_TOFU_SUFFIXES, *_TOFU_SUFFIXES.values())


def find_test_files(folder: Path, directory: str) -> list[str]:
    """Returns the test files' paths from the directory, in the order that they run."""
    inside = os.path.relpath(folder / directory, folder)
    found = {*_listed(folder, "."), *_listed(folder, inside)}
    return sorted(name for name in found if _tofu_name(name) not in found)


def is_for_opentofu(name: str) -> bool:
    return name.endswith(tuple(_TOFU_SUFFIXES.values()))


def _listed(folder: Path, inside: str) -> Iterator[str]:
    try:
        with os.scandir(folder / inside) as entries:
            names = [entry.name for entry in entries if not entry.is_dir()]
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as problem:
        detail = f"{inside} cannot be read: {problem.strerror}."
        raise error("Unreadable test directory", detail) from None
    for name in names:
        if name.endswith(_SUFFIXES) and not name.startswith("."):
            yield posixpath.normpath(posixpath.join(inside, name))


def _tofu_name(name: str) -> str | None:
    """Returns the OpenTofu spelling of the name, which hides the other."""
    names = (
        name.removesuffix(old) + new for old, new in _TOFU_SUFFIXES.items() if name.endswith(old)
    )
    return next(names, None)
