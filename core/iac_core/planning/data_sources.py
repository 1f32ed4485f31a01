"""Plans one instance of a data source or an ephemeral resource: now, or not until apply."""

from contextlib import suppress

from msgspec.structs import replace

from iac_core.addresses.resources import ConfigAddress, InstanceAddress, Mode, ObjectAddress
from iac_core.diagnostics import DiagnosticError
from iac_core.evaluation.desired_instance import DesiredInstance
from iac_core.evaluation.graph import Graph, Node, OrphanNode, ResourceNode
from iac_core.events import NodeKind, Operation, Status
from iac_core.lifecycle import objects
from iac_core.lifecycle.proposed_state import planned_read
from iac_core.planning.context import PlanContext
from iac_core.planning.deferrals import is_deferral
from iac_core.planning.upstream import PlannedOutputs, is_remote_state, was_read_with
from iac_core.plans.model import Action, Change, Reason
from iac_core.providers.builtin.remote_outputs import with_outputs
from iac_core.providers.connection import Connection
from iac_core.providers.protocol import RemoteObject
from iac_core.state.model import StoredObject
from iac_core.state.objects import decode_object
from iac_core.values.marks import mark, mark_paths, marked_paths
from iac_core.values.model import EPHEMERAL, UNKNOWN, Value, is_wholly_known, null
from iac_core.values.paths import unknown_as_null
from iac_core.values.rebuild import without_marks


async def plan_data(context: PlanContext, position: int, desired: DesiredInstance) -> None:
    connection, builder = desired.connect(), context.builder
    address, block = connection.subject, connection.schema.block
    desired.check_before(context.severity)
    config = desired.config()
    stored = builder.state.objects.get(address)
    builder.drop(address)
    causes = _pending(context, desired)
    if is_wholly_known(config) and not causes:
        if context.upstream and is_remote_state(desired.address):
            await objects.validate(connection, Mode.DATA, config)
            if planned := context.upstream(without_marks(config)):
                _await_root(context, desired, connection, config, planned)
                return
        # What another root is about to create has a known name long before it can be read.
        if (causes := _awaited_roots(context, desired)) and _is_as_before(stored, desired, config):
            causes = ()
    if is_wholly_known(config) and not causes:
        value = await _read(context, position, desired, connection, config)
        reason = Reason.IN_CHECK if desired.node.block.check else Reason.NONE
    elif context.plans_changes:
        value = _unread(desired, config)
        reason = Reason.DEPENDENCY_PENDING if is_wholly_known(config) else Reason.CONFIG_UNKNOWN
    else:
        desired.check_after(UNKNOWN, context.severity)
        return
    value = objects.with_marks(block, value, ())
    if reason is Reason.NONE:
        context.checked.add(desired.node)
    elif context.plans_changes:
        provider = connection.provider_address
        change = Change(address, provider, Action.READ, null(block.type), value, reason)
        builder.add(replace(change, causes=causes, range=desired.node.range))
    desired.publish(value)
    desired.check_after(value, context.severity)


def _await_root(
    context: PlanContext,
    desired: DesiredInstance,
    connection: Connection,
    config: Value,
    planned: PlannedOutputs,
) -> None:
    """Gives a `terraform_remote_state` the planned outputs. The apply reads the real ones."""
    value, promised = (
        mark_paths(with_outputs(without_marks(config), outputs), marked_paths(config))
        for outputs in (planned.values, planned.promised)
    )
    context.builder.add(
        Change(
            connection.subject,
            connection.provider_address,
            Action.READ,
            null(connection.schema.block.type),
            promised,
            Reason.DEPENDENCY_PENDING,
            range=desired.node.range,
            awaits_root=planned.root,
        )
    )
    context.builder.changing.add(desired.node.address)
    context.awaiting_roots.setdefault(desired.node, desired.address)
    desired.publish(value)
    desired.check_after(value, context.severity)


