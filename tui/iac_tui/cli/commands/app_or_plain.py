"""These commands open the app on a terminal, and print plain output elsewhere.

Each side is loaded only when it is chosen, so that the app's first frame does not wait for the
engine, and plain output does not wait for Textual.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from iac_core.api import NO_SECRETS
from iac_core.diagnostics import DiagnosticError
from iac_core.plans.model import PlanMode, PlanOptions
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.output.printer import Printer
from iac_tui.cli.plan_options import check_saved_options, plan_options
from iac_tui.cli.settings import settings_of

if TYPE_CHECKING:
    from iac_tui.session.launch import AppCommand, Launch


def launch(invocation: Invocation, command: AppCommand, mode: PlanMode = PlanMode.NORMAL) -> int:
    """Opens the app for a command, and returns its exit code."""
    return start_app(invocation, lambda: launch_of(invocation, command, mode))


def launch_of(invocation: Invocation, command: AppCommand, mode: PlanMode) -> Launch:
    from iac_tui.session.launch import Launch

    options = plan_options(invocation, mode)
    if invocation.arguments.operands:
        # The app opens the plan later. -destroy is let through, as the app shows what it does.
        is_destroy = options.mode is PlanMode.DESTROY
        check_saved_options(options, PlanOptions(options.mode) if is_destroy else PlanOptions())
    return Launch(command, options, next(iter(invocation.arguments.operands), ""))


def start_app(invocation: Invocation, read_flags: Callable[[], Launch]) -> int:
    """A mistake in the flags is printed, and the app does not open."""
    try:
        wanted = read_flags()
    except DiagnosticError as failure:
        Printer(invocation, NO_SECRETS).diagnostics(failure.diagnostics)
        return 1

    from iac_tui.app import run_app

    return run_app(settings_of(invocation), wanted)


def open_app(invocation: Invocation) -> int:
    return launch(invocation, "open") if invocation.wants_app else plan(invocation)


def plan(invocation: Invocation) -> int:
    if invocation.wants_app:
        return launch(invocation, "plan")

    from iac_tui.cli.commands import plan_apply

    return plan_apply.plan_(invocation)


def apply(invocation: Invocation) -> int:
    if invocation.wants_app:
        return launch(invocation, "apply")

    from iac_tui.cli.commands import plan_apply

    return plan_apply.apply(invocation)


def destroy(invocation: Invocation) -> int:
    if invocation.wants_app:
        return launch(invocation, "destroy", PlanMode.DESTROY)

    from iac_tui.cli.commands import plan_apply

    return plan_apply.destroy(invocation)
