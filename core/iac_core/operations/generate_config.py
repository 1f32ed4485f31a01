"""A plan for imports that have no resource blocks, in two passes.

The first pass has placeholders for the blocks, and only imports their objects. The second plans the
text that was generated from those, and reuses the providers' answers to the first.
"""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import ConfigAddress, ObjectAddress, Target
from iac_core.backends.state_manager import StateManager
from iac_core.config.inputs import Inputs
from iac_core.diagnostics import DiagnosticError
from iac_core.evaluation.graph import Graph, OrphanNode, ResourceNode
from iac_core.evaluation.walk import in_slots
from iac_core.events import Diagnosed, Event, ObjectChanged, Operation
from iac_core.genconfig.import_probe import adopt
from iac_core.genconfig.names import Namespace, SecretVariables
from iac_core.genconfig.placeholders import Placeholders, placeholders_for
from iac_core.genconfig.references import References
from iac_core.genconfig.resource_text import Adopted, Composer
from iac_core.operations.context import OperationContext
from iac_core.operations.loaded_root import LoadedRoot, load_for_planning
from iac_core.operations.planning_pass import plan_once, report_stop
from iac_core.operations.requests import PlanRequest
from iac_core.operations.root_module import RootModule
from iac_core.planning.planner import Planned
from iac_core.plans.generated_config import name_in_memory
from iac_core.plans.model import Change, Plan, PlanOptions
from iac_core.providers.connection import Connection
from iac_core.state.model import State
from iac_core.values.marks import mark
from iac_core.values.model import SENSITIVE

_Texts: TypeAlias = Mapping[ConfigAddress, str]


class FirstPass(Struct, frozen=True):
    """A root loaded with placeholders, in a run whose diagnostics are held back."""

    context: OperationContext
    loaded: LoadedRoot
    placeholders: Placeholders

    async def plan(self, options: PlanOptions) -> Planned:
        blocks = self.placeholders.resources
        with self.placeholders.reporting_at_imports():
            return await plan_once(
                self.context, self.loaded, _with_whole_blocks(options, blocks), (), blocks
            )


async def load_first_pass(
    context: OperationContext,
    root: RootModule,
    manager: StateManager,
    state: State,
    placeholders: Placeholders | None = None,
) -> FirstPass:
    def without_diagnostics(event: Event) -> None:
        if not isinstance(event, Diagnosed):
            context.run.sink(event)

    placeholders = placeholders or Placeholders(placeholders_for(root.module))
    context.providers.cache_reads()
    quiet = _with_files(context, placeholders.files)
    quiet = replace(quiet, run=context.run.separate(without_diagnostics))
    with placeholders.reporting_at_imports():
        loaded = await load_for_planning(quiet, quiet.root_module(), manager, state)
    return FirstPass(quiet, loaded, placeholders)


async def plan_with_generated(
    context: OperationContext, first: FirstPass, request: PlanRequest
) -> Plan:
    """What was generated is kept, even if the plan then fails."""
    imported, loaded = await first.plan(request.options), first.loaded
    if counted := first.placeholders.counted(first.context.run.diagnostics):
        context.providers.begin_walk(reuse=True)
        first = await load_first_pass(context, loaded.root, loaded.manager, loaded.state, counted)
        imported = await first.plan(request.options)
    run, variables = first.context.run, SecretVariables(loaded.root.module.variables)
    texts = await _generate(first, imported, variables)
    files = {name_in_memory(request.generate_config_out): "\n".join(texts.values())}
    report_stop(run)
    plan = None
    if texts and not run.failed:
        left = Placeholders(r for b, r in first.placeholders.resources.items() if b not in texts)
        second = _with_files(context, files | left.files, Inputs.of(variables.values))
        try:
            plan = await _second_pass(second, loaded, request.options, left)
        except DiagnosticError as failure:
            run.report(failure.diagnostics)
    if plan is None:
        context.run.report(first.placeholders.relocated(run.diagnostics))
        plan = replace(imported.plan, options=request.options)
        if texts and plan.snapshot:
            snapshot = replace(plan.snapshot, files={**plan.snapshot.files, **files})
            plan = replace(plan, snapshot=snapshot)
    secrets = {name: mark(value, SENSITIVE) for name, value in variables.values.items()}
    changes = {change.address: change for change in plan.changes}
    if context.run.failed:
        # An import whose block would not plan stays in view, beside the errors.
        found = (c for c in imported.plan.changes if c.address.instance.config in texts)
        changes = {change.address: change for change in found} | changes
    return replace(
        plan, changes=_with_texts(changes, texts), variables={**secrets, **plan.variables}
    )


