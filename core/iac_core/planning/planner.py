"""Makes a plan, in any of its modes."""

from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from iac_core import planning
from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.resources import ConfigAddress, InstanceAddress, Mode, ModuleAddress
from iac_core.config.tree import Configuration
from iac_core.diagnostics import Diagnostics, Severity
from iac_core.evaluation.evaluator import EvalEnvironment, Evaluator, Purpose
from iac_core.evaluation.graph import (
    Graph,
    Node,
    OrphanNode,
    ResourceNode,
    ancestry,
    serves_actions,
)
from iac_core.evaluation.graph_builder import build_graph
from iac_core.evaluation.imports import ImportRequest
from iac_core.evaluation.run_context import RunContext
from iac_core.evaluation.scope import Existing, Scope
from iac_core.evaluation.targeting import Selection
from iac_core.evaluation.validation import validate
from iac_core.evaluation.walk import walk
from iac_core.lifecycle.ephemeral import EphemeralResources
from iac_core.lifecycle.outputs import store_output
from iac_core.planning.context import PlanContext
from iac_core.planning.deferrals import DeferralMode, Deferrals
from iac_core.planning.early_refresh import EarlyRefresh
from iac_core.planning.outputs import output_change, output_deletion
from iac_core.planning.plan_builder import PlanBuilder
from iac_core.planning.preflight import (
    check_imports,
    check_provider_keys,
    check_targeted_moves,
    hold_back_moves,
)
from iac_core.planning.read_limits import ReadLimits
from iac_core.planning.resources import ResourcePlanner
from iac_core.planning.skipped_provisioners import skipped_provisioners
from iac_core.planning.tolerated_errors import ToleratedErrors
from iac_core.planning.triggers import warn_of_lost_triggers
from iac_core.planning.unmatched_targets import unmatched_keys, unmatched_replacements
from iac_core.planning.upstream import Upstream
from iac_core.plans.model import (
    Change,
    Deferred,
    OutputChange,
    Plan,
    PlanMode,
    PlanOptions,
    by_address,
)
from iac_core.plans.rounds import waiting
from iac_core.providers.connection import Connection
from iac_core.refactoring.moves import apply_moves, check_moves
from iac_core.schema.layout import is_legacy, is_well_formed
from iac_core.state.model import CheckResult, State
from iac_core.state.values import StoredValues
from iac_core.values.model import Value, is_wholly_known


def stored_providers(state: State) -> dict[ConfigAddress, set[ProviderAddress]]:
    """A data source is dropped without its provider."""
    found: dict[ConfigAddress, set[ProviderAddress]] = defaultdict(set)
    for address, stored in state.objects.items():
        providers = found[address.instance.config]
        if address.instance.resource.mode is Mode.MANAGED:
            providers.add(stored.provider)
    return found


def _is_well_formed(node: ResourceNode) -> bool:
    schema = node.schema.block
    return is_well_formed(node.block.body, schema, is_legacy(schema))


def _policy(options: PlanOptions) -> DeferralMode:
    """A destroy or a refresh reveals nothing, so it takes one round."""
    if options.mode is not PlanMode.NORMAL:
        return DeferralMode.APPLIES_NOTHING
    return DeferralMode.ALLOWED if options.allow_deferral else DeferralMode.NOT_ASKED_FOR


class PlanInputs(Struct, frozen=True):
    """All that a plan is made from. Planning changes none of it."""

    configuration: Configuration
    state: State
    options: PlanOptions
    environment: EvalEnvironment
    protected: Collection[str] = ()
    """The blocks that had `prevent_destroy` when they were last applied."""
    imports: Sequence[ImportRequest] = ()
    """Those of the `import` command. With any, unknown values are tolerated as in a console."""
    placeholders: Collection[ConfigAddress] = ()
    """Blocks whose bodies are not looked at: their objects are only imported."""
    upstream: Upstream | None = None
    """This finds the planned outputs of the roots that are applied before this one."""
    providers: Collection[ProviderAddress] = ()
    """These providers are in the graph even if no block uses them."""


class Planned(Struct, frozen=True):
    plan: Plan
    graph: Graph
    imported: Mapping[ConfigAddress, Sequence[Connection]]
    """The objects that were imported into each placeholder."""
    provider_configurations: Mapping[ProviderAddress, Value]


