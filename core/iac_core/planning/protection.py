"""Applies `prevent_destroy` and `destroy = false`, the two ways to keep an object."""

from iac_core.config.blocks import Resource
from iac_core.diagnostics import error
from iac_core.evaluation.evaluator import Evaluator
from iac_core.evaluation.graph import Node, ResourceNode
from iac_core.evaluation.prevent_destroy import prevents_destroy
from iac_core.hcl.nodes import Expression
from iac_core.plans.model import Action, Change, Reason
from iac_core.state.model import StoredObject


def guard(evaluator: Evaluator, node: Node, change: Change) -> None:
    """Raises if `prevent_destroy` forbids the change, or if that cannot be told."""
    if not isinstance(node, ResourceNode) or (setting := node.block.prevent_destroy) is False:
        return
    scope = evaluator.scope_at.get(change.address.instance.module)
    prevents = setting is True or (prevents_destroy(setting, scope) if scope else None)
    if prevents is False or not change.action.destroys:
        return
    verb = "replace" if change.action.replaces else "destroy"
    if prevents is None:
        assert isinstance(setting, Expression)
        reason = "is null or not known yet" if scope else "has no value, as its module is gone"
        raise error(
            "Invalid value for prevent_destroy",
            f"This plan would {verb} {change.address}, whose `prevent_destroy` {reason}. Set it to "
            "false, or leave the resource out with -exclude.",
            setting.range,
        )
    raise error(
        "Instance cannot be destroyed",
        f"This plan would {verb} {change.address}, which has `prevent_destroy`. Remove that "
        "setting, or leave the resource out with -exclude.",
        node.range,
    )


def reason_to_forget(node: Node, stored: StoredObject) -> Reason | None:
    """Says why an object is forgotten and not destroyed, if it is."""
    if isinstance(node, ResourceNode) and not node.block.destroy:
        return Reason.KEPT_BY_CONFIG
    return Reason.KEPT_BY_STATE if stored.skip_destroy else None


def replacement(block: Resource, *, creates_first: bool) -> Action:
    """Chooses how an object of the block is replaced."""
    if not block.destroy:
        return Action.FORGET_THEN_CREATE
    return Action.CREATE_THEN_DELETE if creates_first else Action.DELETE_THEN_CREATE
