"""Evaluates the `action_trigger` blocks of a resource for one of its instances."""

from iac_core.addresses.resources import InstanceAddress
from iac_core.config.blocks import ActionReference, ActionTrigger
from iac_core.diagnostics import error
from iac_core.evaluation.desired_instance import DesiredInstance, instance_key
from iac_core.evaluation.unknowns import NotKnown, UnknownArgument
from iac_core.hcl.analysis import free_traversals
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.nodes import Expression
from iac_core.values.convert import convert
from iac_core.values.errors import ConversionError
from iac_core.values.marks import unmark
from iac_core.values.model import EPHEMERAL, Unknown, flags_of
from iac_core.values.types import BOOL


def _for_each(resource: DesiredInstance) -> Expression | None:
    repetition = resource.node.block.repetition
    return repetition.expression if repetition else None


def named_action(resource: DesiredInstance, named: ActionReference) -> InstanceAddress:
    """Returns the instance of the action that one instance of a resource names."""
    key = None
    if named.key is not None:
        key = instance_key("actions", named.key, resource.block_scope, _for_each(resource))
    return InstanceAddress(resource.address.module, named.action, key)


def condition_holds(resource: DesiredInstance, trigger: ActionTrigger) -> bool:
    """Evaluates a trigger's condition, which must be known while planning."""
    condition = trigger.condition
    if condition is None:
        return True
    summary = "Invalid action condition"
    if any(event.is_before for event in trigger.events):
        for used in free_traversals(condition):
            if used.root in ("count", "each"):
                detail = f'A trigger with a "before" event cannot use "{used.root}" here.'
                raise error(summary, detail, used.range)
    marked = evaluate(condition, resource.block_scope)
    if flags_of(marked) & EPHEMERAL:
        detail = "It cannot be ephemeral, since the plan records which actions are invoked."
        raise error(summary, detail, condition.range)
    try:
        value = convert(unmark(marked)[0], BOOL)
    except ConversionError:
        value = None
    if isinstance(value, Unknown):
        unknown = UnknownArgument(
            "condition", [condition], resource.block_scope, _for_each(resource)
        )
        detail = "The condition of an action_trigger must be known while planning."
        raise NotKnown(unknown, "Condition must be known", detail, condition.range)
    if not isinstance(value, bool):
        raise error(summary, "It must be true or false.", condition.range)
    return value
