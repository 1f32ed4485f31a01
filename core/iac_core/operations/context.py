"""What the runtime lends to one operation."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct

from iac_core.backends.backend import Backend
from iac_core.backends.locks import Locking
from iac_core.backends.remote_secrets import RemoteSecrets
from iac_core.backends.state_manager import StateManager
from iac_core.diagnostics import DiagnosticError, Diagnostics
from iac_core.evaluation.run_context import RunContext
from iac_core.events import BackendOpened, Phase, PhaseFinished, PhaseStarted
from iac_core.operations.root_module import (
    RootModule,
    backend_of,
    load_root_module,
    recover_state,
)
from iac_core.operations.sources import Sources
from iac_core.runtime.provider_pool import ProviderPool
from iac_core.runtime.settings import Settings
from iac_core.state.model import State
from iac_core.stopping import Stop, StopSignal

if TYPE_CHECKING:
    from iac_core.explain.explainer import Explainer
    from iac_core.plans.model import Plan

_T = TypeVar("_T")


class RootMemory:
    """All that one operation on a root leaves for a later one, apart from its providers."""

    def __init__(self) -> None:
        self.locked: StateManager | None = None
        """The state whose lock a plan has kept for the apply that follows it."""
        self.explainer: tuple[Plan, Explainer] | None = None
        """The work done to explain the latest plan that was asked about."""


class OperationContext(Struct, frozen=True):
    """An operation reaches its backend only through this, which keeps the event loop free."""

    sources: Sources
    run: RunContext
    stop: StopSignal
    providers: ProviderPool
    remote_states: RemoteSecrets
    memory: RootMemory

    @property
    def settings(self) -> Settings:
        return self.sources.settings

    @contextmanager
    def phase(self, phase: Phase) -> Iterator[None]:
        failed = True
        self.run.sink(PhaseStarted(phase, monotonic()))
        try:
            yield
            failed = self.run.failed
        finally:
            self.run.sink(PhaseFinished(phase, monotonic(), failed))

    async def reading(self, call: Callable[[], _T]) -> _T:
        """Runs a blocking call that changes nothing, so any stop gives up on it."""
        return await self.stop.in_thread(call, Stop.GRACEFUL)

    async def writing(self, call: Callable[[], _T]) -> _T:
        """Runs a blocking call that changes something, so only the firmest stop gives up on it."""
        return await self.stop.in_thread(call, Stop.KILL)

    def root_module(self) -> RootModule:
        root = load_root_module(self.sources, self.run.secrets)
        self.run.report(root.warnings)
        return root

    async def backend(self, root: RootModule) -> Backend:
        backend = await self.reading(lambda: backend_of(root))
        self.run.sink(BackendOpened(backend.type))
        return backend

    async def state_manager(self, root: RootModule) -> StateManager:
        return self.memory.locked or (await self.backend(root)).state_manager(
            root.sources.workspace
        )

    async def read_state(self, manager: StateManager) -> State:
        diagnostics = Diagnostics()
        state = await self.reading(lambda: recover_state(manager, self.run.secrets, diagnostics))
        self.run.report(diagnostics)
        return state

    async def learn_remote_secrets(self, state: State, *, trusted: bool = True) -> None:
        """Finds out which of the other states' outputs that `state` holds are sensitive."""
        await self.reading(lambda: self.remote_states.learn_stored(state, trusted=trusted))

    @property
    def locking(self) -> Locking:
        return Locking(self.settings.lock, self.settings.lock_timeout, self.stop.reached)

    @asynccontextmanager
    async def locked(
        self, manager: StateManager, operation: str, *, keep: bool = False
    ) -> AsyncIterator[None]:
        """Holds the state's lock for the block. With `keep`, a block that succeeds leaves it held.

        A failure to unlock is reported to the run, so that it hides nothing else.
        """
        locking, memory = self.locking, self.memory
        if locking.enabled and manager is not memory.locked:
            await self.stop.in_thread(
                lambda: manager.lock(operation, locking.timeout, locking.give_up),
                Stop.GRACEFUL,
                undo=manager.unlock,
            )
        memory.locked = None
        try:
            yield
            memory.locked = manager if keep and not self.run.failed else None
        finally:
            if memory.locked is None:
                await self.unlock(manager)

    async def unlock(self, manager: StateManager) -> None:
        try:
            await self.writing(manager.unlock)
        except DiagnosticError as failure:
            self.run.report(failure.diagnostics)

    async def release(self) -> None:
        """Releases a lock that was kept, and ends the root's providers."""
        manager, self.memory.locked = self.memory.locked, None
        if manager:
            await self.unlock(manager)
        await self.providers.close()
        self.run.raise_errors()
