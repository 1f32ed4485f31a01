"""One root module: everything that a caller can ask of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from iac_core import api, operations
from iac_core.api.launcher import Launcher
from iac_core.backends.workspaces import current_workspace, data_dir
from iac_core.history.store import History
from iac_core.operations.requests import InitRequest, PlanRequest, SuiteRequest
from iac_core.runtime.run import Run

if TYPE_CHECKING:
    from iac_core.addresses.resources import InstanceAddress, ObjectAddress
    from iac_core.config.variable_flag import VariableFlag
    from iac_core.diagnostics import Diagnostic
    from iac_core.events import GraphNode
    from iac_core.explain.model import Cause, Explanation, Subject
    from iac_core.masking.mask import Mask
    from iac_core.moduletest.results import SuiteResult
    from iac_core.operations.context import OperationContext
    from iac_core.operations.modules import CalledModule
    from iac_core.operations.provider_packages import LockRequest, MirrorRequest
    from iac_core.operations.providers import ProviderUsage
    from iac_core.plans.model import Plan
    from iac_core.plans.results import ApplyResult
    from iac_core.values.paths import Path


class Root:
    """A directory of configuration with its state, from `Runtime.open`.

    Each method starts an operation and returns its `Run` at once. The operations of one root run
    one at a time, in the order in which they were started.
    """

    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        self._start = launcher.start
        self.name = launcher.seat.name
        """The name by which events refer to this root."""
        self.settings = launcher.settings
        self.mask: Mask = launcher.seat.shared.secrets
        """Hides every secret that the runtime's operations have met so far."""

    @cached_property
    def state(self) -> api.RootState:
        """Reads and edits the state."""
        return api.RootState(self._launcher)

    @cached_property
    def workspaces(self) -> api.Workspaces:
        """Lists, selects, creates and deletes workspaces."""
        return api.Workspaces(self._launcher)

    @cached_property
    def refactor(self) -> api.Refactorings:
        """Proposes, proves and writes refactorings."""
        return api.Refactorings(self._launcher)

    @cached_property
    def documents(self) -> api.Documents:
        """Saves and opens plans, and gives plans and states as JSON."""
        return api.Documents(self._launcher)

    @cached_property
    def find(self) -> api.Finder:
        """Lists the objects that exist, and drafts their imports."""
        return api.Finder(self._launcher)

    @cached_property
    def credentials(self) -> api.Credentials:
        """Logs in to hosts, and out of them."""
        return api.Credentials(self._launcher)

    def with_variables(
        self,
        *,
        flags: Sequence[VariableFlag] | None = None,
        answers: Mapping[str, str] | None = None,
    ) -> Root:
        """Gives the same root with other variables. The two share their turn, lock and refresh."""
        settings = replace(
            self.settings,
            variables=self.settings.variables if flags is None else tuple(flags),
            answers=self.settings.answers if answers is None else dict(answers),
        )
        return Root(replace(self._launcher, settings=settings))

    def init(self, request: InitRequest = InitRequest()) -> Run[tuple[Diagnostic, ...]]:
        """Sets up the backend, and installs modules and providers. Gives the warnings."""
        return self._start(lambda context: operations.init.init_root(context, request))

    def copy_module(self, source: str) -> Run[None]:
        """Copies a module into the root's empty directory, as `init -from-module` does first."""
        return self._start(lambda context: operations.modules.copy_from(context, source))

    def validate(self) -> Run[tuple[Diagnostic, ...]]:
        """Checks the configuration and its tests, without variables, state or credentials."""
        return self._start(
            lambda context: operations.validate.validate_root(context), providers=True
        )

    def plan(self, request: PlanRequest = PlanRequest()) -> Run[Plan]:
        """Makes a plan. One that fails once its walk has begun is returned, with `errored` set."""
        return self._start(
            lambda context: operations.plan.plan_root(context, request),
            providers=True,
            overlay=request.overlay,
            apply_follows=request.keep_lock,
        )

    def apply(self, plan: Plan) -> Run[ApplyResult]:
        """Applies exactly that plan, under the lock. Refuses one whose state has moved on."""
        return self._start(
            lambda context: operations.apply.apply_plan(context, plan), providers=True, plan=plan
        )

    def store_refresh(self, plan: Plan) -> Run[ApplyResult]:
        """Stores the refreshed state that the plan starts from, and makes none of its changes."""
        return self._start(lambda context: operations.apply.store_refresh(context, plan), plan=plan)

    def import_object(self, address: InstanceAddress, id: str) -> Run[tuple[Diagnostic, ...]]:
        """Writes an existing object into the state at once, as `import` does. Gives warnings."""
        return self._start(
            lambda context: operations.imports.import_object(context, address, id), providers=True
        )

    def test(self, request: SuiteRequest = SuiteRequest()) -> Run[SuiteResult]:
        """Runs the test files, on states that stay in memory. It never opens the backend."""
        return self._start(
            lambda context: operations.test.run_tests(context, request),
            providers=True,
            repeatable=False,
        )

    def explain(self, plan: Plan, subject: Subject, path: Path = ()) -> Run[Explanation]:
        """Says why a change, or one attribute of it, is in the plan, and what it leads to."""
        return self._start(
            lambda context: operations.explain.why(context, plan, subject, path), plan=plan
        )

    def causes(self, plan: Plan) -> Run[dict[ObjectAddress, Cause]]:
        """Gives the main cause of each change in the plan."""
        return self._start(lambda context: operations.explain.causes(context, plan), plan=plan)

    def console(self, module: str = "", plan: Plan | None = None) -> Run[api.Console]:
        """Loads the configuration and the state, to evaluate expressions against them.

        `module` is the address of the module instance to look inside. With a `plan`, resources
        have their planned values.
        """

        async def open_console(context: OperationContext) -> api.Console:
            return api.Console(
                self._launcher, await operations.console.open_scope(context, module, plan)
            )

        # Work that starts providers gives up the lock that a plan has kept for its apply.
        return self._start(open_console, providers=plan is None, plan=plan)

    def graph(self, plan: Plan | None = None, *, changes: bool = False) -> Run[list[GraphNode]]:
        """Gives the configuration's graph, or a plan's. `changes` keeps only what changes need."""
        return self._start(
            lambda context: operations.graph.dependency_graph(context, plan, changes=changes),
            plan=plan,
        )

    def providers(self) -> Run[ProviderUsage]:
        """Lists the providers that the configuration, its tests and the state need."""
        return self._start(lambda context: operations.providers.provider_usage(context))

    def lock_providers(self, request: LockRequest) -> Run[bool]:
        """Adds platforms' checksums to the lock file, all or none. Gives whether it changed."""
        return self._start(
            lambda context: operations.provider_packages.lock_providers(context, request)
        )

    def mirror_providers(self, request: MirrorRequest) -> Run[None]:
        """Downloads the providers into a directory that serves as either kind of mirror."""
        return self._start(
            lambda context: operations.provider_packages.mirror_providers(context, request)
        )

    def modules(self) -> Run[list[CalledModule]]:
        """Lists the module calls at every depth, each after its caller."""
        return self._start(lambda context: operations.modules.called_modules(context))

    def resource_types(self) -> Run[list[str]]:
        """Lists the resource types of the providers that the configuration uses."""
        return self._start(
            lambda context: operations.providers.resource_types(context), providers=True
        )

    def history(self) -> History:
        """Opens the record of past applies. It waits for no run, so it works during an apply."""
        folder, environ = self.settings.folder, self.settings.environ
        return History(data_dir(folder, environ), current_workspace(folder, environ))

    def close(self) -> Run[None]:
        """Releases a lock that a plan has kept, and ends the providers. The root stays usable."""
        return self._start(lambda context: context.release())
