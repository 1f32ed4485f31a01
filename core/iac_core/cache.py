"""Keeps the user's cache. An entry that is missing, damaged or cannot be written is a miss."""

import os
import zlib
from contextlib import suppress
from functools import cache
from hashlib import shake_128
from pathlib import Path

from platformdirs import user_cache_path

from iac_core import disk

MAX_FOLDER_BYTES = 256 << 20
_CHECKSUM_BYTES = 4
_SMALLEST_FILE = 4096


def cache_folder(name: str) -> Path:
    """Returns where one kind of entry is kept. `write` creates it."""
    return user_cache_path("iac-tui") / name


def read(name: str, key: str) -> bytes | None:
    try:
        with open(cache_folder(name) / key, "rb") as file:
            # Entries are trusted like code, so one that another user put there is not read.
            if os.fstat(file.fileno()).st_uid != os.getuid():
                return None
            checksum, data = file.read(_CHECKSUM_BYTES), file.read()
    except OSError:
        return None
    return data if checksum == _checksum(data) else None


def write(name: str, key: str, data: bytes) -> None:
    folder = cache_folder(name)
    with suppress(OSError):
        folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        folder.mkdir(0o700, exist_ok=True)
        _prune_once(folder)
        os.close(disk.install(folder / key, _checksum(data) + data, lambda _: None))


def file_identity(s: os.stat_result) -> str:
    """Changes with each write to a file, but for a second one within a tick of its clock."""
    return f"{s.st_dev}-{s.st_ino}-{s.st_size}-{s.st_mtime_ns}-{s.st_ctime_ns}"


def scrambled(data: bytes, secret: bytes) -> bytes:
    """Encrypts or decrypts data. A secret must never serve for two different texts."""
    pad = shake_128(secret).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(pad)).to_bytes(len(data))


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)


@cache
def _prune_once(folder: Path) -> None:
    """Removes the oldest entries of a folder that has outgrown its bound."""
    entries = sorted(os.scandir(folder), key=lambda entry: entry.stat().st_mtime, reverse=True)
    total = 0
    for entry in entries:
        total += max(entry.stat().st_size, _SMALLEST_FILE)
        if total > MAX_FOLDER_BYTES:
            os.unlink(entry)
