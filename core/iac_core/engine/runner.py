"""Gives jobs their turn, their providers and their lock, and stops them."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from threading import Event
from typing import Any, TypeAlias, TypeVar

from iac_core.backends.state_manager import StateManager
from iac_core.config.tree import Configuration
from iac_core.diagnostics import DiagnosticError
from iac_core.engine.errors import fit_for_users
from iac_core.engine.job import Job
from iac_core.engine.settings import Settings
from iac_core.engine.site import Site
from iac_core.evaluation.run_context import RunContext
from iac_core.events import Sink
from iac_core.masking.secrets import Secrets
from iac_core.plans.model import Plan
from iac_core.runtime.provider_pool import ProviderPool
from iac_core.values.model import Value

_T = TypeVar("_T")
Pending: TypeAlias = Coroutine[Any, Any, _T]


class Runner:
    """Its coroutines run on one event loop, one at a time, and raise only masked errors."""

    def __init__(self, settings: Settings, sink: Sink, *, remember: bool = True) -> None:
        """With `remember`, a plan can reuse the refresh of the one before."""
        self.settings = settings
        self.secrets = Secrets()
        self.workspace = "default"
        self.backend_type = ""
        self.configuration: Configuration | None = None
        """That of the last job to load one."""
        self._sink = sink
        self._pool = ProviderPool(
            settings, self._read_remote_state, self.secrets, remember=remember
        )
        self._turn = asyncio.Lock()
        self._stops: set[Event] = set()
        self._running: tuple[asyncio.AbstractEventLoop, Job] | None = None
        self._held: StateManager | None = None

    def perform(
        self,
        work: Callable[[Job], Awaitable[_T]],
        *,
        providers: bool = False,
        overlay: Mapping[str, str] = {},
        plan: Plan | None = None,
        keep_lock: bool = False,
        repeatable: bool = True,
    ) -> Pending[_T]:
        """Does any job. With `plan`, on the configuration and variables that it was made from.

        `providers` says that it will need them, so that they can start at once. It can be stopped
        from the moment of this call. One that needs providers and has no `plan` is done again if an
        outdated schema made it fail, unless it is not `repeatable`.
        """
        stop = Event()
        self._stops.add(stop)

        async def attempt(may_repeat: bool) -> _T:
            """A cached schema never has the last word on an error."""
            run = RunContext(self._sink, self.secrets, self.settings.parallelism, stop.is_set)

            async def must_repeat(job: Job) -> bool:
                used_schemas = job.configuration is not None and not stop.is_set()
                return may_repeat and used_schemas and await self._pool.correct_schemas()

            with (
                fit_for_users(self.secrets, lambda: run.diagnostics),
                self._pool.serving(self.settings, apply_follows=keep_lock, may_repeat=may_repeat),
            ):
                site = Site(self.settings, self.secrets, overlay=overlay, plan=plan)
                job = Job(site, run, self._pool, stop, self._held)
                try:
                    result = await self._do(job, work, providers=providers, keep_lock=keep_lock)
                    if not (run.failed and await must_repeat(job)):
                        return result
                except DiagnosticError as failure:
                    # The errors with a class of their own, such as a held lock, need no schema.
                    if type(failure) is not DiagnosticError or not await must_repeat(job):
                        raise
            return await attempt(may_repeat=False)

        async def in_turn() -> _T:
            async with self._turn:
                try:
                    return await attempt(may_repeat=providers and repeatable and plan is None)
                finally:
                    self._stops.discard(stop)

        return in_turn()

    async def _do(
        self, job: Job, work: Callable[[Job], Awaitable[_T]], *, providers: bool, keep_lock: bool
    ) -> _T:
        self.workspace, self._running = job.site.workspace, (asyncio.get_running_loop(), job)
        keep = False
        try:
            if providers:
                self._pool.start_early(job.site.installed)
            result = await work(job)
            keep = keep_lock and not job.run.failed
        finally:
            settled = keep or job.unlock()
            self._running, self._held = None, job.held
            self.configuration = job.configuration or self.configuration
            self.backend_type = job.backend_type or self.backend_type
        if not settled:
            raise DiagnosticError(*job.run.diagnostics)
        return result

    def stop(self, *, hard: bool = False) -> None:
        """From any thread. Starts nothing new; with `hard`, also ends what is in flight."""
        for stop in list(self._stops):
            stop.set()
        if hard and (running := self._running):
            loop, job = running
            loop.call_soon_threadsafe(job.on_hard_stop)
            asyncio.run_coroutine_threadsafe(self._pool.stop(), loop)

    async def close(self) -> None:
        async with self._turn:
            held, self._held = self._held, None
            try:
                if held:
                    held.unlock()
            finally:
                await self._pool.close()

    def _read_remote_state(
        self, type: str, config: Value, workspace: str, name: str
    ) -> Mapping[str, Value]:
        assert self._running, "only a job reads a data source"
        return self._running[1].site.remote_secrets.read(type, config, workspace, name)
