"""The facade: everything that a front end can ask of a folder of configuration."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from iac_core.backends.workspaces import current_workspace, data_dir, select_workspace
from iac_core.diagnostics import Diagnostic, DiagnosticError, Diagnostics
from iac_core.engine.errors import CURED_BY_INIT, NotInitialised
from iac_core.engine.job import Job
from iac_core.engine.pool import ProviderPool
from iac_core.engine.settings import InitOptions, Settings
from iac_core.engine.site import Site
from iac_core.evaluation.run import Run
from iac_core.events import Sink
from iac_core.masking.secrets import Secrets
from iac_core.plans.history import History
from iac_core.state.model import State

if TYPE_CHECKING:
    from iac_core.addresses.resources import InstanceAddress, ObjectAddress
    from iac_core.backends.store import Store
    from iac_core.config.tree import Configuration
    from iac_core.engine.renaming import Renames
    from iac_core.evaluation.console import Console
    from iac_core.explain.explainer import Explainer
    from iac_core.explain.model import Cause, Explanation
    from iac_core.plans.model import Plan, PlanOptions
    from iac_core.plans.results import ApplyResult
    from iac_core.values.model import Value
    from iac_core.values.paths import Path as ValuePath

_T = TypeVar("_T")
Pending: TypeAlias = Coroutine[Any, Any, _T]


class Project:
    """Its coroutines run on one event loop, one at a time, and raise only masked errors.

    The modules that do each job are imported by it, so that no command loads another's.
    """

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
        self._held: Store | None = None
        self._explained: tuple[Plan, Explainer] | None = None

    def init(self, options: InitOptions) -> Pending[tuple[Diagnostic, ...]]:
        async def work(job: Job) -> tuple[Diagnostic, ...]:
            from iac_core.engine.initialising import initialise

            initialise(job, options)
            return job.run.diagnostics

        return self.perform(work)

    def validate(self) -> Pending[tuple[Diagnostic, ...]]:
        async def work(job: Job) -> tuple[Diagnostic, ...]:
            from iac_core.engine.inspecting import validate_all

            await validate_all(job)
            return job.run.diagnostics

        return self.perform(work, providers=True)

    def plan(
        self,
        options: PlanOptions,
        *,
        reuse_refresh: bool = False,
        overlay: Mapping[str, str] = {},
        keep_lock: bool = False,
    ) -> Pending[Plan]:
        """`overlay` has files that exist only in memory. `keep_lock` keeps it for the next job."""

        async def work(job: Job) -> Plan:
            from iac_core.engine.planning import make_plan

            return await make_plan(job, options, reuse_refresh=reuse_refresh)

        return self.perform(work, providers=True, overlay=overlay, keep_lock=keep_lock)

    def apply(self, plan: Plan) -> Pending[ApplyResult]:
        """Takes the lock again, and refuses a plan whose state has moved on."""

        async def work(job: Job) -> ApplyResult:
            from iac_core.engine.applying import apply_plan

            return await apply_plan(job, plan)

        return self.perform(work, providers=True, plan=plan)

    def import_object(self, address: InstanceAddress, id: str) -> Pending[tuple[Diagnostic, ...]]:
        async def work(job: Job) -> tuple[Diagnostic, ...]:
            from iac_core.engine.planning import import_object

            await import_object(job, address, id)
            return job.run.diagnostics

        return self.perform(work, providers=True)

    async def renames(self, plan: Plan, file: str, *, overlay: Mapping[str, str] = {}) -> Renames:
        """The `moved` blocks that keep objects which the plan would destroy and create again."""
        from iac_core.engine.renaming import prove_renames

        async def load(job: Job) -> Configuration:
            return job.site.configuration(State())

        def plan_with(text: str) -> Pending[Plan]:
            return self.plan(plan.options, reuse_refresh=True, overlay={**overlay, file: text})

        return await prove_renames(plan, await self.perform(load, plan=plan), plan_with)

    def resource_types(self) -> Pending[list[str]]:
        """Of the providers that the configuration uses."""

        async def work(job: Job) -> list[str]:
            sources = (await job.load(State())).requirements
            return sorted({type for s in sources for type in job.pool.schemas[s].resources})

        return self.perform(work, providers=True)

    def open_plan(self, path: Path) -> Pending[Plan]:
        async def work(job: Job) -> Plan:
            from iac_core.engine.plan_files import open_plan

            return open_plan(job, path)

        return self.perform(work)

    def save_plan(self, plan: Plan, path: Path) -> Pending[None]:
        async def work(job: Job) -> None:
            from iac_core.engine.plan_files import save_plan

            save_plan(job, plan, path)

        return self.perform(work, plan=plan)

    def state(self) -> Pending[State]:
        async def work(job: Job) -> State:
            return job.state()

        return self.perform(work)

    def state_values(self, state: State) -> Pending[dict[ObjectAddress, Value]]:
        async def work(job: Job) -> dict[ObjectAddress, Value]:
            from iac_core.engine.inspecting import object_values

            return await object_values(job, state)

        return self.perform(work)

    def edit_state(self, operation: str, edit: Callable[[State], _T]) -> Pending[_T]:
        """Under the lock, and with a backup that no later run replaces."""

        async def work(job: Job) -> _T:
            job.lock(operation)
            state = job.state()
            result = edit(state)
            job.store.back_up()
            job.store.write(state)
            return result

        return self.perform(work)

    def workspaces(self) -> Pending[list[str]]:
        async def work(job: Job) -> list[str]:
            return list(job.site.backend.workspaces())

        return self.perform(work)

    def select_workspace(self, name: str) -> Pending[None]:
        async def work(job: Job) -> None:
            job.site.backend.require_workspace(name)
            select_workspace(self.settings.folder, self.settings.environ, name)
            self.workspace = name

        return self.perform(work)

    def console(self) -> Pending[Console]:
        async def work(job: Job) -> Console:
            from iac_core.engine.inspecting import open_console

            return await open_console(job)

        return self.perform(work, providers=True)

    def why(self, plan: Plan, address: ObjectAddress, path: ValuePath = ()) -> Pending[Explanation]:
        """Of a change, or of one attribute of it."""
        return self._explain(plan, lambda explainer: explainer.why(address, path))

    def causes(self, plan: Plan) -> Pending[dict[ObjectAddress, Cause]]:
        return self._explain(plan, lambda explainer: explainer.causes())

    def _explain(self, plan: Plan, ask: Callable[[Explainer], _T]) -> Pending[_T]:
        async def work(job: Job) -> _T:
            from iac_core.engine.explaining import explainer_of

            if self._explained is None or self._explained[0] is not plan:
                self._explained = plan, await explainer_of(job, plan)
            return ask(self._explained[1])

        return self.perform(work, plan=plan)

    def history(self) -> History:
        folder, environ = self.settings.folder, self.settings.environ
        return History(data_dir(folder, environ), current_workspace(folder, environ))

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
            try:
                self._release()
            finally:
                await self._pool.close()

    def perform(
        self,
        work: Callable[[Job], Awaitable[_T]],
        *,
        providers: bool = False,
        overlay: Mapping[str, str] = {},
        plan: Plan | None = None,
        keep_lock: bool = False,
    ) -> Pending[_T]:
        """Does any job. With `plan`, on the configuration and variables that it was made from.

        `providers` says that it will need them, so that they can start at once. It can be stopped
        from the moment of this call.
        """
        stop = Event()
        self._stops.add(stop)

        async def in_turn() -> _T:
            async with self._turn:
                try:
                    return await self._do(work, stop, providers, overlay, plan, keep_lock)
                except DiagnosticError as failure:
                    raise self._for_user(failure) from None
                finally:
                    self._stops.discard(stop)

        return in_turn()

    async def _do(
        self,
        work: Callable[[Job], Awaitable[_T]],
        stop: Event,
        providers: bool,
        overlay: Mapping[str, str],
        plan: Plan | None,
        keep_lock: bool,
    ) -> _T:
        site = Site(self.settings, self.secrets, overlay=overlay, plan=plan)
        run = Run(self._sink, self.secrets, self.settings.parallelism, stop.is_set)
        job = Job(site, run, self._pool, stop, self._held)
        self.workspace, self._running = site.workspace, (asyncio.get_running_loop(), job)
        keep = False
        try:
            if providers:
                self._pool.start_early(site.installed)
            result = await work(job)
            keep = keep_lock and not run.failed
            return result
        except DiagnosticError as failure:
            failure.diagnostics = tuple(Diagnostics([*run.diagnostics, *failure.diagnostics]))
            raise
        finally:
            self._running, self._held = None, job.held
            self.configuration = job.configuration or self.configuration
            self.backend_type = site.backend.type if job.held else self.backend_type
            if not keep:
                self._release()

    def _release(self) -> None:
        held, self._held = self._held, None
        if held:
            held.unlock()

    def _for_user(self, failure: DiagnosticError) -> DiagnosticError:
        failure.diagnostics = tuple(map(self.secrets.mask_diagnostic, failure.diagnostics))
        failure.args = DiagnosticError(*failure.diagnostics).args
        if any(diagnostic.summary in CURED_BY_INIT for diagnostic in failure.diagnostics):
            return NotInitialised(*failure.diagnostics)
        return failure

    def _read_remote_state(
        self, type: str, config: Value, workspace: str, name: str
    ) -> Mapping[str, Value]:
        from iac_core.backends.remote_state import read_remote_state

        encryption = self._running[1].site.backend.encryption if self._running else None
        settings = self.settings
        return read_remote_state(
            settings.folder, settings.environ, type, config, workspace, encryption, name
        )
