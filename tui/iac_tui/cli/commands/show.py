"""The commands `show`, `state show` and `review` print states, plans and configurations."""

from collections.abc import Callable

from iac_core.addresses.parsing import parse_instance
from iac_core.addresses.resources import ObjectAddress
from iac_core.diagnostics import DiagnosticError, did_you_mean, error
from iac_core.plans.model import Plan
from iac_core.state.model import State
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.cli.commands.app_or_plain import launch
from iac_tui.cli.flags import Arguments, UsageError
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.settings import StateFlag
from iac_tui.present.markdown.document import Causes, plan_markdown
from iac_tui.present.plan.review import Review


def review(invocation: Invocation) -> int:
    return launch(invocation, "review") if invocation.wants_app else show(invocation)


def check_show_flags(arguments: Arguments) -> None:
    if arguments.on("json") and arguments.on("markdown"):
        raise UsageError("-json and -markdown cannot go together.")
    subjects = (arguments.on("state"), arguments.on("config"), arguments.text("plan"))
    if sum(map(bool, (*subjects, arguments.text("module"), arguments.operands))) > 1:
        raise UsageError("Give only one of -state, -plan, -config, -module and a file.")


def _show(run: CommandRun) -> int:
    arguments, root = run.arguments, run.root
    check_show_flags(arguments)
    if arguments.on("config") or arguments.text("module"):
        return _show_configuration(run)
    name = run.invocation.plan_file
    path = root.settings.folder / name
    found = (
        run.fetch(root.documents.open_plan_or_state(path)) if name else run.fetch(root.state.read())
    )
    if isinstance(found, Plan):
        _show_plan(run, found)
    elif arguments.on("markdown"):
        raise UsageError("-markdown is for a saved plan, and this is a state.")
    elif not run.invocation.write_document(lambda: run.fetch(root.documents.state_json(found))):
        run.printer.state(found, run.wait(root.state.values(found, trusted=not name)))
    return 0


show = with_engine(_show, state_flag=StateFlag.OWN)


def _show_configuration(run: CommandRun) -> int:
    if not run.arguments.on("json"):
        raise UsageError("-config and -module print only JSON, and need -json to say so.")
    documents, module = run.root.documents, run.arguments.text("module")
    document = documents.module_json(module) if module else documents.configuration_json()
    run.streams.write(run.fetch(document) + b"\n")
    return 0


def _show_plan(run: CommandRun, plan: Plan) -> None:
    if run.invocation.write_document(lambda: run.wait(run.root.documents.plan_json(plan))):
        return
    if run.arguments.on("markdown"):
        run.printer.hide_progress()
        causes = causes_if_known(lambda: {"": run.wait(run.root.causes(plan))})
        run.streams.write(plan_markdown(Review(plan, run.mask), causes))
    else:
        run.printer.plan(plan)


def causes_if_known(find: Callable[[], Causes]) -> Causes:
    """Finding them takes the providers and the state, and the rest of a comment needs neither."""
    try:
        return find()
    except DiagnosticError as failure:
        return next(each.summary for each in failure.diagnostics if each.is_error)


def _show_object(run: CommandRun) -> int:
    address = ObjectAddress(parse_instance(run.arguments.operands[0]))
    state = run.fetch(run.root.state.read())
    if address not in state.objects:
        remedy = did_you_mean(str(address), map(str, state.objects))
        raise error("No such object", f"The state has no {address}.{remedy}")
    alone = State(objects={address: state.objects[address]}, lineage=state.lineage)
    if run.invocation.write_document(lambda: run.fetch(run.root.documents.state_json(alone))):
        return 0
    # All of the state is read, since a secret of one object may recur in another.
    run.printer.objects(state, run.wait(run.root.state.values(state)), [address])
    return 0


show_object = with_engine(_show_object, state_flag=StateFlag.ANY_BACKEND)
