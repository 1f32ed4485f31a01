"""Keeps a test's real objects on disk while they exist, in case the test is killed."""

import asyncio
from collections.abc import Callable, Mapping
from time import monotonic
from typing import Protocol

from iac_core.stamps import random_id
from iac_core.state.model import State
from iac_core.values.model import Value

_REST = 9
"""A write waits this many times as long as the last took, so that a large apply stays linear."""


class CheckpointStore(Protocol):
    """Stores a test's states on disk, so that no real object is lost if the test dies."""

    def checkpoint(self, name: str, state: State) -> None:
        """Replaces the file of that name, or removes it if the state has no objects."""

    def rescue(self, state: State) -> str:
        """Saves a state for good, and gives the file's name, or nothing if it cannot."""

    def with_variables(self, variables: Mapping[str, Value]) -> "CheckpointStore":
        """Returns a store whose encryption key may also come from these root variables."""


class CheckpointFile:
    """Keeps one state in a file. `current` gives what the file should hold."""

    def __init__(self, journal: CheckpointStore, current: Callable[[], State]) -> None:
        self._journal = journal
        self._current = current
        self._name = random_id()
        self._rested = 0.0
        self._pending: asyncio.TimerHandle | None = None

    def write_soon(self) -> None:
        if (wait := self._rested - monotonic()) <= 0:
            self.write()
        elif self._pending is None:
            self._pending = asyncio.get_running_loop().call_later(wait, self.write)

    def write(self) -> None:
        began = monotonic()
        self._store(self._current())
        self._rested = monotonic() + _REST * (monotonic() - began)

    def remove(self) -> None:
        self._store(State())

    def _store(self, state: State) -> None:
        if self._pending:
            self._pending.cancel()
            self._pending = None
        self._journal.checkpoint(self._name, state)
