"""Defers the destroys that would take something away from a deferred object."""

from collections.abc import Iterator

from msgspec import Struct, field

from iac_core.addresses.resources import ObjectAddress
from iac_core.evaluation.graph import Node, OrphanNode, ResourceNode, ancestry
from iac_core.planning.actions import defer_triggering
from iac_core.planning.context import PlanContext
from iac_core.planning.deferrals import Deferral
from iac_core.plans.model import Action, Change, DeferralReason
from iac_core.plans.rename_detection import likely_renames
from iac_core.plans.stored_dependencies import destroyed_in_use


class DeferredDestroys(Struct):
    """Holds the destroys that wait, though the rest of their blocks does not."""

    changes: dict[ObjectAddress, Change] = field(default_factory=dict)
    """These are plain destroys, and replacements whose create goes ahead and deposes."""
    unavoidable: dict[ObjectAddress, Change] = field(default_factory=dict)
    """No round could go on without these: replacements that destroy first, and destroys that a
    data source waits for."""


def defer_destroys(context: PlanContext, users: list[ObjectAddress]) -> DeferredDestroys:
    """`users` are the stored objects of deferred blocks. A block deferred here adds its own."""
    builder, deferrals, found = context.builder, context.deferrals, DeferredDestroys()
    needed = ancestry(deferrals.sources)
    # A read waits for the destroys of the blocks that it depends on, in this plan and the next.
    awaited = {b for reader, blocks in context.awaited.items() if reader in needed for b in blocks}
    counted = set(deferrals.nodes)
    while True:
        changes = [c for c in builder.changes.values() if _node(context, c) not in counted]
        in_use = destroyed_in_use(changes, builder.state, users)
        plain = {change.address: change for change in in_use if change.action is Action.DELETE}
        for address in [a for a in plain if not a.deposed and a.instance.config in awaited]:
            found.unavoidable[address] = plain.pop(address)
        found.changes |= plain
        late = {address.instance.config for address in plain if not address.deposed}
        for reader, blocks in context.awaited.items():
            if not late.isdisjoint(blocks):
                deferrals.nodes.setdefault(reader, Deferral(reader, DeferralReason.STILL_IN_USE))
        for change in (*in_use, *_successors(changes, plain)):
            node = _node(context, change)
            if change.action is Action.DELETE or node is None:
                continue
            if node not in needed:
                deferrals.nodes.setdefault(node, Deferral(node, DeferralReason.STILL_IN_USE))
            elif change.action is Action.CREATE_THEN_DELETE:
                found.changes[change.address] = change
            elif change.action.destroys:
                found.unavoidable[change.address] = change
        deferrals.spread(context.selection.nodes)
        defer_triggering(context)
        added = deferrals.nodes.keys() - counted
        if not added:
            break
        counted |= added
        for node in added:
            if isinstance(node, ResourceNode | OrphanNode):
                users = [*users, *builder.stored(node.address)]
    found.changes = {a: c for a, c in found.changes.items() if _node(context, c) not in counted}
    return found


def _node(context: PlanContext, change: Change) -> Node | None:
    return context.graph.resources.get(change.address.instance.config)


def _successors(changes: list[Change], destroys: dict[ObjectAddress, Change]) -> Iterator[Change]:
    """A create that renames a deferred destroy's object must still come after that destroy."""
    if destroys:
        creates = {c.address.instance: c for c in changes if c.action is Action.CREATE}
        for new in likely_renames([*destroys.values(), *creates.values()]).values():
            yield creates[new]
