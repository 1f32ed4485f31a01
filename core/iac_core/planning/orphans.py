"""Plans the end of a stored object that is no longer wanted."""

from msgspec.structs import replace

from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.resources import InstanceAddress, Mode, ObjectAddress
from iac_core.evaluation.graph import OrphanNode, ResourceNode
from iac_core.lifecycle import objects
from iac_core.lifecycle.plan_change import plan_delete
from iac_core.planning.context import PlanContext
from iac_core.planning.managed import note_configuration
from iac_core.planning.protection import guard, reason_to_forget
from iac_core.plans.model import Action, Change, Reason
from iac_core.providers.connection import Connection
from iac_core.providers.protocol import RemoteObject
from iac_core.refactoring.removed_blocks import removal_for
from iac_core.values.model import null, type_of


async def plan_orphan(
    context: PlanContext, position: int, node: ResourceNode | OrphanNode, address: ObjectAddress
) -> None:
    """Plans for an object whose instance is gone from the configuration, or that is deposed."""
    if address.instance.resource.mode is not Mode.MANAGED:
        context.builder.drop(address)
        return
    connection = connect_stored(context, node, address)
    prior = await context.builder.current(position, connection, refresh=context.options.refresh)
    if prior is None or not context.plans_changes:
        return
    reason = Reason.NONE if address.deposed else _reason(context, node, address.instance)
    removal = removal_for(context.graph.configuration, address.instance)
    kept = reason_to_forget(node, context.builder.state.objects[address])
    # A `removed` block is the later word, so it wins over `destroy = false` in the state.
    forgets = not removal[0].destroy if removal else kept is not None
    if forgets:
        change, reason = _change(context, node, connection, prior, Action.FORGET), kept or reason
    else:
        change = await _delete(context, node, connection, prior)
    context.builder.add(replace(change, reason=reason))
    if not address.deposed:
        guard(context.evaluator, node, change)


async def plan_destroy(
    context: PlanContext, position: int, node: ResourceNode | OrphanNode, address: ObjectAddress
) -> None:
    """Plans the deletion of a managed object in a destroy plan."""
    connection = connect_stored(context, node, address)
    prior = await context.builder.current(position, connection, refresh=False)
    if prior is None:
        return
    if kept := reason_to_forget(node, context.builder.state.objects[address]):
        change = replace(_change(context, node, connection, prior, Action.FORGET), reason=kept)
    else:
        change = await _delete(context, node, connection, prior)
    context.builder.add(change)
    if not address.deposed:
        guard(context.evaluator, node, change)


async def refresh_stored(
    context: PlanContext, position: int, node: ResourceNode, address: ObjectAddress
) -> None:
    """Refreshes an object that is to be destroyed, and whose block cannot be evaluated."""
    connection = connect_stored(context, node, address)
    prior = await context.builder.current(position, connection, refresh=context.options.refresh)
    if prior and not address.deposed:
        note_configuration(context, node, address)


def connect_stored(
    context: PlanContext, node: ResourceNode | OrphanNode, address: ObjectAddress
) -> Connection:
    """Connects to the provider that the block names, if any, under the key in the state."""
    provider: ProviderAddress = context.builder.state.objects[address].provider
    if isinstance(node, ResourceNode):
        key = None if node.binding.key is None else provider.key
        provider = replace(node.binding.address, key=key)
    return context.evaluator.providers.connect(node, address, provider)


async def _delete(
    context: PlanContext,
    node: ResourceNode | OrphanNode,
    connection: Connection,
    prior: RemoteObject,
) -> Change:
    private = await plan_delete(connection, prior)
    return _change(context, node, connection, replace(prior, private=private), Action.DELETE)


def _change(
    context: PlanContext,
    node: ResourceNode | OrphanNode,
    connection: Connection,
    prior: RemoteObject,
    action: Action,
) -> Change:
    unguarded = isinstance(node, OrphanNode) and action is Action.DELETE
    return Change(
        connection.subject,
        connection.provider_address,
        action,
        objects.with_marks(connection.schema.block, prior.value, ()),
        null(type_of(prior.value)),
        was_protected=unguarded and node.label in context.protected,
        schema_version=connection.schema.version,
        private=prior.private,
        identity=prior.identity,
        range=node.range,
    )


def _reason(
    context: PlanContext, node: ResourceNode | OrphanNode, address: InstanceAddress
) -> Reason:
    if isinstance(node, OrphanNode):
        return Reason.NO_MOVE_TARGET if address in context.builder.origins else Reason.NO_RESOURCE
    if address.module not in context.evaluator.scope_at:
        return Reason.NO_MODULE
    kind = node.block.repetition.kind if node.block.repetition else ""
    if kind == "enabled" and address.key is None:
        return Reason.DISABLED
    if kind == "count" and isinstance(address.key, int):
        return Reason.COUNT_INDEX
    if kind == "for_each" and isinstance(address.key, str):
        return Reason.EACH_KEY
    return Reason.WRONG_REPETITION
