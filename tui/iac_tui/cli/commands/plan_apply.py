"""The commands that plan and apply."""

from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import replace

from iac_core.addresses.parsing import parse_instance
from iac_core.api import (
    MissingVariables,
    NoConfiguration,
    PlanRequest,
    generated_text,
    write_generated,
)
from iac_core.diagnostics import error
from iac_core.plans.model import Action, Plan, PlanMode
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.cli.flags import UsageError
from iac_tui.cli.plan_options import plan_options
from iac_tui.present.text.lines import Role

_T = TypeVar("_T")


@with_engine
def destroy(session: CommandRun) -> int:
    return _plan_and_apply(session, PlanMode.DESTROY)


@with_engine
def plan(session: CommandRun) -> int:
    session.stream_if_asked()
    arguments, folder = session.arguments, session.root.settings.folder
    request = PlanRequest(plan_options(session.invocation), arguments.text("generate-config-out"))
    made = planned(session, request)
    write_generated(folder, made)
    if out := arguments.text("out"):
        session.wait(session.root.documents.save_plan(made, folder / out))
    session.printer.plan(made)
    if generated_text(made):
        name = made.generate_config_out
        session.printer.say(f"\nWrote the configuration for the imports to {name}.")
    if made.errored:
        return 1
    if out and not made.is_empty:
        session.printer.say(f"\nSaved to {out}. `iac-tui apply` with that file does exactly this.")
    has_work = not made.is_empty or any(c.action is Action.READ for c in made.changes)
    return 2 if arguments.on("detailed-exitcode") and has_work else 0


@with_engine
def apply(session: CommandRun) -> int:
    if not session.arguments.operands:
        return _plan_and_apply(session, PlanMode.NORMAL)
    session.stream_if_asked()
    root = session.root
    saved = session.wait(
        root.documents.open_plan(root.settings.folder / session.arguments.operands[0])
    )
    if session.arguments.on("destroy") and saved.options.mode is not PlanMode.DESTROY:
        raise UsageError("-destroy was given, but this is not a destroy plan.")
    if session.arguments.on("json"):
        session.printer.plan(replace(saved, diagnostics=()))
    return _applied(session, saved)


def _plan_and_apply(session: CommandRun, mode: PlanMode) -> int:
    approved = session.arguments.on("auto-approve")
    if session.arguments.on("json") and not approved:
        raise UsageError("-json cannot ask for approval. Add -auto-approve, or give a saved plan.")
    session.stream_if_asked()
    made = planned(session, PlanRequest(plan_options(session.invocation, mode), keep_lock=True))
    session.printer.plan(made)
    if made.errored:
        return 1
    if not approved and not made.is_empty:
        _ask_for_approval(session, made)
    return _applied(session, made)


def _ask_for_approval(session: CommandRun, made: Plan) -> None:
    if not session.invocation.may_ask:
        detail = "With -input=false there is no asking. Add -auto-approve, or give a saved plan."
        raise error("The plan was not approved", detail)
    verb = "Destroy all this" if made.options.mode is PlanMode.DESTROY else "Apply this plan"
    where = "" if made.workspace == "default" else f' in the workspace "{made.workspace}"'
    if not session.terminal.confirm(f"{verb}{where}?"):
        raise error("The plan was not approved", "Nothing was changed.")


@with_engine
def refresh(session: CommandRun) -> int:
    session.stream_if_asked()
    # As in OpenTofu, this is the start of a normal plan, not a refresh-only one.
    options = plan_options(session.invocation)
    try:
        made = planned(session, PlanRequest(options, keep_lock=True))
    except NoConfiguration:
        # Nothing of the plan is applied, and only this kind needs no files.
        options = replace(options, mode=PlanMode.DESTROY)
        made = planned(session, PlanRequest(options, keep_lock=True))
    session.printer.diagnostics(made.diagnostics)
    if made.errored:
        return 1
    result = session.wait(session.root.store_refresh(made))
    session.printer.result(replace(made, changes=(), outputs=()), result)
    return 0


@with_engine
def import_(session: CommandRun) -> int:
    address, id = parse_instance(session.arguments.operands[0]), session.arguments.operands[1]
    said = _answering(session, lambda: session.wait(session.root.import_object(address, id)))
    session.printer.diagnostics(said)
    session.printer.say(f"\nImported {address}. Plan to see how it differs.", Role.SUCCESS)
    return 0


def planned(session: CommandRun, request: PlanRequest) -> Plan:
    return _answering(session, lambda: session.wait(session.root.plan(request)))


def _applied(session: CommandRun, approved: Plan) -> int:
    if session.interrupted:
        raise KeyboardInterrupt
    result = _answering(session, lambda: session.wait(session.root.apply(approved)))
    session.printer.result(approved, result)
    return int(result.failed)


def _answering(session: CommandRun, work: Callable[[], _T]) -> _T:
    """Asks for the variables that the work lacks, where there is someone to ask."""
    while True:
        try:
            return work()
        except MissingVariables as missing:
            answers = dict(session.root.settings.answers)
            for variable in missing.variables:
                if not session.invocation.may_ask or variable.name in answers:
                    raise
                if variable.description:
                    session.printer.say(variable.description, Role.MUTED)
                secret = variable.sensitive or variable.ephemeral
                answer = session.terminal.ask(f"var.{variable.name}: ", secret=secret)
                if answer is None:
                    raise
                answers[variable.name] = answer
            session.root = session.root.with_variables(answers=answers)
