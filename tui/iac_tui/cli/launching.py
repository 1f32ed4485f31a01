"""Opens the app."""

from typing import Literal

from iac_core.diagnostics import DiagnosticError
from iac_core.plans.model import PlanMode
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.options import settings_of
from iac_tui.cli.plan_options import plan_options
from iac_tui.session.launch import Launch


def launch(
    invocation: Invocation,
    command: Literal["open", "plan", "apply", "destroy", "review", "console"],
    mode: PlanMode = PlanMode.NORMAL,
) -> int:
    try:
        options = plan_options(invocation, mode)
    except DiagnosticError as failure:
        from iac_core.api import NO_SECRETS
        from iac_tui.cli.output.printer import Printer

        Printer(invocation, NO_SECRETS).diagnostics(failure.diagnostics)
        return 1

    from iac_tui.app import run_app

    plan_file = next(iter(invocation.arguments.operands), "")
    return run_app(settings_of(invocation), Launch(command, options, plan_file))
