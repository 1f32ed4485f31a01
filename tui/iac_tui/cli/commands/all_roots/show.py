"""The `show` command prints a saved plan of several roots here."""

from iac_tui.cli.commands.all_roots.app_or_plain import launch
from iac_tui.cli.commands.all_roots.planning import open_plan, print_plan
from iac_tui.cli.commands.show import causes_if_known, check_show_flags
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.roots_run import RootsRun, with_roots
from iac_tui.present.markdown.document import roots_markdown


def review(invocation: Invocation) -> int:
    return launch(invocation, "review") if invocation.wants_app else show(invocation)


@with_roots
def show(run: RootsRun) -> int:
    check_show_flags(run.arguments)
    run.printer.hide_progress()
    plan = open_plan(run, run.invocation.plan_file)
    if run.invocation.write_document(lambda: run.wait(run.roots.plan_json(plan))):
        return 0
    if run.arguments.on("markdown"):
        causes = causes_if_known(lambda: run.wait(run.roots.causes(plan)))
        run.streams.write(roots_markdown(plan, run.mask, causes))
    else:
        print_plan(run, plan)
    return 0
