"""Reads the `.tfmock.hcl` files in the directory that a `mock_provider` names as its `source`."""

import os
import posixpath
from pathlib import Path

from iac_core.diagnostics import Range, error
from iac_core.hcl.body import Block
from iac_core.hcl.syntax.files import parse_file, read_source

_SUFFIXES = (".tfmock.hcl", ".tfmock.json")


def file_block(folder: Path, name: str) -> Block:
    """Parses a file as if it were one block."""
    body = parse_file(read_source(folder / name, name), cached=False)
    return Block("file", (), body, body.range, body.range)


def mock_files(folder: Path, source: str, range: Range) -> list[Block]:
    """`source` is relative to the root module, not to the test file."""
    try:
        with os.scandir(folder / source) as entries:
            names = sorted(entry.name for entry in entries if not entry.is_dir())
    except (OSError, ValueError) as problem:
        reason = problem.strerror if isinstance(problem, OSError) else problem
        detail = f"{source} cannot be read: {reason}. Name a directory, from the root module's."
        raise error("Unreadable mock data directory", detail, range) from None
    return [
        file_block(folder, posixpath.normpath(posixpath.join(source, name)))
        for name in names
        if name.endswith(_SUFFIXES) and not name.startswith(".")
    ]
