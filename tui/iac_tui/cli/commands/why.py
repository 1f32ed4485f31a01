"""The `why` command plans, and says why something changes."""

from collections.abc import Callable

from msgspec.structs import replace

from iac_core.addresses.parsing import parse_attribute
from iac_core.addresses.resources import Target, path_prefix
from iac_core.api import Explanation, Run, Subject
from iac_core.diagnostics import DiagnosticError, did_you_mean, error
from iac_core.plans.model import Change, Deferred, Plan
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.cli.commands.plan_apply import make_plan
from iac_tui.cli.plan_options import plan_options
from iac_tui.present.plan.items import item_title
from iac_tui.present.plan.review import Review
from iac_tui.present.plan.why import Explainable, subject_of, why_lines
from iac_tui.session.choices import Choices


@with_engine
def why(run: CommandRun) -> int:
    root, (target, path) = run.root, parse_attribute(run.arguments.operands[0])
    run.printer.hide_progress()
    # As the app plans: it defers, and an import with no block gets one, in memory.
    defers = not run.arguments.is_off("allow-deferral")
    choices = Choices(replace(plan_options(run.invocation), allow_deferral=defers))
    plan = make_plan(run, choices.whole(root.settings.folder))
    if plan.errored:
        raise DiagnosticError(*plan.diagnostics)

    print_why(run, plan, target, lambda subject: root.explain(plan, subject, path))
    return 0


def print_why(
    run: CommandRun, plan: Plan, target: Target, explain: Callable[[Subject], Run[Explanation]]
) -> None:
    """Explains each change that the address names."""
    name = str(target)
    block = f"{path_prefix(target.module.path)}{target.resource or ''}".removesuffix(".")

    def is_meant(item: Explainable) -> bool:
        if isinstance(item, Change):
            instance = item.address.instance
            return target.contains(instance) or str(instance.config) == name
        if isinstance(item, Deferred):
            return f"{item.address}.".startswith(f"{block}.")
        return subject_of(item) == name.partition("[")[0]

    everything: list[Explainable] = [*plan.work, *plan.outputs, *plan.deferred]
    if not any(map(is_meant, everything)):
        remedy = did_you_mean(name, (str(subject_of(item)) for item in everything))
        remedy = remedy or " Name a resource, a module, an attribute, or output.NAME."
        raise error("Not in the plan", f"The plan has nothing at {target}.{remedy}")
    review = Review(plan, run.mask)
    changing: list[Explainable] = [*review.changes, *review.outputs, *review.later]
    items = list(filter(is_meant, changing))
    for item in items:
        explanation = run.wait(explain(subject_of(item)))
        lines = (each.line for each in why_lines(explanation, run.mask))
        gap = [()] * (item is not items[0])
        run.printer.lines([*gap, item_title(review, item), *lines])
    if not items:
        run.printer.say(f"{target} does not change.")
