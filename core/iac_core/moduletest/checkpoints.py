"""Keeps a test's real objects on disk while they exist, in case the test is killed."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Protocol

from iac_core.stamps import random_id
from iac_core.state.journal.batches import Batches
from iac_core.state.model import State
from iac_core.values.model import Value


class CheckpointStore(Protocol):
    """Stores a test's states on disk, so that no real object is lost if the test dies."""

    def checkpoint(self, name: str, state: State) -> None:
        """Replaces the file of that name and ends its journal. An empty state has no file."""

    def begin_journal(self, name: str, state: State, *, invokes: bool) -> Batches | None:
        """Writes the file with a journal beside it, or warns that it cannot."""

    def rescue(self, state: State) -> str:
        """Saves a state for good, and gives the file's name, or nothing if it cannot."""

    def with_variables(self, variables: Mapping[str, Value]) -> "CheckpointStore":
        """Returns a store whose encryption key may also come from these root variables."""


class CheckpointFile:
    """Keeps one state in a file. `current` gives what the file should hold."""

    def __init__(self, store: CheckpointStore, current: Callable[[], State]) -> None:
        self._store = store
        self._current = current
        self._name = random_id()

    def write(self) -> None:
        self._store.checkpoint(self._name, self._current())

    def remove(self) -> None:
        self._store.checkpoint(self._name, State())

    @asynccontextmanager
    async def journal(self, *, invokes: bool) -> AsyncIterator[Batches | None]:
        """Gives the journal for one apply, whose results are in the file itself afterwards."""
        journal = self._store.begin_journal(self._name, self._current(), invokes=invokes)
        try:
            yield journal
        finally:
            if journal:
                await journal.close()
            self.write()
