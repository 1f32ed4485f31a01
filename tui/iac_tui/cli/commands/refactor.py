"""The `refactor` commands show edits and their proof, ask, and write them."""

from collections.abc import Callable

from iac_core.api import Refactoring, Refactorings, Run
from iac_core.diagnostics import error
from iac_tui.cli.command_run import CommandRun, in_one_root, with_engine
from iac_tui.cli.commands.plan_apply import asking_for_variables, is_approved
from iac_tui.present.diff.view import WHOLE
from iac_tui.present.refactoring import edit_lines, proof_lines
from iac_tui.present.text.lines import Role, counted


@with_engine
def rename(run: CommandRun) -> int:
    old, new = run.arguments.operands
    return _offer(run, lambda refactor, only: refactor.rename(old, new, only=only))


@with_engine
def moved(run: CommandRun) -> int:
    return _offer(run, lambda refactor, only: refactor.moved(only=only))


@with_engine
def move(run: CommandRun) -> int:
    address, root = run.arguments.operands
    return _offer(run, lambda refactor, only: refactor.move(address, root, only=only))


@with_engine
def keep_drift(run: CommandRun) -> int:
    (address,), ignore = run.arguments.operands, run.arguments.on("ignore-changes")
    return _offer(
        run, lambda refactor, only: refactor.keep_drift(address, ignore=ignore, only=only)
    )


@with_engine
def undo(run: CommandRun) -> int:
    return _offer(run, lambda refactor, only: refactor.undo(only=only))


def _offer(run: CommandRun, propose: Callable[[Refactorings, list[str]], Run[Refactoring]]) -> int:
    printer, only = run.printer, list(run.arguments.all("root"))
    printer.hide_progress()
    with in_one_root(run):
        refactoring = asking_for_variables(run, lambda: run.fetch(propose(run.root.refactor, only)))
    printer.say(refactoring.title, Role.HEADING)
    for part in (edit_lines, proof_lines):
        printer.lines([(), *(each.line for each in part(refactoring, run.mask, WHOLE))])
    if run.arguments.on("dry-run"):
        return 0
    _ask(run, refactoring)
    if run.interrupted:
        raise KeyboardInterrupt
    run.fetch(run.root.refactor.write(refactoring))
    way_back = "" if refactoring.is_undo else ' To undo it, run "iac-tui refactor undo".'
    printer.lines([()])
    printer.say(f"Wrote {counted(len(refactoring.files), 'file')}.{way_back}", Role.SUCCESS)
    return 0


def _ask(run: CommandRun, refactoring: Refactoring) -> None:
    if run.arguments.on("auto-approve"):
        return
    if not run.invocation.may_ask:
        detail = "-input=false cannot ask for approval. Add -auto-approve."
        raise error("The edits were not approved", detail)
    if not is_approved(run, "Write these edits?", refactoring.protected):
        raise error("The edits were not approved", "Nothing was written.")
