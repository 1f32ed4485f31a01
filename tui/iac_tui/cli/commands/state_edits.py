"""These commands edit the state or release its lock."""

from collections.abc import Callable
from typing import TypeVar

from iac_core.addresses.parsing import parse_instance, parse_provider_source, parse_target
from iac_core.api import Move, Remove, ReplaceProvider, SetTainted, StateEdit
from iac_core.diagnostics import error
from iac_tui.cli.command_run import CommandRun, in_one_root, with_engine
from iac_tui.cli.flags import UsageError
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.settings import StateFlag
from iac_tui.present.text.lines import Role, counted

_T = TypeVar("_T")


def _state_command(command: Callable[[CommandRun], int]) -> Callable[[Invocation], int]:
    def start(run: CommandRun) -> int:
        run.use_json_stream_if_asked()
        with in_one_root(run):
            return command(run)

    return with_engine(start, state_flag=StateFlag.ANY_BACKEND)


def _confirmed(run: CommandRun, question: str, flag: str) -> bool:
    if run.arguments.on("json") and not run.arguments.on(flag):
        raise UsageError(f"-json cannot ask for approval. Add -{flag}.")
    return run.arguments.on(flag) or run.streams.confirm(question)


def _edit(run: CommandRun, edit: StateEdit[_T]) -> _T:
    if run.arguments.on("dry-run"):
        return edit.apply_to(run.fetch(run.root.state.read()))
    return run.fetch(run.root.state.edit(edit))


@_state_command
def move(run: CommandRun) -> int:
    arguments = run.arguments
    edit, dry = Move(*map(parse_target, arguments.operands)), arguments.on("dry-run")
    if arguments.text("state-out"):
        backup = arguments.text("backup-out")
        moves = run.fetch(run.root.state.move_to_file(edit, backup=backup, dry_run=dry))
    else:
        moves = _edit(run, edit)
    for old, new in moves:
        run.printer.say(f"{'Would move' if dry else 'Moved'} {old} to {new}")
    if not dry:
        run.printer.say(f"Successfully moved {len(moves)} object(s).", Role.SUCCESS)
    return 0


@_state_command
def remove(run: CommandRun) -> int:
    targets = [parse_target(text) for text in run.arguments.operands]
    verb = "Would remove" if run.arguments.on("dry-run") else "Removed"
    if run.arguments.on("dry-run"):
        stored = run.fetch(run.root.state.read()).objects
        if not any(target.contains(at.instance) for target in targets for at in stored):
            run.printer.say("Would have removed nothing.")
            return 0
    removed = _edit(run, Remove(tuple(targets)))
    for address in removed:
        run.printer.say(f"{verb} {address}")
    if not run.arguments.on("dry-run"):
        run.printer.say(f"Successfully removed {len(removed)} resource instance(s).", Role.SUCCESS)
    return 0


def _set_tainted(run: CommandRun, tainted: bool) -> int:
    address = parse_instance(run.arguments.operands[0])
    if _edit(run, SetTainted(address, tainted, run.arguments.on("allow-missing"))):
        run.printer.say(f"{address} is {'now' if tainted else 'no longer'} tainted.")
    else:
        run.printer.say(f"The state has no {address}, so nothing was done.", Role.WARNING)
    return 0


@_state_command
def taint(run: CommandRun) -> int:
    return _set_tainted(run, True)


@_state_command
def untaint(run: CommandRun) -> int:
    return _set_tainted(run, False)


@_state_command
def replace_provider(run: CommandRun) -> int:
    host = run.wait(run.root.state.default_registry())
    state = run.fetch(run.root.state.read())
    old, new = (parse_provider_source(text, host) for text in run.arguments.operands)
    edit = ReplaceProvider(old, new)
    resources = edit.apply_to(state.copy())
    if not resources:
        run.printer.say(f"No resource in the state uses {old}.")
        return 0
    listing = "".join(f"\n  {resource}" for resource in resources)
    run.printer.say(f"From {old} to {new}:{listing}")
    if not _confirmed(run, "Replace the provider?", "auto-approve"):
        run.printer.say("That was not approved, so nothing was changed.", Role.WARNING)
        return 0
    run.wait(run.root.state.edit(edit, expected=state))
    run.printer.say(f"Changed the provider of {counted(len(resources), 'resource')}.")
    return 0


@_state_command
def push(run: CommandRun) -> int:
    name, root = run.arguments.operands[0], run.root
    source = run.streams.read() if name == "-" else root.settings.folder / name
    run.fetch(root.state.push(source, force=run.arguments.on("force")))
    return 0


@_state_command
def force_unlock(run: CommandRun) -> int:
    question = "If the run that holds this lock is still alive, the state may be damaged. Unlock?"
    if not _confirmed(run, question, "force"):
        raise error("The state was not unlocked", "Nothing was changed.")
    run.fetch(run.root.state.force_unlock(run.arguments.operands[0]))
    run.printer.say("The state is unlocked.", Role.SUCCESS)
    return 0