async def _generate(first: FirstPass, imported: Planned, variables: SecretVariables) -> _Texts:
    """A resource is written only if all its objects were found."""
    run, changes = first.context.run, {change.address: change for change in imported.plan.changes}
    failed = {each.address.partition("[")[0] for each in run.diagnostics if each.is_error}
    found = {b: each for b, each in imported.imported.items() if each and str(b) not in failed}
    adopted: dict[ObjectAddress, Adopted] = {}

    async def work(connection: Connection) -> bool:
        adopted[connection.subject] = await adopt(connection, changes[connection.subject])
        return True

    await in_slots(run, [each for block in found.values() for each in block], work)
    if run.stopping:
        return {}
    changes |= {address: each.change for address, each in adopted.items()}
    references = References(
        changes.values(), _needs(imported.graph), first.context.providers.schemas
    )
    locals = Namespace(first.loaded.root.module.locals)
    composer, texts = Composer(references, variables, locals, run.secrets), {}
    for block, instances in found.items():
        addresses = sorted((each.subject for each in instances), key=ObjectAddress.order)
        resource = first.placeholders.resources[block]
        texts[block] = composer.text(
            resource.name, resource.provider, [adopted[each] for each in addresses]
        )
    return texts


async def _second_pass(
    context: OperationContext, first: LoadedRoot, options: PlanOptions, left: Placeholders
) -> Plan:
    """A resource that the plan leaves out keeps its placeholder."""

    def without_repeats(event: Event) -> None:
        if not isinstance(event, ObjectChanged) or event.operation is Operation.PLAN:
            context.run.sink(event)

    loaded = await load_for_planning(context, context.root_module(), first.manager, first.state)
    context.providers.begin_walk(reuse=True)
    quieter = replace(context, run=context.run.with_sink(without_repeats))
    return (await plan_once(quieter, loaded, options, (), left.resources)).plan


def _with_files(
    context: OperationContext, files: Mapping[str, str], values: Inputs | None = None
) -> OperationContext:
    sources = context.sources
    overlay = {**sources.overlay, **files}
    return replace(
        context, sources=replace(sources, overlay=overlay, fallback=values or sources.fallback)
    )


def _with_whole_blocks(options: PlanOptions, blocks: Iterable[ConfigAddress]) -> PlanOptions:
    """A `for_each` is written for all its instances, even if the plan is for some of them."""
    names = {block.resource for block in blocks}

    def is_instance(target: Target) -> bool:
        return target.key is not None and not target.module.steps and target.resource in names

    return replace(
        options,
        targets=tuple(replace(t, key=None) if is_instance(t) else t for t in options.targets),
        excludes=tuple(target for target in options.excludes if not is_instance(target)),
    )


def _needs(graph: Graph) -> dict[ConfigAddress, set[ConfigAddress]]:
    return {
        address: {
            n.address for n in graph.upstream[node] if isinstance(n, ResourceNode | OrphanNode)
        }
        for address, node in graph.resources.items()
    }


def _with_texts(changes: Mapping[ObjectAddress, Change], texts: _Texts) -> tuple[Change, ...]:
    """Each text goes with its resource's first change."""
    ordered, unshown = [], dict(texts)
    for address in sorted(changes, key=ObjectAddress.order):
        text = unshown.pop(address.instance.config, "")
        ordered.append(replace(changes[address], generated=text) if text else changes[address])
    return tuple(ordered)
