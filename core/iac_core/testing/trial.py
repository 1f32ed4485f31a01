"""One run's configuration and variables, and the plans and applies made with them."""

from collections.abc import Awaitable, Callable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import Mode, ObjectAddress
from iac_core.applying.applier import Applier
from iac_core.config.inputs import Inputs
from iac_core.config.tree import Configuration
from iac_core.diagnostics import Diagnostic, DiagnosticError, Diagnostics
from iac_core.evaluation.evaluator import Surroundings
from iac_core.evaluation.run import Run
from iac_core.evaluation.scope import Scope
from iac_core.planning.planner import Planner
from iac_core.planning.preflight import check_options
from iac_core.plans.model import Plan, PlanMode, PlanOptions
from iac_core.providers.local_exec import LocalExec
from iac_core.stamps import utc_now
from iac_core.state.model import State, StoredObject
from iac_core.testing.checkpoints import StateKeeper
from iac_core.testing.memory import MemoryRecorder
from iac_core.testing.results import News
from iac_core.testing.stand_ins import StandIns
from iac_core.values.model import Value

Stopping = Callable[[], bool]


class Bench(Struct, frozen=True):
    """What the engine lends to a test."""

    run: Run
    """Its `stopping` ends the runs, but not the cleaning up."""
    surroundings: Surroundings
    local_exec: LocalExec
    revive: Callable[[], Awaitable[None]]
    """Starts again any provider that has died."""
    abandoned: Stopping
    """Whether the user has asked to give up cleaning up too."""
    keeper: StateKeeper
    tell: Callable[[News], None]
    verbose: bool = False


class Trial:
    def __init__(
        self,
        bench: Bench,
        configuration: Configuration,
        stand_ins: StandIns,
        variables: Mapping[str, Value],
    ) -> None:
        self.configuration = configuration
        self.scope: Scope | None = None
        """The root module in the latest plan or apply."""
        self.on_result: Callable[[], None] = lambda: None
        """Is called whenever an apply has changed an object in its state."""
        self._bench = bench
        self._stand_ins = stand_ins
        self._variables = variables
        self._overridden = [p for p, n in configuration.modules.items() if n.module.is_overridden]
        self._surroundings = replace(
            bench.surroundings,
            inputs=Inputs.of(variables),
            substitutes=stand_ins,
            witness=self._witness,
            under_test=True,
        )

    def _witness(self, scope: Scope) -> None:
        self.scope = scope

    def really_manages(self, address: ObjectAddress, stored: StoredObject) -> bool:
        block = address.instance.config
        stand_in = self._stand_ins.provider_for(block, stored.provider)
        return block.resource.mode is Mode.MANAGED and stand_in is None

    def _is_set_aside(self, address: ObjectAddress) -> bool:
        """An overridden module's objects wait, untouched, for a later run or the cleaning up."""
        path = address.instance.module.path
        return any(path[: len(module)] == module for module in self._overridden)

    def _run(self, stopping: Stopping) -> Run:
        outer = self._bench.run
        return Run(outer.sink, outer.secrets, outer.slots.size, stopping)

    async def plan(self, state: State, options: PlanOptions, stopping: Stopping) -> Plan:
        run, plan, diagnostics = self._run(stopping), Plan(options), Diagnostics()
        timestamp = utc_now()
        surroundings = replace(self._surroundings, plan_time=timestamp)
        aside = {}
        if options.mode is not PlanMode.DESTROY:
            aside = {at: each for at, each in state.objects.items() if self._is_set_aside(at)}
            rest = {at: each for at, each in state.objects.items() if at not in aside}
            state = replace(state, objects=rest)
        try:
            check_options(options, diagnostics)
            diagnostics.raise_errors()
            run.report(diagnostics)
            await self._bench.revive()
            plan = await Planner(self.configuration, state, options, run, surroundings).plan()
        except DiagnosticError as failure:
            run.report(failure.diagnostics)
        if plan.prior_state is not None:
            plan.prior_state.objects |= aside
        declared = self.configuration.root.module.variables
        variables = {n: v for n, v in self._variables.items() if not declared[n].ephemeral}
        return replace(plan, diagnostics=run.diagnostics, timestamp=timestamp, variables=variables)

    async def apply(self, plan: Plan, state: State, stopping: Stopping) -> tuple[Diagnostic, ...]:
        """Changes `state`, a copy of the plan's, as it goes: whatever happens, nothing is lost."""
        run = self._run(stopping)
        surroundings = replace(self._surroundings, plan_time=plan.timestamp)
        recorder, local_exec = MemoryRecorder(state, self.on_result), self._bench.local_exec
        try:
            applier = Applier(self.configuration, plan, run, surroundings, recorder, local_exec)
            await applier.apply(lambda type, operation: None)
        except DiagnosticError as failure:
            run.report(failure.diagnostics)
        return run.diagnostics
