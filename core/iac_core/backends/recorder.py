"""Keeps every result of an apply: at once in the journal, and soon after in the state."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Protocol, TypeVar

from iac_core.addresses.resources import ObjectAddress
from iac_core.backends.errored_state import rescue
from iac_core.backends.state_manager import StateManager, StateSnapshot
from iac_core.diagnostics import Diagnostic, DiagnosticError, Diagnostics, Severity, reported
from iac_core.state.file.codec import fingerprint
from iac_core.state.journal.batches import Batches
from iac_core.state.journal.file import Checkpoint, Intent, JournalWriter, Result
from iac_core.state.journal.recovery import apply_changes
from iac_core.state.model import Changes, State

SAVE_SECONDS = 2.0
_T = TypeVar("_T")


def _checkpoint(version: StateSnapshot) -> Checkpoint:
    return Checkpoint(version.state.lineage, version.state.serial, fingerprint(version.data))


class OffLoop(Protocol):
    """Runs a call that waits on the backend, and raises `DiagnosticError` if it gives up on it."""

    def __call__(self, call: Callable[[], _T], /) -> Awaitable[_T]: ...


class StateRecorder:
    """Used on one event loop. If `start` raises, nothing else may be called but `finish`."""

    _journal: Batches

    def __init__(
        self,
        store: StateManager,
        state: State,
        diagnostics: Diagnostics,
        off_loop: OffLoop = asyncio.to_thread,
    ) -> None:
        self._off_loop = off_loop
        self.state = state
        self._store = store
        self._diagnostics = diagnostics
        self._failure: Diagnostic | None = None
        self._in_flight: dict[ObjectAddress, Intent] = {}
        self._foreseen: dict[ObjectAddress, asyncio.Future[None]] = {}
        self._changed = False
        self._finishing = asyncio.Event()
        self._saver: asyncio.Task[None] | None = None

    @property
    def broken(self) -> bool:
        """Whether a write has failed, so that nothing new may start."""
        return self._failure is not None

    async def start(self) -> None:
        self._journal = Batches(await self._off_loop(self._begin), self._journal_failed)
        self._saver = asyncio.create_task(self._keep_saving())

    def _begin(self) -> JournalWriter:
        store = self._store
        with reported("write the state's journal", str(store.places.journal)):
            store.journal.make_room(store.current.state, self._diagnostics)
            store.write(self.state)
            return store.journal.begin(_checkpoint(store.current))

    def foresee(self, address: ObjectAddress, operation: str) -> None:
        if not self.broken:
            self._in_flight[address] = intent = Intent(address, operation)
            self._journal.add(intent)
            self._foreseen[address] = self._journal.synced()

    async def intend(self, address: ObjectAddress, operation: str) -> None:
        if address not in self._foreseen:
            self.foresee(address, operation)
        if synced := self._foreseen.pop(address, None):
            await synced
            if self.broken:
                self._settle({}, address)
        if self._failure:
            raise DiagnosticError(self._failure)

    async def record(self, changes: Changes, settles: ObjectAddress | None = None) -> None:
        self._settle(changes, settles)
        await self._journal.synced()

    def note(self, changes: Changes) -> None:
        self._settle(changes, None)

    def _settle(self, changes: Changes, settles: ObjectAddress | None) -> None:
        apply_changes(self.state, changes)
        self._changed = True
        self._journal.add(Result.of(changes, settles))
        if settles:
            self._in_flight.pop(settles, None)
            self._foreseen.pop(settles, None)

    def _journal_failed(self, problem: OSError) -> None:
        self._fail(f"{self._store.places.journal}: {problem.strerror or problem}")

    def _fail(self, reason: str) -> None:
        self._failure = self._failure or Diagnostic(
            Severity.ERROR,
            "Cannot record results in the state",
            f"{reason}\nNo new operation was started after this.",
        )

    async def _keep_saving(self) -> None:
        while not self._finishing.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._finishing.wait(), SAVE_SECONDS)
            if self._changed and not self._finishing.is_set():
                try:
                    await self._save()
                except DiagnosticError as problem:
                    self._changed = True
                    self._fail(problem.diagnostics[0].detail)

    async def _save(self) -> None:
        self._changed = False
        prepared = await asyncio.to_thread(self._prepare, self.state.copy())
        if prepared is not None:
            version, checkpoint = prepared
            # The journal must know this state as ours before it can be found stored.
            self._journal.add(checkpoint)
            await self._journal.synced()
            await self._off_loop(partial(self._store.commit, version))
            self.state.serial = version.state.serial

    def _prepare(self, state: State) -> tuple[StateSnapshot, Checkpoint] | None:
        version = self._store.next_version(state)
        return (version, _checkpoint(version)) if version else None

    async def finish(self) -> None:
        saver, self._saver = self._saver, None
        if saver is None:
            return
        self._finishing.set()
        await saver
        try:
            await self._save()
        except DiagnosticError as problem:
            self._diagnostics.add(await asyncio.to_thread(rescue, self._store, self.state, problem))
        else:
            # A journal that cannot be retired does no harm: the state has all that it holds.
            with suppress(OSError):
                await asyncio.to_thread(self._store.journal.retire, list(self._in_flight.values()))
            if self._failure:
                self._diagnostics.add(self._failure)
                self._diagnostics.warning(
                    "State was saved in the end", "It holds every result. Plan and apply again."
                )
        finally:
            await self._journal.close()
