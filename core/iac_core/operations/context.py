"""What the runtime lends to one operation."""

from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct

from iac_core.backends.backend import Backend
from iac_core.backends.locks import Locking, StateLocked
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
from iac_core.runtime.budget import Budget
from iac_core.runtime.provider_pool import ProviderPool
from iac_core.runtime.settings import Settings
from iac_core.state.model import State
from iac_core.stopping import Stop, StopSignal

if TYPE_CHECKING:
    from iac_core.addresses.providers import ProviderSource
    from iac_core.config.tree import Requirement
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
    budget: Budget
    done_with_providers: Callable[[], None] = lambda: None
    """A plan or an apply calls this after its last call to a provider, and before it unlocks."""
    state_stored: Callable[[], None] = lambda: None
    """An apply that has succeeded and stored its state calls this before it unlocks."""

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

    async def load_providers(self, wanted: "Mapping[ProviderSource, Requirement | None]") -> None:
        """A process that only gives its schema counts towards the limit on roots too."""
        if not all(source.is_built_in for source in wanted):
            await self.budget.claim(self.providers, self.stop)
        await self.providers.load(wanted)

    async def backend(self, root: RootModule) -> Backend:
        backend = await self.reading(lambda: backend_of(root))
        self.run.sink(BackendOpened(backend.type))
        return backend

    async def state_manager(self, root: RootModule) -> StateManager:
        if self.memory.locked and self.memory.locked.workspace != root.sources.workspace:
            await self.release_kept_lock()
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
        memory, is_kept = self.memory, manager is self.memory.locked
        if not is_kept:
            await self.release_kept_lock()
        memory.locked = None
        async with AsyncExitStack() as release:
            if self.settings.lock and not is_kept:
                await self._lock(manager, operation, release)
            else:
                release.push_async_callback(self._unlock, manager)
            yield
            if keep and not self.run.failed:
                memory.locked = manager
                release.pop_all()

    async def _lock(self, manager: StateManager, operation: str, release: AsyncExitStack) -> None:
        async def take(timeout: float) -> None:
            await self.stop.in_thread(
                lambda: manager.lock(operation, timeout, self.stop.reached),
                Stop.GRACEFUL,
                undo=manager.unlock,
            )
            release.push_async_callback(self._unlock, manager)

        try:
            await take(0)
        except StateLocked:
            if not self.settings.lock_timeout:
                raise
            await self.budget.step_aside(
                self.providers, self.stop, take(self.settings.lock_timeout)
            )

    async def _unlock(self, manager: StateManager) -> None:
        if not manager.lock_id:
            return
        remedy = f'The state may still be locked: run "iac-tui force-unlock {manager.lock_id}".'
        try:
            await self.stop.in_thread(manager.unlock, Stop.KILL, remedy=remedy)
        except DiagnosticError as failure:
            self.run.report(failure.diagnostics)

    async def release_kept_lock(self) -> None:
        """Releases the lock that a plan has kept, if there is one."""
        manager, self.memory.locked = self.memory.locked, None
        if manager:
            await self._unlock(manager)

    async def release(self) -> None:
        """Releases a lock that was kept, and ends the root's providers."""
        await self.release_kept_lock()
        await self.providers.close()
        self.run.raise_errors()
