"""Reads and writes the journal: a header, then a checksummed line per sync (docs/recovery.md)."""

import fcntl
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias
from zlib import crc32

import msgspec
from msgspec import Raw, Struct, json

from iac_core import disk
from iac_core.addresses.resources import InstanceAddress, ObjectAddress
from iac_core.diagnostics import DiagnosticError, error
from iac_core.encryption.cipher import Cipher
from iac_core.state.file.instances import decode_instance, encode_instance
from iac_core.state.model import Changes, StoredObject

VERSION = 2
"""Version 2 adds the invocations of actions. A journal that has none is written as version 1."""
_ROOM_BYTES = 64 << 10


class _Versioned(Struct):
    journal: int


class JournalHeader(Struct, frozen=True):
    backend: str
    workspace: str
    journal: int = 1


class Intent(Struct, frozen=True, tag="intent"):
    address: ObjectAddress
    operation: str


class Result(Struct, frozen=True, tag="result"):
    """Each object is an instance as a state file has it, or null for one that is gone."""

    objects: list[tuple[InstanceAddress, str, Raw]]
    settles: ObjectAddress | None

    @staticmethod
    def of(changes: Changes, settles: ObjectAddress | None) -> "Result":
        return Result([(a.instance, a.deposed, _encode(s)) for a, s in changes.items()], settles)

    def changes(self) -> Changes:
        return {ObjectAddress(at, deposed): _decode(data) for at, deposed, data in self.objects}


class Checkpoint(Struct, frozen=True, tag="checkpoint"):
    """Represents a state that the run started from, or was about to write."""

    lineage: str
    serial: int
    sha256: str


Entry: TypeAlias = Intent | Result | Checkpoint
_GONE = Raw(b"null")


def _encode(stored: StoredObject | None) -> Raw:
    return _GONE if stored is None else encode_instance(None, "", stored, with_provider=True)


def _decode(data: Raw) -> StoredObject | None:
    return None if data == _GONE else decode_instance(data, "")[2]


def _line(payload: bytes) -> bytes:
    payload = payload.replace(b"\n", b" ")
    return b"%08x %b\n" % (crc32(payload), payload)


class JournalWriter:
    """Replaces any journal at `path`, and holds a lock that shows others that it is in use."""

    def __init__(
        self, path: Path, header: JournalHeader, first: Sequence[Entry], cipher: Cipher
    ) -> None:
        self._cipher = cipher
        data = _line(json.encode(header)) + self._batch(first)
        self._descriptor = disk.install(path, data, self._prepare)
        self._synced = self._written = self._size = len(data)
        try:
            disk.sync_folder(path.parent)
        except OSError:
            self.close()
            raise

    @staticmethod
    def _prepare(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        disk.sync(descriptor)

    def _batch(self, entries: Sequence[Entry]) -> bytes:
        return _line(self._cipher.seal(json.encode(entries)))

    def write(self, entries: Sequence[Entry]) -> None:
        """Writes over whatever was not synced, so after a failure pass those entries again."""
        data = self._batch(entries)
        disk.write_at(self._descriptor, data, self._synced)
        self._written = self._synced + len(data)
        if self._written > self._size:
            # A sync that does not lengthen the file takes far less time. Readers skip the zeros.
            self._size = self._written + _ROOM_BYTES
            with suppress(OSError):
                disk.write_at(self._descriptor, bytes(_ROOM_BYTES), self._written)

    def sync(self) -> None:
        disk.sync(self._descriptor)
        self._synced = self._written

    def close(self) -> None:
        os.close(self._descriptor)


class JournalInUse(Exception):
    """The run that writes the journal is still alive."""


def read_journal(path: Path, cipher: Cipher) -> tuple[JournalHeader, list[Entry]]:
    """Leaves out a last line that a crash has torn."""
    with path.open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            raise JournalInUse from None
        payloads = [_payload(line) for line in file]
    while payloads and payloads[-1] is None:
        payloads.pop()
    whole = [payload for payload in payloads if payload is not None]
    if not whole or len(whole) < len(payloads):
        raise _damaged(path)
    try:
        _check_version(json.decode(whole[0], type=_Versioned).journal, path)
        batches = [json.decode(cipher.open(batch), type=list[Entry]) for batch in whole[1:]]
        return json.decode(whole[0], type=JournalHeader), [
            entry for batch in batches for entry in batch
        ]
    except msgspec.DecodeError:
        raise _damaged(path) from None


def read_header(path: Path) -> JournalHeader | None:
    """Reads the journal's first line, which is never encrypted, or returns None if it cannot."""
    try:
        with path.open("rb") as file:
            return json.decode(_payload(file.readline()) or b"", type=JournalHeader)
    except (OSError, msgspec.DecodeError):
        return None


def _payload(line: bytes) -> bytes | None:
    payload = line[9:].removesuffix(b"\n")
    return payload if payload and line[:9] == b"%08x " % crc32(payload) else None


def _check_version(version: int, path: Path) -> None:
    if version > VERSION:
        raise error(
            "Journal format is too new",
            f"The state's journal {path} has version {version}, and the newest that this iac-tui "
            f"reads is {VERSION}. It was left untouched. Run the iac-tui that wrote it.",
        )


def _damaged(path: Path) -> DiagnosticError:
    return error(
        "Journal is damaged",
        f"The state's journal {path} may hold results that the state lacks, but cannot be read. "
        "It was left untouched. Check what the last apply changed, then move the journal away.",
    )