class Planner:
    """Makes one plan. Raises if the walk cannot start, and after that reports errors to the run."""

    def __init__(
        self, inputs: PlanInputs, run: RunContext, policy: DeferralMode | None = None
    ) -> None:
        configuration, stored = inputs.configuration, inputs.state
        options = self._options = inputs.options
        self.limits = ReadLimits(inputs.environment.host, run)
        environment = self._environment = replace(inputs.environment, host=self.limits)
        self._inputs = inputs
        run = self._run = run.with_slots(self.limits.slots)
        self._imported: dict[ConfigAddress, list[Connection]] = {b: [] for b in inputs.placeholders}
        self._outputs: dict[str, OutputChange] = {}
        self._module_outputs: dict[tuple[ModuleAddress, str], Value] = {}
        self._checks: tuple[CheckResult, ...] = ()
        self._checked: set[Node] = set()
        self._configurations: dict[ProviderAddress, Value] = {}
        self._tolerated = ToleratedErrors()
        state, diagnostics = stored.copy(), Diagnostics()
        origins = apply_moves(configuration, state, diagnostics)
        if not options.strict_moves:
            hold_back_moves(options, origins, state)
        check_targeted_moves(options, origins, diagnostics)
        if options.mode is PlanMode.NORMAL:
            check_imports(configuration, diagnostics)
        if options.invoke:
            planning.actions.check_invoked(options.invoke, configuration, diagnostics)
        if not options.allow_deferral:
            check_provider_keys(configuration, diagnostics)
        self._graph: Graph = build_graph(
            configuration,
            environment.host.schemas,
            diagnostics,
            stored=stored_providers(state),
            providers=inputs.providers,
            imports=options.mode is PlanMode.NORMAL,
        )
        run.report(diagnostics)
        self.builder = PlanBuilder(run, state, origins)
        self._deferrals = Deferrals(self._graph, self.builder, policy or _policy(options))
        self._invocations: tuple[Change, ...] = ()
        self._deferred: tuple[Deferred, ...] = ()
        self._remote_reads: tuple[InstanceAddress, ...] = ()
        self._selection = Selection(self._graph, options)
        self._known: list[InstanceAddress] = []
        if self._selection.is_partial:
            self._known += [*origins, *(address.instance for address in stored.objects)]

    def destroy_inputs(self) -> set[Node]:
        """What configures the providers of the objects that a destroy refreshes or destroys."""
        state, selection = self.builder.state, self._selection
        objects = planning.destroy_mode.objects_to_destroy(state, selection)
        if self._options.refresh:
            walked = {
                n.address for n in selection.nodes if isinstance(n, ResourceNode | OrphanNode)
            }
            objects.update(a for a in state.objects if a.instance.config in walked)
        return planning.destroy_mode.inputs_of(self._graph, objects)

    @property
    def graph(self) -> Graph:
        return self._graph

    @asynccontextmanager
    async def evaluating(self, nodes: Iterable[Node]) -> AsyncIterator[Scope]:
        """Walks only as far as `nodes`, in place of a plan. Ephemeral resources stay open."""
        context, needed = self._context(Purpose.CHANGE, lambda *_: None), ancestry(nodes)
        try:
            chosen = [node for node in self._graph.nodes if node in needed]
            await walk(context.evaluator, chosen, ResourcePlanner(context, ()))
            self._run.raise_errors()
            yield context.evaluator.root
        finally:
            await context.ephemerals.close()

    async def plan(self) -> Planned:
        run, options, builder = self._run, self._options, self.builder
        destroying = options.mode is PlanMode.DESTROY
        if not run.failed and (not destroying or (options.refresh and not builder.state.is_empty)):
            await self._walk(self._inputs.imports)
        if self._deferred and not run.failed and self._makes_no_progress():
            return await Planner(self._inputs, run, DeferralMode.NO_PROGRESS).plan()
        if options.mode is PlanMode.REFRESH_ONLY and (options.excludes or options.invoke):
            builder.note_unvisited_moves(self._graph.resources)
        if not run.failed and destroying:
            await self._destroy()
        if self._selection.is_partial and not run.failed and not run.stopping:
            # A destroy chooses from the state, so it needs no walk to know its instances.
            nodes = self._graph.nodes if destroying else self._selection.nodes
            nodes = [node for node in nodes if node not in self._deferrals.nodes]
            run.report(unmatched_keys((*options.targets, *options.excludes), nodes, self._known))
        if not run.stopping:
            # An instance has been checked with its real values. What had none is checked without.
            self._checked.update(n for a, n in self._graph.resources.items() if a in self._imported)
            unchecked = {node for node in self._graph.nodes if node not in self._checked}
            if destroying:
                # A destroy needs no values, but a misspelt `lifecycle` must not pass unnoticed.
                unchecked = {n for n in self._graph.resources.values() if not _is_well_formed(n)}
            await validate(self._graph, run, self._environment, unchecked)
        if not run.failed and not run.stopping:
            self._warn()
        plan = Plan(
            options,
            by_address(builder.changes.values()),
            by_address(builder.drift.values()),
            tuple(self._outputs[name] for name in sorted(self._outputs)),
            self._checks,
            prior_state=builder.state,
            module_outputs=self._module_outputs,
            deferred=self._deferred,
            invocations=self._invocations,
            remote_reads=self._remote_reads,
        )
        return Planned(plan, self._graph, self._imported, self._configurations)

    def _makes_no_progress(self) -> bool:
        """Without progress the plan is made again as OpenTofu makes it, which ends the rounds."""
        return not self.builder.changing or waiting(self._deferred) in self._options.earlier_rounds

    def _warn(self) -> None:
        """Of what the plan does not do, though its reader may expect it to."""
        run, options, builder = self._run, self._options, self.builder
        if options.mode is PlanMode.REFRESH_ONLY:
            return
        run.report(self._tolerated.warnings())
        run.report(skipped_provisioners(self._graph, builder))
        later = {each.address for each in self._deferred}
        replaced = [address for address in options.replace if str(address.config) not in later]
        run.report(unmatched_replacements(replaced, builder.changes, builder.state))
        if self._selection.is_partial:
            run.report(planning.destroys_in_use.destroys_in_use(builder, later))

    def _context(self, purpose: Purpose, existing: Existing) -> PlanContext:
        evaluator = Evaluator(
            self._graph, self._run, self._environment, purpose, existing, deferrer=self._deferrals
        )
        evaluator.checks.quiet = self._options.mode is PlanMode.DESTROY
        if self._options.mode is not PlanMode.NORMAL:
            evaluator.output_severity = Severity.WARNING
        return PlanContext(
            evaluator,
            self._graph,
            self._run,
            self.builder,
            EphemeralResources(self._run.report),
            self._selection,
            self._options,
            self._inputs.protected,
            self._imported,
            self._deferrals,
            dict(self._options.triggered),
            self._inputs.upstream,
        )

    async def _walk(self, command_imports: Sequence[ImportRequest]) -> None:
        context = self._context(
            Purpose.INSPECT if command_imports else Purpose.CHANGE, lambda *_: None
        )
        evaluator, resources = context.evaluator, ResourcePlanner(context, command_imports)
        tolerated, around = self._tolerated, None
        if self._options.mode is PlanMode.DESTROY:
            around = partial(tolerated.in_destroy, context, self.destroy_inputs())
        elif command_imports:
            around = partial(tolerated.in_import, resources.unfinished)
        elif self._deferrals.allowed:
            around = partial(self._deferrals.around, evaluator)
        stored = dict(self.builder.state.objects) if self._deferrals.allowed else {}
        early = EarlyRefresh(context)
        try:
            reached = await walk(evaluator, self._selection.nodes, resources, early.around(around))
            await early.end()
            invocations: list[Change] = []
            has_actions = self._options.invoke or any(map(serves_actions, self._graph.nodes))
            if has_actions and not self._run.failed:
                invocations = await planning.actions.plan_invocations(context)
            if self._deferrals.nodes and not self._run.failed and not self._run.stopping:
                self._deferred = await planning.deferred_blocks.set_aside_deferred(context, stored)
            if invocations:
                self._invocations = planning.actions.in_this_round(context, invocations)
        finally:
            await early.end()
            await context.ephemerals.close()
        self._checked = set(filter(_is_well_formed, context.checked)) | {
            node
            for node in reached.difference(tolerated.nodes, self._deferrals.nodes)
            if not isinstance(node, ResourceNode | OrphanNode)
            and evaluator.scopes(node.module.path)
        }
        diagnostics = Diagnostics()
        if not self._run.failed and not self._run.stopping:
            check_moves(self._graph.configuration, resources, diagnostics)
            if self._options.mode is PlanMode.NORMAL:
                warn_of_lost_triggers(context)
        self._run.report(diagnostics)
        if self._selection.is_partial:
            self._known += resources.instances()
        self._remote_reads = tuple(sorted(context.remote_reads, key=str))
        self._configurations |= evaluator.providers.configurations
        self._plan_outputs(evaluator)
        if self._options.mode is PlanMode.NORMAL:
            self._module_outputs = evaluator.known_outputs()
        self._checks = tuple(self._check_results(evaluator))

    def _check_results(self, evaluator: Evaluator) -> Iterator[CheckResult]:
        """A deferred block's conditions keep their stored results until its round."""
        later = {node.label for node in self._deferrals.nodes}
        stored = {result.address: result for result in self.builder.state.checks}
        for result in evaluator.check_results():
            if result.address in later:
                result = stored.get(result.address) or replace(result, status="unknown", objects=())
            yield result

    def _plan_outputs(self, evaluator: Evaluator) -> None:
        state, blocks = self.builder.state, self._graph.configuration.root.module.outputs
        nodes = self._graph.names[()].outputs
        for name, value in evaluator.root.outputs.items():
            if nodes[name] in self._deferrals.nodes:
                continue
            self._outputs[name] = output_change(blocks[name], value, state.outputs.get(name))
            if is_wholly_known(value):
                store_output(state, blocks[name], value)
        if not self._selection.is_partial:
            for name in state.outputs.keys() - blocks.keys():
                self._outputs[name] = output_deletion(name, state.outputs[name])

    async def _destroy(self) -> None:
        state = self.builder.state
        self.builder.forget_changes()
        stored = StoredValues(state)
        context = self._context(
            Purpose.INSPECT, lambda node, module: stored.of(module, node.block.name, node.schema)
        )
        try:
            chosen = planning.destroy_mode.objects_to_destroy(state, self._selection)
            await planning.destroy_mode.plan_deletions(context, chosen, self._tolerated)
        finally:
            await context.ephemerals.close()
        outputs = {} if self._selection.is_partial else state.outputs
        self._outputs = {name: output_deletion(name, output) for name, output in outputs.items()}
        self._configurations |= context.evaluator.providers.configurations
        self._checks = context.evaluator.check_results()
