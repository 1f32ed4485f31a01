"""Finds and reads the files that make up a module."""

import os
import posixpath
from collections.abc import Mapping
from pathlib import Path

from iac_core.diagnostics import Source, error
from iac_core.hcl.syntax.files import read_source

_SUFFIXES = (".tf", ".tf.json", ".tofu", ".tofu.json")


def is_configuration_file(name: str) -> bool:
    """Tells whether a file belongs to a module. Editors' backups, such as `main.tf~`, do not."""
    return name.endswith(_SUFFIXES) and not name.startswith(".")


def is_override(path: str) -> bool:
    stem = posixpath.splitext(posixpath.basename(path).removesuffix(".json"))[0]
    return stem == "override" or stem.endswith("_override")


def _tofu_name(name: str) -> str | None:
    for suffix, tofu_suffix in ((".tf", ".tofu"), (".tf.json", ".tofu.json")):
        if name.endswith(suffix):
            return name.removesuffix(suffix) + tofu_suffix
    return None


class Files:
    """Reads files by their path from the root module. With no `root`, it reads only memory."""

    def __init__(self, root: Path | None, in_memory: Mapping[str, str]) -> None:
        self._root = root
        self._in_memory = {posixpath.normpath(path): text for path, text in in_memory.items()}
        self.texts: dict[str, str] = {}
        """`texts` holds every file that has been read."""

    def names(self, folder: str) -> list[str]:
        """Returns the paths of the folder's configuration files, in order."""
        found = self._on_disk(folder)
        for path in self._in_memory:
            parent, name = posixpath.split(path)
            if (parent or ".") == folder:
                found.add(name)
        return [
            name if folder == "." else posixpath.join(folder, name)
            for name in sorted(found)
            if is_configuration_file(name) and _tofu_name(name) not in found
        ]

    def _on_disk(self, folder: str) -> set[str]:
        if self._root is None:
            return set()
        try:
            with os.scandir(self._root / folder) as entries:
                return {entry.name for entry in entries if not entry.is_dir()}
        except OSError as problem:
            raise error(
                "Unreadable module directory", f"{folder} cannot be read: {problem.strerror}."
            ) from None

    def read(self, path: str) -> Source:
        if self._root is None or path in self._in_memory:
            source = Source(path, self._in_memory[path])
        else:
            source = read_source(self._root / path, path)
        self.texts[path] = source.text
        return source