def _awaited_roots(context: PlanContext, desired: DesiredInstance) -> tuple[InstanceAddress, ...]:
    """Returns the reads that the block needs, however indirectly, and that await another root."""
    awaiting = context.awaiting_roots
    if not awaiting or is_remote_state(desired.address):
        return ()
    needed = context.graph.upstream[desired.node]
    return tuple(sorted((found for node, found in awaiting.items() if node in needed), key=str))


def _is_as_before(stored: StoredObject | None, desired: DesiredInstance, config: Value) -> bool:
    with suppress(DiagnosticError):
        if stored:
            result = decode_object(stored, desired.node.schema.block)
            return was_read_with(without_marks(config), without_marks(result))
    return False


async def _read(
    context: PlanContext,
    position: int,
    desired: DesiredInstance,
    connection: Connection,
    config: Value,
) -> Value:
    """One in a `check` block that cannot be read is stored with nulls for all that it lacks."""
    run, address = context.run, connection.subject
    run.announce(position, address, Operation.READ, Status.RUNNING)
    try:
        value = await objects.read(connection, config)
        if is_remote_state(desired.address):
            context.remote_reads.append(desired.address)
    except DiagnosticError as failure:
        if not desired.node.block.check or (context.deferrals.allowed and is_deferral(failure)):
            context.unreadable.add(desired.node)
            raise
        desired.fail_check(failure.diagnostics)
        value = _unread(desired, config)
    context.builder.keep(connection, RemoteObject(unknown_as_null(value)))
    shown = objects.with_marks(connection.schema.block, value, ())
    run.secrets.collect(shown)
    run.announce(position, address, Operation.READ, Status.DONE, shown)
    return value


async def plan_ephemeral(context: PlanContext, position: int, desired: DesiredInstance) -> None:
    connection, address = desired.connect(), ObjectAddress(desired.address)
    desired.check_before(context.severity)
    config = desired.config()
    waits = _pending(context, desired) or _awaited_roots(context, desired)
    if is_wholly_known(config) and not waits:
        context.run.announce(position, address, Operation.OPEN, Status.RUNNING)
        value = await context.ephemerals.open(connection, config)
        context.run.announce(position, address, Operation.OPEN, Status.DONE)
        context.checked.add(desired.node)
    else:
        unread = objects.with_marks(connection.schema.block, _unread(desired, config), ())
        value = mark(unread, EPHEMERAL)
    if context.plans_changes:
        context.builder.expect(desired.address)
    desired.publish(value)
    desired.check_after(value, context.severity)


def _unread(desired: DesiredInstance, config: Value) -> Value:
    value = planned_read(desired.node.schema.block, without_marks(config))
    return mark_paths(value, marked_paths(config))


def _pending(context: PlanContext, desired: DesiredInstance) -> tuple[InstanceAddress, ...]:
    """One change for each resource that the read must wait for."""
    node = desired.node
    if node not in context.awaited:
        context.awaited[node] = _awaited(context.graph, node)
    pending = (context.builder.pending(a, desired.address.module) for a in context.awaited[node])
    return tuple(filter(None, pending))


def _awaited(graph: Graph, node: ResourceNode) -> list[ConfigAddress]:
    """Managed resources that it names, and `depends_on`. With conditions, all that it needs."""
    nodes: set[Node] = {
        need
        for need in node.needs
        if isinstance(need, ResourceNode) and need.address.resource.mode is Mode.MANAGED
    }
    nodes.update(node.depends_on)
    if node.block.preconditions or node.block.postconditions:
        nodes |= graph.upstream[node]
    for need in node.depends_on:
        if need.kind is not NodeKind.RESOURCE:
            nodes |= graph.upstream[need]
    path = node.module.path
    for call in (graph.names[path[: depth + 1]].call for depth in range(len(path))):
        for need in call.depends_on if call else ():
            nodes |= {need, *graph.upstream[need]}
    addresses = (n.address for n in nodes if isinstance(n, ResourceNode | OrphanNode))
    return sorted(
        (a for a in addresses if a.resource.mode is not node.address.resource.mode), key=str
    )
