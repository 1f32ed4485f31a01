"""Keeps the configuration of the last whole apply, from which Why works out earlier values.

A configuration may spell out a password, so the file is encrypted with the user's key.
"""

import os
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

from msgspec import DecodeError, Struct, msgpack

from iac_core import disk
from iac_core.cache import scrambled
from iac_core.config.snapshot import Snapshot
from iac_core.history.key import existing_key, key_for_writing
from iac_core.state.model import State

_VERSION = 1


class AppliedConfiguration(Struct, frozen=True):
    snapshot: Snapshot
    variables: dict[str, bytes | None]
    """Each root variable that was not at its default has its value in msgpack, unless withheld."""


class _Sealed(Struct, frozen=True):
    version: int
    lineage: str
    serial: int
    nonce: bytes
    data: bytes
    tag: bytes


class AppliedFile:
    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self, state: State) -> AppliedConfiguration | None:
        """Gives None unless the file is whole, opens with our key, and is for this very state."""
        try:
            found = msgpack.decode(self._path.read_bytes(), type=_Sealed)
        except (OSError, DecodeError, UnicodeDecodeError):
            return None
        key, stamp = existing_key(), (found.version, found.lineage, found.serial)
        if key is None or stamp != (_VERSION, state.lineage, state.serial):
            return None
        if found.tag != _tag(key, found.nonce, found.data):
            return None
        return msgpack.decode(scrambled(found.data, key + found.nonce), type=AppliedConfiguration)

    def write(self, state: State, applied: AppliedConfiguration) -> None:
        key, nonce = key_for_writing(), os.urandom(16)
        data = scrambled(msgpack.encode(applied), key + nonce)
        sealed = _Sealed(_VERSION, state.lineage, state.serial, nonce, data, _tag(key, nonce, data))
        # An apply that has succeeded must not fail over its record.
        with suppress(OSError):
            disk.write_file(self._path, msgpack.encode(sealed), durable=False)


def _tag(key: bytes, nonce: bytes, data: bytes) -> bytes:
    return blake2b(nonce + data, key=key, digest_size=16, person=b"applied").digest()
