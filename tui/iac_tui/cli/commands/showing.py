"""`show`, `state show` and `review`."""

from iac_core.addresses.parsing import parse_instance
from iac_core.addresses.resources import ObjectAddress
from iac_core.diagnostics import did_you_mean, error
from iac_core.engine.inspecting import plan_as_json, state_as_json
from iac_core.engine.plan_files import open_plan_or_state
from iac_core.plans.model import Plan
from iac_core.state.model import State
from iac_tui.cli.flags import UsageError
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.launching import launch
from iac_tui.cli.session import Session, with_session


def review(invocation: Invocation) -> int:
    return launch(invocation, "review") if invocation.wants_app else show(invocation)


def _show(session: Session) -> int:
    arguments, project = session.arguments, session.project
    if arguments.on("json") and arguments.on("markdown"):
        raise UsageError("-json and -markdown cannot go together.")
    name = next(iter(arguments.operands), arguments.text("plan"))
    path = project.settings.folder / name
    found = session.do(lambda job: open_plan_or_state(job, path) if name else job.state())
    if isinstance(found, Plan):
        _show_plan(session, found)
    elif arguments.on("markdown"):
        raise UsageError("-markdown is for a saved plan, and this is a state.")
    elif arguments.on("json"):
        session.terminal.write(session.perform(lambda job: state_as_json(job, found)) + b"\n")
    else:
        _show_state(session, found)
    return 0


show = with_session(_show, state_is_path=False)


def _show_plan(session: Session, plan: Plan) -> None:
    if session.arguments.on("json"):
        work = session.project.perform(lambda job: plan_as_json(job, plan), plan=plan)
        session.terminal.write(session.run(work) + b"\n")
    elif session.arguments.on("markdown"):
        from iac_tui.present.markdown import plan_markdown
        from iac_tui.present.review import Review

        session.terminal.write(plan_markdown(Review(plan, session.project.secrets)))
    else:
        session.printer.plan(plan)


def _show_state(session: Session, state: State) -> None:
    from iac_tui.present.console import outputs_text

    if not state.objects and not state.outputs:
        session.printer.say("The state is empty.")
        return
    _show_objects(session, state, sorted(state.objects, key=ObjectAddress.order))
    if state.outputs:
        session.terminal.write(
            f"Outputs:\n\n{outputs_text(state.outputs, session.project.secrets)}\n"
        )


def _show_objects(session: Session, state: State, addresses: list[ObjectAddress]) -> None:
    """All of the state is read, since a secret of one object may recur in another."""
    from iac_tui.present.lines import Role, Span
    from iac_tui.present.objects import object_lines
    from iac_tui.present.view import View

    values, secrets = session.run(session.project.state_values(state)), session.project.secrets
    for at in addresses:
        lines = object_lines(at, state.objects[at], values[at], secrets, View(whole=True))
        heading = (Span(f"# {secrets.mask(str(at))}:", Role.HEADING),)
        session.printer.lines([heading, *(each.line for each in lines), ()])


@with_session
def show_object(session: Session) -> int:
    address = ObjectAddress(parse_instance(session.arguments.operands[0]))
    state = session.do(lambda job: job.state())
    if address not in state.objects:
        remedy = did_you_mean(str(address), map(str, state.objects))
        raise error("No such object", f"The state has no {address}.{remedy}")
    _show_objects(session, state, [address])
    return 0
