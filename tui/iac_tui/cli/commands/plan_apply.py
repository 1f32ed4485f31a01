"""The commands `plan`, `apply`, `destroy`, `refresh` and `import` run here with plain output."""

from collections.abc import Callable, Iterable, Sequence
from shlex import quote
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
from iac_core.plans.results import ApplyResult, Outcome
from iac_core.plans.rounds import next_round, replacements_left
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.cli.flags import UsageError
from iac_tui.cli.output.choosing import json_printer
from iac_tui.cli.plan_options import check_saved_options, plan_options
from iac_tui.present.plan.destination import destination_of, protected_names
from iac_tui.present.plan.rounds import left_lines, round_name
from iac_tui.present.text.lines import Role, counted, safe

_T = TypeVar("_T")


@with_engine
def destroy(run: CommandRun) -> int:
    return _plan_and_apply(run, PlanMode.DESTROY)


@with_engine
def plan_(run: CommandRun) -> int:
    run.use_json_stream_if_asked()
    arguments, folder = run.arguments, run.root.settings.folder
    request = PlanRequest(plan_options(run.invocation), arguments.text("generate-config-out"))
    plan = make_plan(run, request)
    write_generated(folder, plan)
    if out := arguments.text("out"):
        run.wait(run.root.documents.save_plan(plan, folder / out))
    closing = run.root.close()
    run.printer.plan(plan)
    run.wait(closing)
    if generated_text(plan):
        name = plan.generate_config_out
        run.printer.say(f"\nWrote the configuration for the imports to {name}.")
    if plan.errored or plan.is_blocked:
        return 1
    if out and not plan.is_empty:
        say_saved(run, out)
    return 2 if arguments.on("detailed-exitcode") and has_work(plan) else 0


def say_saved(run: CommandRun, name: str) -> None:
    run.printer.say(f"\nSaved to {name}. `iac-tui apply` with that file does exactly this.")


def has_work(plan: Plan) -> bool:
    reads = any(change.action is Action.READ for change in plan.changes)
    return bool(plan.deferred) or not plan.is_empty or reads


@with_engine
def apply(run: CommandRun) -> int:
    if not run.arguments.operands:
        return _plan_and_apply(run, PlanMode.NORMAL)
    run.use_json_stream_if_asked()
    root = run.root
    saved = run.wait(root.documents.open_plan(root.settings.folder / run.arguments.operands[0]))
    check_saved_options(plan_options(run.invocation), saved.options)
    if for_json := run.invocation.for_json:
        json_printer(for_json, run.mask).plan(replace(saved, diagnostics=()))
    run.printer.where([saved])
    result = _apply_plan(run, saved)
    if saved.deferred:
        _say_what_remains(run, saved, result.outcomes)
    return int(result.failed)


def check_can_approve(run: CommandRun) -> None:
    if run.arguments.on("json") and not run.arguments.on("auto-approve"):
        raise UsageError("-json cannot ask for approval. Add -auto-approve, or give a saved plan.")


def _plan_and_apply(run: CommandRun, mode: PlanMode) -> int:
    check_can_approve(run)
    approved = run.arguments.on("auto-approve")
    run.use_json_stream_if_asked()
    options = plan_options(run.invocation, mode)
    unfinished: tuple[Plan, Sequence[Outcome]] | None = None
    try:
        while True:
            plan = make_plan(run, PlanRequest(options, keep_lock=True))
            run.printer.plan(plan)
            if plan.errored or plan.is_blocked:
                return 1
            if not approved and not plan.is_empty:
                ask_for_approval(run, _question(plan), plan.options.round, [plan])
            result = _apply_plan(run, plan)
            is_left = plan.deferred or (unfinished and result.failed)
            unfinished = (plan, result.outcomes) if is_left else None
            if result.failed or not plan.deferred:
                return int(result.failed)
            options = next_round(plan)
    finally:
        if unfinished:
            _say_what_remains(run, *unfinished)


