"""`show`, `state show` and `review`."""

from iac_core.addresses.parsing import parse_instance
from iac_core.addresses.resources import ObjectAddress
from iac_core.diagnostics import did_you_mean, error
from iac_core.plans.model import Plan
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.cli.flags import UsageError
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.launching import launch


def review(invocation: Invocation) -> int:
    return launch(invocation, "review") if invocation.wants_app else show(invocation)


def _show(session: CommandRun) -> int:
    arguments, root = session.arguments, session.root
    if arguments.on("json") and arguments.on("markdown"):
        raise UsageError("-json and -markdown cannot go together.")
    subjects = (arguments.on("state"), arguments.on("config"), arguments.text("plan"))
    if sum(map(bool, (*subjects, arguments.operands))) > 1:
        raise UsageError("Give only one of -state, -plan, -config and a file.")
    if arguments.on("config"):
        return _show_configuration(session)
    name = next(iter(arguments.operands), arguments.text("plan"))
    path = root.settings.folder / name
    found = (
        session.fetch(root.documents.open_plan_or_state(path))
        if name
        else session.fetch(root.state.read())
    )
    if isinstance(found, Plan):
        _show_plan(session, found)
    elif arguments.on("markdown"):
        raise UsageError("-markdown is for a saved plan, and this is a state.")
    elif arguments.on("json"):
        session.terminal.write(session.fetch(root.documents.state_json(found)) + b"\n")
    else:
        session.printer.state(found, session.wait(root.state.values(found, trusted=not name)))
    return 0


show = with_engine(_show, state_is_path=False)


def _show_configuration(session: CommandRun) -> int:
    if not session.arguments.on("json"):
        raise UsageError("-config prints only JSON, and needs -json to say so.")
    session.terminal.write(session.fetch(session.root.documents.configuration_json()) + b"\n")
    return 0


def _show_plan(session: CommandRun, plan: Plan) -> None:
    if session.arguments.on("json"):
        session.terminal.write(session.wait(session.root.documents.plan_json(plan)) + b"\n")
    elif session.arguments.on("markdown"):
        from iac_tui.present.plan.markdown import plan_markdown
        from iac_tui.present.plan.review import Review

        session.terminal.write(plan_markdown(Review(plan, session.mask)))
    else:
        session.printer.plan(plan)


@with_engine
def show_object(session: CommandRun) -> int:
    address = ObjectAddress(parse_instance(session.arguments.operands[0]))
    state = session.fetch(session.root.state.read())
    if address not in state.objects:
        remedy = did_you_mean(str(address), map(str, state.objects))
        raise error("No such object", f"The state has no {address}.{remedy}")
    # All of the state is read, since a secret of one object may recur in another.
    session.printer.objects(state, session.wait(session.root.state.values(state)), [address])
    return 0
