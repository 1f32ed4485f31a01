"""Applies `replace_triggered_by`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from iac_core.addresses.resources import InstanceAddress, Mode, ObjectAddress
from iac_core.config.blocks import Trigger
from iac_core.diagnostics import DiagnosticError, error
from iac_core.evaluation.desired_instance import DesiredInstance
from iac_core.evaluation.graph import ResourceNode
from iac_core.evaluation.scope import instance_scope
from iac_core.evaluation.trigger_paths import check_path
from iac_core.lifecycle.lost_replacements import lost_replacement
from iac_core.planning.context import PlanContext
from iac_core.planning.plan_builder import PlanBuilder, WatchedChanges
from iac_core.plans.model import Action, Change
from iac_core.values.model import UNKNOWN, same
from iac_core.values.paths import Path, at_path
from iac_core.values.rebuild import without_marks


def triggering_changes(
    builder: PlanBuilder, desired: DesiredInstance
) -> tuple[InstanceAddress, ...]:
    """Returns the first change in the instance's module that triggers its replacement, if any."""
    for trigger, instance, changes in _watched(builder, desired):
        if not changes.is_planned:
            detail = f"{instance} is not in this plan, so it cannot trigger a replacement."
            raise error("Invalid replace_triggered_by", detail, trigger.range)
        if change := changes.altered:
            if trigger.path:
                check_path(trigger, desired.block_scope.scope.walk.graph.resources[instance.config])
            if _fires(change, trigger.path):
                return (change.address.instance,)
    return ()


def recreated_trigger(
    builder: PlanBuilder, desired: DesiredInstance, dependencies: Sequence[str]
) -> InstanceAddress | None:
    """Returns a trigger that is among the instance's `dependencies`, and is created again."""
    for _, instance, changes in _watched(builder, desired):
        if changes.recreated and str(instance.config) in dependencies:
            return changes.recreated
    return None


def warn_of_lost_triggers(context: PlanContext) -> None:
    """Warns once for each block that is not replaced, though its trigger is a new object."""
    for node, pairs in context.recreated.items():
        pairs.sort(key=lambda pair: pair[0].order())
        cause = (
            f"{pairs[0][1]} is gone and is created again. Creating a trigger does not fire "
            f"replace_triggered_by, so {node.label} is not replaced."
        )
        context.run.report([lost_replacement((pair[0] for pair in pairs), cause, node.range)])
    if not context.selection.is_partial:
        return
    for node in context.graph.resources.values():
        causes = {} if node in context.deferrals.nodes else dict(triggered_objects(context, node))
        if not causes:
            continue
        cause = (
            f"This plan changes {next(iter(causes.values()))}, but leaves out {node.label}, which "
            "that change is to replace."
        )
        context.run.report([lost_replacement(causes, cause, node.range)])


def triggered_objects(
    context: PlanContext, node: ResourceNode
) -> Iterator[tuple[InstanceAddress, InstanceAddress]]:
    """Finds the block's objects that the plan leaves alone though it changes their trigger."""
    builder, evaluator = context.builder, context.evaluator
    for address in builder.stored(node.address) if node.block.replace_triggered_by else ():
        instance = address.instance
        scope = evaluator.scope_at.get(instance.module)
        is_replaced_later = address.deposed or builder.state.objects[address].tainted
        if scope and address not in builder.changes and not is_replaced_later:
            desired = evaluator.desired(
                node, instance_scope(scope, instance.key, UNKNOWN), instance.key
            )
            # A key that cannot be worked out is an error of the plan that takes the block in.
            with suppress(DiagnosticError):
                watched = ((found.altered, t.path) for t, _, found in _watched(builder, desired))
                if fired := next((c for c, path in watched if c and _fires(c, path)), None):
                    yield instance, fired.address.instance


def _watched(
    builder: PlanBuilder, desired: DesiredInstance
) -> Iterator[tuple[Trigger, InstanceAddress, WatchedChanges]]:
    """Yields each trigger of the instance, with what it names and the changes planned there."""
    module = desired.address.module
    for trigger, key in desired.triggers():
        if trigger.resource.mode is Mode.EPHEMERAL:
            # It is only ever opened, which is no change.
            continue
        instance = InstanceAddress(module, trigger.resource, key)
        if key is None and not trigger.path:
            block = instance.config, module
            if block not in builder.watched_blocks:
                builder.watched_blocks[block] = _summed_up(builder, builder.planned(*block))
            yield trigger, instance, builder.watched_blocks[block]
        else:
            change = builder.changes.get(ObjectAddress(instance))
            yield trigger, instance, _summed_up(builder, [change] if change else [])


def _summed_up(builder: PlanBuilder, changes: Sequence[Change]) -> WatchedChanges:
    altered = (c for c in changes if c.action is Action.UPDATE or c.action.replaces)
    created = [change.address for change in changes if change.action is Action.CREATE]
    # A new instance beside old ones is the block growing, unless the refresh missed it.
    recreated = (a.instance for a in created if len(created) == len(changes) or a in builder.drift)
    return WatchedChanges(bool(changes), next(altered, None), next(recreated, None))


def _fires(change: Change, path: Path) -> bool:
    """Tells whether an update or a replacement alters the part that a trigger names."""
    if not path:
        return True
    before, after = (
        at_path(without_marks(change.before), path),
        at_path(without_marks(change.after), path),
    )
    return before is not after if before is None or after is None else not same(before, after)
