"""This client serves every backend whose server can make a write depend on a version."""

from typing import Generic, Protocol, TypeVar

from iac_core.backends.conflicts import Expected, lock_lost, state_changed
from iac_core.backends.locks import LockInfo, StateLocked, check_holder
from iac_core.backends.protocol import StateClient

_Version = TypeVar("_Version")
_WRITE_ATTEMPTS = 3


class VersionedObject(Protocol[_Version]):
    """The object holds a state's bytes. `lock` is the one that this run holds, if it has one."""

    def read(self) -> tuple[bytes, _Version]:
        """An object that does not exist has no bytes, and a version that stands for its absence."""

    def write(self, data: bytes, version: _Version, lock: LockInfo | None) -> _Version | None:
        """The result is the new version, or None if the server refused a condition."""

    def delete(self, lock: LockInfo | None) -> None: ...


class NamedLock(Protocol):
    """The server keeps the lock under an ID, and anyone can read who holds it."""

    def take(self, info: LockInfo) -> LockInfo | None:
        """The result has the ID that the lock got, and is None if another run holds the lock."""

    def holder(self) -> LockInfo | None: ...

    def release(self, id: str) -> None:
        """Nothing happens if the lock is free, or has another ID."""


class VersionedClient(StateClient, Generic[_Version]):
    def __init__(
        self,
        description: str,
        location_id: str,
        object: VersionedObject[_Version],
        lock: NamedLock | None,
    ) -> None:
        self.description = description
        self.location_id = location_id
        self._object = object
        self._lock = lock
        self._held: LockInfo | None = None
        self._last: tuple[bytes, _Version] | None = None

    def get(self) -> bytes:
        self._last = self._object.read()
        return self._last[0]

    def put(self, data: bytes, expected: Expected) -> None:
        # A version also changes with a label or a lock, so a refusal alone proves no conflict.
        for attempt in range(_WRITE_ATTEMPTS):
            self._check_lock()
            if attempt or self._last is None or not expected.matches(self._last[0]):
                self._last = self._object.read()
            stored, version = self._last
            # A request that was sent again may find what it stored the first time.
            if attempt and stored == data:
                return
            if not expected.matches(stored):
                raise state_changed(self.description)
            if (written := self._object.write(data, version, self._held)) is not None:
                self._last = data, written
                return
        raise OSError("the server refused each write, though the state is unchanged")

    def _check_lock(self) -> None:
        if self._lock and self._held:
            holder = self._lock.holder()
            if holder is None or holder.id != self._held.id:
                raise lock_lost(self.description, holder)

    def delete(self) -> None:
        self._check_lock()
        self._object.delete(self._held)

    def lock(self, info: LockInfo) -> LockInfo:
        if self._lock is None:
            return info
        self._held, self._last = self._lock.take(info), None
        if self._held is None:
            raise StateLocked(self._lock.holder() or LockInfo(), outlives_holder=True)
        return self._held

    def unlock(self, info: LockInfo) -> None:
        self._held = None
        if self._lock:
            self._lock.release(info.id)

    def force_unlock(self, id: str) -> None:
        check_holder(self._lock.holder() if self._lock else None, id)
        if self._lock:
            self._lock.release(id)
