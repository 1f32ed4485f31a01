"""Plans and applies with one run block's configuration and variables."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import nullcontext

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import Mode, ObjectAddress
from iac_core.applying.applier import Applier
from iac_core.config.inputs import Inputs
from iac_core.config.tree import Configuration
from iac_core.diagnostics import Diagnostic, DiagnosticError, Diagnostics
from iac_core.evaluation.evaluator import EvalEnvironment
from iac_core.evaluation.providers import ProviderHost
from iac_core.evaluation.run_context import RunContext
from iac_core.evaluation.scope import Scope
from iac_core.moduletest.checkpoints import CheckpointFile, CheckpointStore
from iac_core.moduletest.mock_provider import MockProviders
from iac_core.moduletest.recorder import RunRecorder
from iac_core.moduletest.results import News
from iac_core.planning.planner import PlanInputs, Planner
from iac_core.planning.preflight import check_options
from iac_core.plans.model import Change, Plan, PlanMode, PlanOptions
from iac_core.provisioners.runner import ProvisionerRunner
from iac_core.stamps import utc_now
from iac_core.state.model import State, StoredObject
from iac_core.values.model import Value

Stopping = Callable[[], bool]


class SuiteContext(Struct, frozen=True):
    """Holds what an operation provides to the tests that it runs."""

    run: RunContext
    """A stop in this context ends the runs, but not the cleaning up."""
    environment: EvalEnvironment
    provisioners: ProvisionerRunner
    revive: Callable[[], Awaitable[None]]
    """`revive` restarts any provider that has died."""
    abandoned: Stopping
    """`abandoned` says whether the user has asked to give up cleaning up too."""
    journal: CheckpointStore
    tell: Callable[[News], None]
    more_providers: Callable[[], Awaitable[tuple[ProviderHost, Callable[[], Awaitable[None]]]]]
    """This starts another set of providers for a parallel run, and gives it with its `revive`."""
    run_parallelism: int
    verbose: bool = False
    allow_deferral: bool = False


class SuiteRun:
    def __init__(
        self,
        context: SuiteContext,
        configuration: Configuration,
        mock_providers: MockProviders,
        variables: Mapping[str, Value],
    ) -> None:
        self.configuration = configuration
        self.scope: Scope | None = None
        """`scope` is the root module's scope in the latest plan or apply."""
        self._context = context
        self._mock_providers = mock_providers
        self.variables = variables
        self._overridden = [p for p, n in configuration.modules.items() if n.module.is_overridden]
        self._environment = replace(
            context.environment,
            inputs=Inputs.of(variables),
            mocks=mock_providers,
            on_root_scope=self._keep_scope,
            under_test=True,
        )

    def _keep_scope(self, scope: Scope) -> None:
        self.scope = scope

    def really_manages(self, address: ObjectAddress, stored: StoredObject) -> bool:
        mock = self._mock_providers.provider_for(address.instance, stored.provider)
        return address.instance.resource.mode is Mode.MANAGED and mock is None

    def _is_real(self, change: Change) -> bool:
        instance = change.address.instance
        mock = self._mock_providers.provider_for(instance, change.provider)
        return instance.resource.mode is not Mode.DATA and mock is None

    def _is_set_aside(self, address: ObjectAddress) -> bool:
        """Tells whether an object is in an overridden module, and so waits for a later run."""
        path = address.instance.module.path
        return any(path[: len(module)] == module for module in self._overridden)

    async def plan(self, state: State, options: PlanOptions, stopping: Stopping) -> Plan:
        run, plan, diagnostics = (
            self._context.run.separate(stop_wanted=stopping),
            Plan(options),
            Diagnostics(),
        )
        timestamp, options = (
            utc_now(),
            replace(options, allow_deferral=self._context.allow_deferral),
        )
        environment = replace(self._environment, plan_time=timestamp)
        aside = {}
        if options.mode is not PlanMode.DESTROY:
            aside = {at: each for at, each in state.objects.items() if self._is_set_aside(at)}
            rest = {at: each for at, each in state.objects.items() if at not in aside}
            state = replace(state, objects=rest)
        try:
            check_options(options, diagnostics)
            diagnostics.raise_errors()
            run.report(diagnostics)
            await self._context.revive()
            inputs = PlanInputs(self.configuration, state, options, environment)
            plan = (await Planner(inputs, run).plan()).plan
        except DiagnosticError as failure:
            run.report(failure.diagnostics)
        if plan.prior_state is not None:
            plan.prior_state.objects |= aside
        declared = self.configuration.root.module.variables
        variables = {n: v for n, v in self.variables.items() if not declared[n].ephemeral}
        return replace(plan, diagnostics=run.diagnostics, timestamp=timestamp, variables=variables)

    async def apply(
        self, plan: Plan, state: State, checkpoint: CheckpointFile, stopping: Stopping
    ) -> tuple[Diagnostic, ...]:
        """Changes `state`, a copy of the plan's, as it goes: whatever happens, nothing is lost."""
        run = self._context.run.separate(stop_wanted=stopping)
        environment = replace(self._environment, plan_time=plan.timestamp)
        real = {each.address.instance for each in plan.work if self._is_real(each)}
        provisioners = self._context.provisioners
        journaling = checkpoint.journal(invokes=bool(plan.invocations)) if real else nullcontext()
        try:
            async with journaling as journal:
                recorder = RunRecorder(state, real, journal)
                applier = Applier(
                    self.configuration, plan, run, environment, recorder, provisioners
                )
                await applier.apply(lambda type, operation: None)
        except DiagnosticError as failure:
            run.report(failure.diagnostics)
        return run.diagnostics
