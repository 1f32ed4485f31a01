"""The command `why -all` plans, and follows a change through the roots."""

from iac_core.addresses.parsing import parse_attribute
from iac_core.api import RootsPlanRequest
from iac_core.diagnostics import error
from iac_core.plans.roots import RootEnding
from iac_tui.cli.commands.all_roots.planning import first_request, make_plan
from iac_tui.cli.commands.why import print_why
from iac_tui.cli.roots_choice import split_address
from iac_tui.cli.roots_run import RootsRun, with_roots
from iac_tui.present.text.lines import Role
from iac_tui.session.choices import Choices


@with_roots
def why(run: RootsRun) -> int:
    run.printer.hide_progress()
    asked, repository = first_request(run).roots, run.choice.repository
    name, address = split_address(run.arguments.operands[0], repository)
    target, path = parse_attribute(address)
    if name not in asked:
        raise error("Root is not selected", f'The flags leave out "{name}".')
    related = repository.related(name)
    requests = {
        other: Choices(request.options).whole(repository.roots[other].folder)
        for other, request in asked.items()
        if other in related
    }
    plan = make_plan(run, RootsPlanRequest(requests))
    root = plan.roots[name]
    if root.ending is RootEnding.LATER:
        run.printer.say(f"All of {name} waits for a later round, after {root.blocked_by}.")
        return 0
    failed = [other for other, each in plan.roots.items() if each.ending is RootEnding.FAILED]
    for other in failed:
        run.printer_of(other).diagnostics(plan.diagnostics(other))
    if name not in plan.plans:
        return 1
    print_why(run, plan.plans[name], target, lambda at: run.roots.explain(plan, name, at, path))
    if left := [other for other in plan.roots if other not in plan.plans]:
        said = f"\nIt may lead to more in the roots that have no plan yet: {', '.join(left)}."
        run.printer.say(said, Role.WARNING)
    return int(plan.errored)