def _say_what_remains(run: CommandRun, applied: Plan, outcomes: Sequence[Outcome]) -> None:
    """A new run knows nothing of this one, so it must be told of the replacements still due."""
    due = (f"-replace={quote(str(each))}" for each in replacements_left(applied, outcomes))
    flags = " ".join(["-allow-deferral", *due])
    run.printer.lines(left_lines(applied))
    run.printer.say(f"\nMore rounds remain. Plan again with {flags}", Role.WARNING)


def _question(plan: Plan) -> str:
    what = round_name(plan).lower() or "this plan"
    verb = (
        "Destroy all these resources" if plan.options.mode is PlanMode.DESTROY else f"Apply {what}"
    )
    where = "" if plan.workspace == "default" else f' in the workspace "{plan.workspace}"'
    root = safe(destination_of(plan).root)
    return f"{verb} {'in' if plan.options.mode is PlanMode.DESTROY else 'to'} {root}{where}?"


def is_approved(run: CommandRun, question: str, protected: Iterable[str]) -> bool:
    """Each protected root's name takes the place of `yes`."""
    asks = [(f"{question} The root {name} is protected.", name) for name in map(safe, protected)]
    return all(run.streams.confirm(*each) for each in asks or [(question, "yes")])


def ask_for_approval(run: CommandRun, question: str, round: int, plans: Iterable[Plan]) -> None:
    if not run.invocation.may_ask:
        detail = "-input=false cannot ask for approval. Add -auto-approve, or give a saved plan."
        raise error("The plan was not approved", detail)
    if not is_approved(run, question, protected_names(plans)):
        detail = "Nothing was changed." if round == 1 else "The earlier rounds stay applied."
        raise error("The plan was not approved", detail)


@with_engine
def refresh(run: CommandRun) -> int:
    run.use_json_stream_if_asked()
    # As in OpenTofu, this is the start of a normal plan, not a refresh-only one.
    options = plan_options(run.invocation)
    try:
        plan = make_plan(run, PlanRequest(options, keep_lock=True))
    except NoConfiguration:
        # Nothing of the plan is applied, and only this kind needs no files.
        options = replace(options, mode=PlanMode.DESTROY)
        plan = make_plan(run, PlanRequest(options, keep_lock=True))
    run.printer.diagnostics(plan.diagnostics)
    if plan.errored:
        return 1
    result = run.wait(run.root.store_refresh(plan))
    run.printer.result(replace(plan, changes=(), outputs=()), result)
    return 0


@with_engine
def import_(run: CommandRun) -> int:
    run.use_json_stream_if_asked()
    address, id = parse_instance(run.arguments.operands[0]), run.arguments.operands[1]
    said = asking_for_variables(run, lambda: run.wait(run.root.import_object(address, id)))
    run.printer.diagnostics(said)
    run.printer.say("\nImport successful!", Role.SUCCESS)
    run.printer.say(f"{address} is now in the state. Plan to see how it differs.")
    return 0


def make_plan(run: CommandRun, request: PlanRequest) -> Plan:
    return asking_for_variables(run, lambda: run.wait(run.root.plan(request)))


def _apply_plan(run: CommandRun, approved: Plan) -> ApplyResult:
    if run.interrupted:
        raise KeyboardInterrupt
    result = asking_for_variables(run, lambda: run.wait(run.root.apply(approved)))
    run.printer.result(approved, result)
    if not result.failed:
        check_nothing_left(run, approved)
    return result


def check_nothing_left(run: CommandRun, applied: Plan) -> None:
    """Fails a destroy that left objects running, since scripts take its success to mean none."""
    left = sum(change.action.forgets for change in applied.changes)
    is_allowed = run.arguments.on("suppress-forget-errors")
    if left and applied.options.mode is PlanMode.DESTROY and not is_allowed:
        raise error(
            "Destroy was successful but left behind forgotten instances",
            f"As `destroy = false` asks, {counted(left, 'object')} left the state without being "
            "destroyed. To exit with 0 in this case, add -suppress-forget-errors.",
        )


def asking_for_variables(run: CommandRun, work: Callable[[], _T]) -> _T:
    """Asks for the variables that the work lacks, where there is someone to ask."""
    while True:
        try:
            return work()
        except MissingVariables as missing:
            if not (answers := run.answers(missing.variables, run.root.settings.answers)):
                raise
            run.root = run.root.with_variables(answers=answers)
