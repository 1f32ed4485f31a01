"""The consul backend keeps a key for each workspace, and splits a large state into chunks."""

from contextlib import suppress
from hashlib import md5
from pathlib import Path

from msgspec import Struct, json

from iac_core.backends.api_client import gunzipped, gzipped
from iac_core.backends.consul.agent import Agent, KvOperation
from iac_core.backends.consul.lock import SessionLock
from iac_core.backends.consul.settings import ConsulSettings
from iac_core.backends.locks import LockInfo
from iac_core.backends.protocol import StateClient, Storage
from iac_core.backends.versioned import VersionedClient
from iac_core.config.options import Options
from iac_core.network.answers import decoded

_CHUNK_BYTES = 512 * 1024
_LARGEST_WHOLE_BYTES = 380_000
"""A transaction holds its values in base64, and must be no larger than a chunk."""
_READ_ATTEMPTS = 3


class ConsulStorage(Storage):
    def __init__(self, options: Options, folder: Path) -> None:
        self._settings = ConsulSettings(options)
        self._agent = Agent(self._settings, options, folder)
        self._gzip = options.flag("gzip")
        self._locks = options.flag("lock", default=True)

    def workspaces(self) -> list[str]:
        prefix = self._settings.prefix
        names = (key.removeprefix(prefix) for key in self._agent.keys(prefix))
        return [name for name in names if name and "/" not in name]

    def client(self, workspace: str) -> StateClient:
        settings, key = self._settings, self._settings.key_of(workspace)
        lock = SessionLock(self._agent, key)
        state = _StateKey(self._agent, key, lock, self._gzip)
        description = settings.description(workspace)
        return VersionedClient(description, settings.location, state, lock if self._locks else None)


class _Chunks(Struct, frozen=True, rename="kebab"):
    """A state's key holds this in place of a large state. The hash is of the uncompressed state."""

    current_hash: str
    chunks: list[str]


class _Version(Struct, frozen=True):
    index: int
    chunks: _Chunks | None = None


def _hash(data: bytes) -> str:
    return md5(data, usedforsecurity=False).hexdigest()


def _unpacked(payload: bytes) -> bytes:
    return gunzipped(payload) if payload.startswith(b"\x1f") else payload


def _chunks_in(value: bytes | None) -> _Chunks | None:
    with suppress(OSError):
        return decoded(value or b"", _Chunks)
    return None


class _StateKey(Struct, frozen=True):
    agent: Agent
    key: str
    lock: SessionLock
    gzip: bool

    def read(self) -> tuple[bytes, _Version]:
        # Another run's write removes the chunks that a reader without the lock is fetching.
        for _ in range(_READ_ATTEMPTS):
            entry = self.agent.get(self.key)
            if (listed := _chunks_in(entry.value)) is None:
                return _unpacked(entry.value or b""), _Version(entry.modify_index)
            parts = [self.agent.get(key).value or b"" for key in listed.chunks]
            if all(parts) and _hash(data := _unpacked(b"".join(parts))) == listed.current_hash:
                return data, _Version(entry.modify_index, listed)
        raise OSError("a chunk of the state is missing, or does not match the state's hash")

    def write(self, data: bytes, version: _Version, lock: LockInfo | None) -> _Version | None:
        value, chunks = gzipped(data) if self.gzip else data, None
        if len(value) > _LARGEST_WHOLE_BYTES:
            chunks, hash = version.chunks, _hash(data)
            # The same state has the same keys, and rewriting those could leave it half replaced.
            if chunks is None or chunks.current_hash != hash:
                chunks = _Chunks(hash, self._put_chunks(value, hash))
            value = json.encode(chunks)
        conditions = [self.lock.condition()] if lock else []
        written = self.agent.transact(
            *conditions, KvOperation("cas", self.key, value, version.index)
        )
        self._remove_unused(version.chunks, chunks)
        return _Version(written[-1].modify_index, chunks) if written else None

    def _put_chunks(self, payload: bytes, hash: str) -> list[str]:
        starts = range(0, len(payload), _CHUNK_BYTES)
        keys = [f"{self._chunks_prefix(hash)}{number}" for number in range(len(starts))]
        for key, start in zip(keys, starts, strict=True):
            self.agent.put(key, payload[start : start + _CHUNK_BYTES])
        return keys

    def _remove_unused(self, *candidates: _Chunks | None) -> None:
        """Chunks that are left behind do no harm, so a failure here is not the write's."""
        if not (hashes := {chunks.current_hash for chunks in candidates if chunks}):
            return
        with suppress(OSError):
            entry = self.agent.get(self.key)
            listed = _chunks_in(entry.value)
            unchanged = KvOperation("check-index", self.key, index=entry.modify_index)
            for hash in hashes - {listed.current_hash if listed else ""}:
                removal = KvOperation("delete-tree", self._chunks_prefix(hash))
                self.agent.transact(*([unchanged] if entry.modify_index else []), removal)

    def delete(self, lock: LockInfo | None) -> None:
        listed = _chunks_in(self.agent.get(self.key).value)
        if self.agent.transact(KvOperation("delete", self.key)) is None:
            raise OSError("Consul did not delete the key")
        self._remove_unused(listed)

    def _chunks_prefix(self, hash: str) -> str:
        return f"{self.key.rstrip('/')}/tfstate.{hash}/"
