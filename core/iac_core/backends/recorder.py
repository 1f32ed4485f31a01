"""Every result of an apply is recorded at once in the journal, and soon after in the state."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Protocol, TypeVar

from iac_core.addresses.resources import ObjectAddress
from iac_core.backends.errored_state import save_errored_state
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
    """This runs a call that waits on the backend, and raises `DiagnosticError` on giving up."""

    def __call__(self, call: Callable[[], _T], /) -> Awaitable[_T]: ...


class StateRecorder:
    """A recorder is used on one event loop. If `start` raises, only `finish` may be called."""

    _journal: Batches

    def __init__(
        self,
        manager: StateManager,
        state: State,
        diagnostics: Diagnostics,
        off_loop: OffLoop = asyncio.to_thread,
    ) -> None:
        self._off_loop = off_loop
        self.state = state
        self._manager = manager
        self._diagnostics = diagnostics
        self._failure: Diagnostic | None = None
        self._in_flight: dict[ObjectAddress, Intent] = {}
        self._foreseen: dict[ObjectAddress, asyncio.Future[None]] = {}
        self._changed = False
        self._finishing = asyncio.Event()
        self._saver: asyncio.Task[None] | None = None

    @property
    def broken(self) -> bool:
        """The recorder is broken once a write has failed, and then nothing new may start."""
        return self._failure is not None

    async def start(self, *, invokes: bool = False) -> None:
        """`invokes` says whether the apply has actions, which need a newer journal format."""
        first = self.state.copy()
        writer = await self._off_loop(partial(self._begin, first, invokes))
        self.state.lineage, self.state.serial = first.lineage, first.serial
        self._journal = Batches(writer, self._journal_failed)
        self._saver = asyncio.create_task(self._keep_saving())

    def _begin(self, state: State, invokes: bool) -> JournalWriter:
        manager = self._manager
        with reported("write the state's journal", str(manager.paths.journal)):
            manager.journal.make_room(manager.current.state, self._diagnostics)
            manager.write(state)
            return manager.journal.begin(_checkpoint(manager.current), invokes=invokes)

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
        self._fail(f"{self._manager.paths.journal}: {problem.strerror or problem}")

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
            await self._off_loop(partial(self._manager.commit, version))
            self.state.serial = version.state.serial

    def _prepare(self, state: State) -> tuple[StateSnapshot, Checkpoint] | None:
        version = self._manager.next_version(state)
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
            self._diagnostics.add(
                await asyncio.to_thread(save_errored_state, self._manager, self.state, problem)
            )
        else:
            # A journal that cannot be retired does no harm: the state has all that it holds.
            with suppress(OSError):
                await asyncio.to_thread(
                    self._manager.journal.retire, list(self._in_flight.values())
                )
            if self._failure:
                self._diagnostics.add(self._failure)
                self._diagnostics.warning(
                    "State was saved after all", "It holds every result. Plan and apply again."
                )
        finally:
            await self._journal.close()
