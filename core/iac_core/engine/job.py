"""One piece of work on a project, with what it may use."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from threading import Event
from time import monotonic
from typing import TYPE_CHECKING

from msgspec import Struct

from iac_core.addresses.providers import ProviderSource
from iac_core.backends.locks import Locking
from iac_core.backends.state_manager import StateManager
from iac_core.config.tree import Configuration, Requirement
from iac_core.diagnostics import DiagnosticError
from iac_core.engine.site import Site
from iac_core.evaluation.run_context import RunContext
from iac_core.events import Phase, PhaseFinished, PhaseStarted
from iac_core.runtime.provider_pool import ProviderPool
from iac_core.state.legacy_providers import refuse_legacy_providers
from iac_core.state.model import State

if TYPE_CHECKING:
    from iac_core.evaluation.evaluator import EvalEnvironment


class Job(Struct):
    site: Site
    run: RunContext
    pool: ProviderPool
    stop: Event
    held: StateManager | None = None
    """A store that an earlier job left locked for this one."""
    configuration: Configuration | None = None
    backend_type: str = ""
    """Known once this job has turned to the store."""
    on_hard_stop: Callable[[], None] = lambda: None

    @property
    def store(self) -> StateManager:
        if self.held is not None:
            return self.held
        self.backend_type = self.site.backend.type
        return self.site.store

    @property
    def locking(self) -> Locking:
        return Locking(self.site.settings.lock, self.site.settings.lock_timeout, self.stop.is_set)

    def lock(self, operation: str) -> None:
        """The project releases the lock when the job is over."""
        settings = self.site.settings
        if self.held is None:
            if settings.lock:
                self.store.lock(operation, settings.lock_timeout, self.stop.is_set)
            self.held = self.store

    def unlock(self) -> bool:
        """A failure is reported, not raised, so that it hides nothing else that the job found."""
        held, self.held = self.held, None
        try:
            if held:
                held.unlock()
        except DiagnosticError as failure:
            self.run.report(failure.diagnostics)
            return False
        return True

    def state(self) -> State:
        return self.site.state(self.store)

    async def load(self, state: State, *, standalone: bool = True) -> Configuration:
        """The configuration, with the providers that it and the state need made ready."""
        configuration = self.configuration = self.site.configuration(state, standalone=standalone)
        await self.pool.load(self.site.installed, providers_needed(configuration, state))
        self.run.report(self.site.diagnostics)
        return configuration

    def environment(self, plan_time: str | None = None) -> EvalEnvironment:
        from iac_core.evaluation.evaluator import EvalEnvironment

        site = self.site
        return EvalEnvironment(
            site.settings.folder, site.cwd, site.workspace, site.inputs, self.pool, plan_time
        )

    @contextmanager
    def phase(self, phase: Phase) -> Iterator[None]:
        failed = True
        self.run.sink(PhaseStarted(phase, monotonic()))
        try:
            yield
            failed = self.run.failed
        finally:
            self.run.sink(PhaseFinished(phase, monotonic(), failed))


def providers_needed(
    configuration: Configuration | None, state: State
) -> Mapping[ProviderSource, Requirement | None]:
    stored = dict.fromkeys(stored.provider.source for stored in state.objects.values())
    refuse_legacy_providers(stored)
    return stored | (configuration.requirements if configuration else {})
