"""Takes all that is deferred out of a plan, and describes it for the review."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress

from msgspec.structs import replace

from iac_core.addresses.resources import ConfigAddress, Mode, ObjectAddress
from iac_core.diagnostics import DiagnosticError
from iac_core.evaluation.desired_instance import DesiredInstance
from iac_core.evaluation.graph import (
    CallNode,
    Node,
    OrphanNode,
    OutputNode,
    ProviderNode,
    ResourceNode,
    is_action,
)
from iac_core.evaluation.schemas import resource_schema
from iac_core.evaluation.walk import in_slots
from iac_core.events import NodeKind
from iac_core.planning.context import PlanContext
from iac_core.planning.deferred_destroys import DeferredDestroys, defer_destroys
from iac_core.planning.previews import instances_of, preview
from iac_core.planning.triggers import triggered_objects
from iac_core.plans.model import Action, Change, DeferralReason, Deferred, by_address
from iac_core.state.model import StoredObject
from iac_core.state.objects import decode_object, peek
from iac_core.values.model import null, type_of


async def set_aside_deferred(
    context: PlanContext, stored: Mapping[ObjectAddress, StoredObject]
) -> tuple[Deferred, ...]:
    """`stored` has the objects as they were before the walk, at the addresses they move to."""
    builder, deferrals = context.builder, context.deferrals
    by_block: dict[ConfigAddress, dict[ObjectAddress, StoredObject]] = defaultdict(dict)
    for address, each in stored.items():
        by_block[address.instance.config][address] = each
    users = [a for node in _resources(context) for a in builder.stored(node.address)]
    destroys = defer_destroys(context, users)
    planned = builder.withdraw(
        {node.address: by_block[node.address] for node in _resources(context)}
    )
    previews = await _previews(context, planned)
    found = list(_deferred_destroys(context, destroys))
    for node in deferrals.nodes:
        if isinstance(node, ResourceNode | OrphanNode):
            managed = node.address.resource.mode is Mode.MANAGED
            own = by_block[node.address] if managed else {}
            triggered = (
                [*triggered_objects(context, node)] if isinstance(node, ResourceNode) else []
            )
            changes = previews[node.address] or _leftovers(context, node, own)
            found.append(
                replace(
                    _describe(context, node),
                    changes=by_address(changes),
                    stored=len(own),
                    triggered=tuple(triggered),
                )
            )
            _keep_moves(context, node, by_block[node.address])
        elif _is_listed(context, node):
            found.append(_describe(context, node))
    _follow_moves(context, destroys)
    _warn_of_early_destroys(context, destroys)
    return tuple(sorted(found, key=lambda each: each.address))


def _resources(context: PlanContext) -> list[ResourceNode | OrphanNode]:
    return [n for n in context.deferrals.nodes if isinstance(n, ResourceNode | OrphanNode)]


def _is_listed(context: PlanContext, node: Node) -> bool:
    """Locals, variables and modules' outputs are only steps on the way to what is listed."""
    if isinstance(node, CallNode | ProviderNode):
        return context.deferrals.nodes[node].origin is node
    return node.kind is NodeKind.CHECK or (isinstance(node, OutputNode) and not node.module.path)


def _describe(context: PlanContext, node: Node) -> Deferred:
    deferral = context.deferrals.nodes[node]
    origin, reason = deferral.origin, deferral.reason
    is_inside = isinstance(origin, CallNode) and (
        node.module.path[: len(origin.module.path)] == origin.module.path
    )
    if not (
        origin is node or is_inside or (isinstance(origin, ProviderNode) and origin in node.needs)
    ):
        reason = DeferralReason.DEFERRED_PREREQUISITE
    return Deferred(
        node.label,
        "action" if is_action(node) else node.kind.value,
        reason,
        origin.label,
        deferral.argument,
        deferral.waits_for,
        node.range,
    )


async def _previews(
    context: PlanContext, planned: Mapping[ObjectAddress, Change]
) -> dict[ConfigAddress, list[Change]]:
    """What the walk planned before the block was deferred is its best preview."""
    found: dict[ConfigAddress, list[Change]] = defaultdict(list)
    for change in planned.values():
        found[change.address.instance.config].append(change)

    async def add(desired: DesiredInstance) -> bool:
        found[desired.node.address].append(await preview(context, desired))
        return True

    unplanned = [
        desired
        for node in _resources(context)
        if isinstance(node, ResourceNode)
        and node.address.resource.mode in (Mode.MANAGED, Mode.DATA)
        for desired in instances_of(context, node)
        if ObjectAddress(desired.address) not in planned
        and context.selection.includes(node, desired.address)
    ]
    await in_slots(context.run, unplanned, add)
    return found


