"""The commands that open the app on a terminal, whose first frame must not wait for the engine."""

from iac_core.plans.model import PlanMode
from iac_tui.cli.flags import UsageError
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.launching import launch

_PLANNING_FLAGS = (
    *("refresh-only", "refresh", "replace"),
    *("target", "exclude", "target-file", "exclude-file"),
)


def open_app(invocation: Invocation) -> int:
    return launch(invocation, "open") if invocation.wants_app else plan(invocation)


def plan(invocation: Invocation) -> int:
    if invocation.wants_app:
        return launch(invocation, "plan")

    from iac_tui.cli.commands import plan_apply

    return plan_apply.plan(invocation)


def apply(invocation: Invocation) -> int:
    arguments = invocation.arguments
    if arguments.operands and (flag := next(filter(arguments.all, _PLANNING_FLAGS), None)):
        raise UsageError(f"-{flag} is for planning, and a saved plan is applied as it is.")
    if invocation.wants_app:
        return launch(invocation, "apply")

    from iac_tui.cli.commands import plan_apply

    return plan_apply.apply(invocation)


def destroy(invocation: Invocation) -> int:
    if invocation.wants_app:
        return launch(invocation, "destroy", PlanMode.DESTROY)

    from iac_tui.cli.commands import plan_apply

    return plan_apply.destroy(invocation)
