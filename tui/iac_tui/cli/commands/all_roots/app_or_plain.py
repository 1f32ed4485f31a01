"""With several roots, these commands choose between the app and plain output.

`roots_choice.py` gives either side the repository, its settings and each root's request.
"""

from iac_tui.cli.invocation import Invocation


def plan(invocation: Invocation) -> int:
    from iac_tui.cli.commands.all_roots import plan_apply

    return plan_apply.plan_(invocation)


def open_app(invocation: Invocation) -> int:
    return plan(invocation)


def apply(invocation: Invocation) -> int:
    from iac_tui.cli.commands.all_roots import plan_apply

    return plan_apply.apply(invocation)


def destroy(invocation: Invocation) -> int:
    from iac_tui.cli.commands.all_roots import plan_apply

    return plan_apply.destroy(invocation)
