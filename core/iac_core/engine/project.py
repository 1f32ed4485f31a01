"""The facade: everything that a front end can ask of a folder of configuration."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from iac_core.backends.workspaces import current_workspace, data_dir, select_workspace
from iac_core.diagnostics import Diagnostic
from iac_core.engine.job import Job
from iac_core.engine.runner import Pending, Runner
from iac_core.engine.settings import InitOptions
from iac_core.history.store import History
from iac_core.state.model import State

if TYPE_CHECKING:
    from iac_core.addresses.resources import InstanceAddress, ObjectAddress
    from iac_core.config.tree import Configuration
    from iac_core.engine.renaming import Renames
    from iac_core.evaluation.console import ConsoleScope
    from iac_core.explain.explainer import Explainer
    from iac_core.explain.model import Cause, Explanation, Subject
    from iac_core.plans.model import Plan, PlanOptions
    from iac_core.plans.results import ApplyResult
    from iac_core.values.model import Value
    from iac_core.values.paths import Path as ValuePath

_T = TypeVar("_T")


class Project(Runner):
    """The modules that do each job are imported by it, so that no command loads another's."""

    _explained: tuple[Plan, Explainer] | None = None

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

            return await make_plan(job, options, reuse_refresh=reuse_refresh, to_apply=keep_lock)

        return self.perform(work, providers=True, overlay=overlay, keep_lock=keep_lock)

    def apply(self, plan: Plan) -> Pending[ApplyResult]:
        """Takes the lock again, and refuses a plan whose state has moved on."""

        async def work(job: Job) -> ApplyResult:
            from iac_core.engine.applying import apply_plan

            return await apply_plan(job, plan)

        return self.perform(work, providers=True, plan=plan)

    def keep_refresh(self, plan: Plan) -> Pending[ApplyResult]:
        async def work(job: Job) -> ApplyResult:
            from iac_core.engine.applying import keep_refresh

            return await keep_refresh(job, plan)

        return self.perform(work, plan=plan)

    def import_object(self, address: InstanceAddress, id: str) -> Pending[tuple[Diagnostic, ...]]:
        async def work(job: Job) -> tuple[Diagnostic, ...]:
            from iac_core.engine.planning import import_object

            return await import_object(job, address, id)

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

    def state_values(
        self, state: State, *, trusted: bool = True
    ) -> Pending[dict[ObjectAddress, Value]]:
        """Also reads the states that a `trusted` one has read, to learn their secrets."""

        async def work(job: Job) -> dict[ObjectAddress, Value]:
            from iac_core.engine.inspecting import object_values

            return await object_values(job, state, trusted=trusted)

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

    def console(self) -> Pending[ConsoleScope]:
        async def work(job: Job) -> ConsoleScope:
            from iac_core.engine.inspecting import open_console

            return await open_console(job)

        return self.perform(work, providers=True)

    def why(self, plan: Plan, address: Subject, path: ValuePath = ()) -> Pending[Explanation]:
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