def _leftovers(
    context: PlanContext,
    node: ResourceNode | OrphanNode,
    stored: Mapping[ObjectAddress, StoredObject],
) -> list[Change]:
    """A block that is to have no instances will lose every object."""
    return [
        _as_stored(context, node, address, each, Action.DELETE) for address, each in stored.items()
    ]


def _as_stored(
    context: PlanContext,
    node: ResourceNode | OrphanNode,
    address: ObjectAddress,
    stored: StoredObject,
    action: Action,
) -> Change:
    value, schemas = peek(stored), context.evaluator.providers.host.schemas
    # An old state does not list the attributes that the schema calls sensitive.
    with suppress(DiagnosticError):
        schema = resource_schema(schemas, stored.provider.source, address.instance.resource, None)
        value = decode_object(stored, schema.block)
    after = value if action is Action.NO_OP else null(type_of(value))
    return Change(address, stored.provider, action, value, after, range=node.range)


def _keep_moves(
    context: PlanContext,
    node: ResourceNode | OrphanNode,
    stored: Mapping[ObjectAddress, StoredObject],
) -> None:
    """Half of a module's move would block the other half, so a move does not wait for its block.

    A move between types must wait, since only the provider can make it.
    """
    builder = context.builder
    for address, each in stored.items():
        origin = builder.origins.get(address.instance)
        if origin and origin.resource.type != address.instance.resource.type:
            builder.state.objects[replace(address, instance=origin)] = each
            builder.drop(address)
        elif origin and address.instance.resource.mode is Mode.MANAGED:
            builder.add(_as_stored(context, node, address, each, Action.NO_OP))


def _follow_moves(context: PlanContext, destroys: DeferredDestroys) -> None:
    """The next round no longer knows this one's moves, so what waits must name the new blocks."""
    builder = context.builder
    renamed: dict[str, set[str]] = defaultdict(set)
    for new, old in builder.origins.items():
        if new.config != old.config:
            renamed[str(old.config)].add(str(new.config))
    blocks = {node.address for node in _resources(context)}
    for address, each in builder.state.objects.items() if renamed else ():
        block = address.instance.config
        if block in blocks or address in destroys.changes:
            added = {new for old in each.dependencies for new in renamed.get(old, ())}
            dependencies = tuple(sorted({*each.dependencies, *(added - {str(block)})}))
            builder.state.objects[address] = replace(each, dependencies=dependencies)


def _deferred_destroys(context: PlanContext, destroys: DeferredDestroys) -> Iterator[Deferred]:
    by_block: dict[str, list[Change]] = defaultdict(list)
    for address, change in destroys.changes.items():
        if change.action is Action.DELETE:
            del context.builder.changes[address]
            if change.moved_from:
                context.builder.add(replace(change, action=Action.NO_OP, after=change.before))
        gone = null(type_of(change.after))
        by_block[str(address.instance.config)].append(
            replace(change, action=Action.DELETE, after=gone, replace_paths=(), moved_from=None)
        )
    for block, changes in by_block.items():
        yield Deferred(
            block,
            "destroy",
            DeferralReason.STILL_IN_USE,
            block,
            range=changes[0].range,
            changes=tuple(changes),
            stored=len(changes),
        )


def _warn_of_early_destroys(context: PlanContext, destroys: DeferredDestroys) -> None:
    for change in {c.address.instance.config: c for c in destroys.unavoidable.values()}.values():
        if change.action is Action.DELETE:
            context.run.warn(
                "Destroy comes before the deferred objects that use it",
                f"{change.address} is destroyed in this round, since deferred blocks wait for a "
                "data source or an ephemeral resource that depends on that. Their objects still "
                "use it until their own round.",
                change.range,
            )
            continue
        context.run.warn(
            "Replacement comes before the deferred objects that use it",
            f"{change.address} is destroyed in this round, since deferred blocks wait for its "
            "replacement. Their objects still use the old one until their own round. To keep it "
            "until then, give it create_before_destroy.",
            change.range,
        )
