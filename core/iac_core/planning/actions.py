"""Plans the invocations of actions: those that changes trigger, or the one that `-invoke` names.

This follows the walk, since an action may refer to the resource that triggers it.
"""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from iac_core.addresses.resources import (
    ActionEvent,
    ConfigAddress,
    InstanceAddress,
    ObjectAddress,
    Target,
    Triggering,
)
from iac_core.config.tree import Configuration
from iac_core.diagnostics import DiagnosticError, Diagnostics, did_you_mean, error
from iac_core.evaluation.actions import condition_holds, named_action
from iac_core.evaluation.desired_instance import DesiredInstance
from iac_core.evaluation.graph import TriggerNode, ancestry
from iac_core.evaluation.walk import in_slots
from iac_core.lifecycle.actions import plan_action
from iac_core.planning.context import PlanContext
from iac_core.plans.model import Action, Change
from iac_core.values.model import is_wholly_known, null

_CREATING = (ActionEvent.BEFORE_CREATE, ActionEvent.AFTER_CREATE)
_EVENTS = {
    Action.CREATE: _CREATING,
    Action.DELETE_THEN_CREATE: _CREATING,
    Action.CREATE_THEN_DELETE: _CREATING,
    Action.UPDATE: (ActionEvent.BEFORE_UPDATE, ActionEvent.AFTER_UPDATE),
}


def check_invoked(target: Target, configuration: Configuration, diagnostics: Diagnostics) -> None:
    assert target.resource is not None
    block = ConfigAddress(target.module.path, target.resource)
    if configuration.resource(block) is None:
        declared = (
            str(ConfigAddress(path, name))
            for path, node in configuration.modules.items()
            for name in node.module.resources
            if name.mode is block.resource.mode
        )
        detail = f"The configuration has no {block}.{did_you_mean(str(block), declared)}"
        diagnostics.error("Action to invoke does not exist", detail)


async def plan_invocations(context: PlanContext) -> list[Change]:
    """Returns the invocations, in the order in which each block's are made."""
    target = context.options.invoke
    wanted = _asked_for(context, target) if target else _triggered(context)
    planned: dict[InstanceAddress, Change] = {}

    async def plan(address: InstanceAddress) -> bool:
        desired = context.instances[address]
        try:
            planned[address] = await _plan_instance(desired, must_be_known=bool(target))
        except DiagnosticError as failure:
            context.evaluator.fail(desired.node, failure, address)
        return True

    await in_slots(context.run, list(dict.fromkeys(each.instance for each in wanted)), plan)
    return [
        replace(planned[address.instance], address=address)
        for address in sorted(wanted, key=_order)
        if address.instance in planned
    ]


def _order(address: ObjectAddress) -> tuple[object, ...]:
    if (by := address.trigger) is None:
        return address.order()
    return str(by.resource.config), by.stage, by.resource.order()


async def _plan_instance(desired: DesiredInstance, *, must_be_known: bool) -> Change:
    connection, config = desired.connect(), desired.config()
    if must_be_known and not is_wholly_known(config):
        raise error(
            "Partially applied configuration",
            f"The arguments of {desired.address} depend on something that does not exist yet. "
            "Apply the configuration first, then invoke it.",
            desired.node.range,
        )
    kept = await plan_action(connection, config)
    desired.run.secrets.collect(kept)
    return Change(
        connection.subject,
        connection.provider_address,
        Action.INVOKE,
        null(connection.schema.block.type),
        kept,
        range=desired.node.range,
    )


def _asked_for(context: PlanContext, target: Target) -> list[ObjectAddress]:
    found = [ObjectAddress(address) for address in context.instances if target.contains(address)]
    if not found and (target.key is not None or target.module not in context.evaluator.scope_at):
        detail = f"The configuration has no instance {target}. Check its keys."
        context.run.report(error("Action to invoke does not exist", detail).diagnostics)
    elif not found:
        context.run.warn("Nothing to invoke", f"{target} has no instances.")
    return found


def _triggered(context: PlanContext) -> list[ObjectAddress]:
    found: list[ObjectAddress] = []
    for node in _triggers(context):
        if node in context.deferrals.nodes or node.resource in context.deferrals.nodes:
            continue
        for change in _changes(context, node):
            try:
                found += _fired(context, node, change)
            except DiagnosticError as failure:
                context.evaluator.fail(node, failure, change.address)
    return found


def _triggers(context: PlanContext) -> list[TriggerNode]:
    return [node for node in context.selection.nodes if isinstance(node, TriggerNode)]


def _changes(context: PlanContext, node: TriggerNode) -> Iterator[Change]:
    for scope in context.evaluator.scopes(node.module.path):
        for change in context.builder.planned(node.resource.address, scope.address):
            if change.address.instance in context.instances:
                yield change


def _events(node: TriggerNode, change: Change) -> list[ActionEvent]:
    return [event for event in node.block.events if event in _EVENTS.get(change.action, ())]


def _fired(context: PlanContext, node: TriggerNode, change: Change) -> list[ObjectAddress]:
    resource, actions = context.instances[change.address.instance], []
    for named in node.block.actions:
        actions.append(address := named_action(resource, named))
        if address not in context.instances:
            detail = (
                f"There is no {address}. Check the key against that action's count or for_each."
            )
            raise error("Reference to non-existent action instance", detail, named.range)
    events = _events(node, change)
    if not events or not condition_holds(resource, node.block):
        return []
    return [
        ObjectAddress(action, trigger=Triggering(resource.address, event, node.position, position))
        for event in events
        for position, action in enumerate(actions)
    ]


def defer_triggering(context: PlanContext) -> None:
    """Defers each change whose action is deferred, since no later plan would trigger it again."""
    deferrals = context.deferrals
    for node in _triggers(context):
        waits = node in deferrals.nodes and node.resource not in deferrals.nodes
        if not waits or not any(_events(node, change) for change in _changes(context, node)):
            continue
        deferrals.nodes[node.resource] = deferral = deferrals.nodes[node]
        if node.resource in ancestry(deferrals.sources):
            context.run.report(
                error(
                    "Action cannot wait for a later round",
                    f"A change to {node.resource.label} triggers an action, so both must be in "
                    f"one round. But the trigger waits for {deferral.origin.label}, which is "
                    "not known until that change has been applied. Put the trigger on a "
                    "terraform_data resource that depends on this one.",
                    node.range,
                ).diagnostics
            )


def in_this_round(context: PlanContext, invocations: Iterable[Change]) -> tuple[Change, ...]:
    """Leaves out the invocations whose changes have been deferred."""
    graph, deferred = context.graph, context.deferrals.nodes
    return tuple(
        each
        for each in invocations
        if (by := each.address.trigger) is None
        or graph.resources[by.resource.config] not in deferred
    )
