"""Refuses what a policy forbids. Every operation that carries out a plan passes through here."""

from iac_core import operations
from iac_core.diagnostics import DiagnosticError
from iac_core.operations.context import OperationContext
from iac_core.operations.review import root_rules
from iac_core.plans.model import Plan
from iac_core.plans.policy import BLOCKED, failures


async def require_permission(context: OperationContext, plan: Plan) -> None:
    """Asks the policies again: they may have changed, and a plan's verdicts may be anyone's."""
    found = failures(plan.verdicts)
    if not found and (rules := root_rules(context)).policies:
        found = failures(await operations.policy.verdicts(context, plan, rules))
    if found:
        raise DiagnosticError(*found, BLOCKED)
