"""With several roots, these commands choose between the app and plain output.

`roots_choice.py` gives either side the repository, its settings and each root's request.
"""

from msgspec.structs import replace

from iac_core.plans.model import PlanMode, PlanOptions
from iac_tui.cli.commands import app_or_plain
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.roots_choice import (
    check_not_choosing,
    choose_roots,
    has_addresses,
    roots_request,
    selection_of,
)
from iac_tui.session.launch import AppCommand, Launch


def launch(invocation: Invocation, command: AppCommand, mode: PlanMode = PlanMode.NORMAL) -> int:
    """Opens the app on several roots, and returns its exit code."""
    return app_or_plain.start_app(invocation, lambda: _launch_of(invocation, command, mode))


def _launch_of(invocation: Invocation, command: AppCommand, mode: PlanMode) -> Launch:
    selection = selection_of(invocation)
    if invocation.arguments.operands:
        check_not_choosing(invocation)
    if not has_addresses(invocation):
        return replace(app_or_plain.launch_of(invocation, command, mode), roots=selection)
    # Only the repository can tell where an address's root ends, so it is loaded ahead of the app.
    choice = choose_roots(invocation)
    own = {n: each.options for n, each in roots_request(invocation, choice, mode).roots.items()}
    first = next(iter(own.values()), PlanOptions(mode, allow_deferral=True))
    common = replace(first, targets=(), excludes=(), replace=(), invoke=None)
    return Launch(command, common, roots=replace(selection, options=own))


def open_app(invocation: Invocation) -> int:
    return launch(invocation, "open") if invocation.wants_app else plan(invocation)


def plan(invocation: Invocation) -> int:
    if invocation.wants_app:
        return launch(invocation, "plan")

    from iac_tui.cli.commands.all_roots import plan_apply

    return plan_apply.plan_(invocation)


def apply(invocation: Invocation) -> int:
    if invocation.wants_app:
        return launch(invocation, "apply")

    from iac_tui.cli.commands.all_roots import plan_apply

    return plan_apply.apply(invocation)


def destroy(invocation: Invocation) -> int:
    if invocation.wants_app:
        return launch(invocation, "destroy", PlanMode.DESTROY)

    from iac_tui.cli.commands.all_roots import plan_apply

    return plan_apply.destroy(invocation)
