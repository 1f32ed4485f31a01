"""Plans one instance of a managed resource that the configuration asks for."""

from msgspec.structs import replace

from iac_core.addresses.resources import ObjectAddress
from iac_core.evaluation.desired_instance import DesiredInstance
from iac_core.evaluation.graph import ResourceNode
from iac_core.evaluation.imports import ImportRequest
from iac_core.events import Operation, Status
from iac_core.lifecycle import objects
from iac_core.lifecycle.plan_change import PlannedChange, plan_change
from iac_core.planning.context import PlanContext
from iac_core.planning.protection import guard, replacement
from iac_core.planning.triggers import recreated_trigger, triggering_changes
from iac_core.plans.model import Action, Change, Importing, PlanMode, Reason
from iac_core.providers.connection import Connection
from iac_core.providers.protocol import RemoteObject
from iac_core.values.marks import marked_paths
from iac_core.values.model import UNKNOWN, ObjectValue, Value, null


async def plan_managed(
    context: PlanContext, position: int, desired: DesiredInstance, request: ImportRequest | None
) -> None:
    connection, builder = desired.connect(), context.builder
    address, importing = connection.subject, None
    if request and address not in builder.state.objects:
        found = await _import(context, position, connection, request)
        # As in Terraform, the plan has the identity as the provider has completed it.
        identity = request.identity
        if identity is not None and isinstance(found.identity, ObjectValue):
            identity = found.identity
        importing = Importing(request.id, identity)
        prior: RemoteObject | None = found
    else:
        prior = await builder.current(position, connection, refresh=context.options.refresh)
    earlier_dependencies = builder.state.objects[address].dependencies if prior else ()
    if prior:
        note_configuration(context, desired.node, address)
    if desired.node.address in context.placeholders:
        _adopt_as_it_is(context, desired, connection, prior, importing)
        return
    desired.check_before(context.severity)
    if not context.plans_changes:
        if prior:
            desired.publish(prior.value)
        desired.check_after(prior.value if prior else UNKNOWN, context.severity)
        return
    config = desired.config()
    if not desired.node.block.provisioners:
        context.checked.add(desired.node)
    if importing and prior:
        marked = objects.with_marks(connection.schema.block, prior.value, marked_paths(config))
        prior = replace(prior, value=marked)
        builder.keep(connection, prior)
    change = await _plan_action(context, desired, connection, prior, config)
    builder.add(replace(change, importing=importing) if importing else change)
    if context.options.mode is PlanMode.NORMAL:
        guard(context.evaluator, desired.node, change)
    kept = desired.node.block.replace_triggered_by and not change.action.replaces
    if kept and (trigger := recreated_trigger(builder, desired, earlier_dependencies)):
        context.recreated.setdefault(desired.node, []).append((desired.address, trigger))
    if change.action is Action.NO_OP and prior:
        dependencies = context.graph.dependencies(desired.node)
        stored = builder.state.objects[address]
        builder.state.objects[address] = replace(stored, dependencies=dependencies)
    desired.publish(change.after)
    desired.check_after(change.after, context.severity)


async def _import(
    context: PlanContext, position: int, connection: Connection, request: ImportRequest
) -> RemoteObject:
    """Imports an object. Its id is not announced until the object shows whether it is a secret."""
    run, address = context.run, connection.subject
    run.announce(position, address, Operation.IMPORT, Status.RUNNING)
    at_block = replace(
        connection,
        report=lambda said: run.report_from_provider(address, lambda _: request.range, said),
    )
    found = await objects.import_object(at_block, request.id, request.identity)
    context.builder.keep(connection, found)
    run.announce(position, address, Operation.IMPORT, Status.DONE, found.value)
    return found


def _adopt_as_it_is(
    context: PlanContext,
    desired: DesiredInstance,
    connection: Connection,
    found: RemoteObject | None,
    importing: Importing | None,
) -> None:
    if found:
        address, provider, value = connection.subject, connection.provider_address, found.value
        context.placeholders[desired.node.address].append(connection)
        change = Change(address, provider, Action.NO_OP, value, value, importing=importing)
        context.builder.add(replace(change, private=found.private, identity=found.identity))
        desired.publish(value)


def note_configuration(context: PlanContext, node: ResourceNode, address: ObjectAddress) -> None:
    """Stores what a later destroy must know, when the block may be gone."""
    stored, graph = context.builder.state.objects[address], context.graph
    dependencies, configured = stored.dependencies, graph.dependencies(node)
    if context.options.refresh and dependencies != configured:
        dependencies = tuple(sorted({*dependencies, *configured}))
    context.builder.state.objects[address] = replace(
        stored,
        dependencies=dependencies,
        create_before_destroy=node in context.selection.create_before_destroy,
        skip_destroy=not node.block.destroy,
    )


async def _plan_action(
    context: PlanContext,
    desired: DesiredInstance,
    connection: Connection,
    prior: RemoteObject | None,
    config: Value,
) -> Change:
    address, block = connection.subject, connection.schema.block
    tainted = prior is not None and context.builder.state.objects[address].tainted
    causes = triggering_changes(context.builder, desired)
    if prior and desired.address in context.triggered:
        causes = causes or (context.triggered[desired.address],)
    requested = prior is not None and desired.address in context.options.replace
    decision = await plan_change(
        connection,
        None if tainted else prior,
        config,
        desired.ignored(),
        force_replace=requested or bool(causes),
    )
    action = Action.DELETE_THEN_CREATE if tainted else decision.action
    if action.replaces:
        creates_first = desired.node in context.selection.create_before_destroy
        action = replacement(desired.node.block, creates_first=creates_first)
    return Change(
        address,
        connection.provider_address,
        action,
        objects.with_marks(block, prior.value, ()) if prior else null(block.type),
        decision.planned.value,
        _reason(decision, tainted=tainted, triggered=bool(causes), requested=requested),
        decision.replace_paths,
        marks_only=decision.marks_only,
        causes=causes,
        schema_version=connection.schema.version,
        private=decision.planned.private,
        identity=decision.planned.identity,
        range=desired.node.range,
    )


def _reason(decision: PlannedChange, *, tainted: bool, triggered: bool, requested: bool) -> Reason:
    if triggered:
        return Reason.TRIGGERED
    if tainted:
        return Reason.TAINTED
    if requested:
        return Reason.REQUESTED
    return Reason.CANNOT_UPDATE if decision.replace_paths else Reason.NONE
