"""Reads and writes the records of refactorings, which hold names, positions and digests."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from iac_core import disk
from iac_core.diagnostics import error, reported

_T = TypeVar("_T")
VERSION = 1


class Versioned(Struct, frozen=True):
    version: int


def read_record(path: Path, type: type[_T]) -> _T | None:
    with reported("read the record of a refactoring", str(path)):
        if not path.exists():
            return None
        data = path.read_bytes()
    try:
        if (version := msgspec.json.decode(data, type=Versioned).version) > VERSION:
            detail = (
                f"{path} has format {version}, and this release reads {VERSION}. Upgrade iac-tui."
            )
            raise error("Written by a newer release", detail)
        return msgspec.convert(json.loads(data), type)
    except (msgspec.DecodeError, ValueError) as problem:
        raise error("Damaged record of a refactoring", f"{path}: {problem}.") from None


def write_record(path: Path, record: Versioned) -> None:
    # Unlike msgspec, this encoder takes the stray bytes that a comment or a path may hold.
    disk.write_file(path, json.dumps(msgspec.to_builtins(record)).encode())
