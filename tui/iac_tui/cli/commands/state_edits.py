"""These commands edit the state or release its lock."""

from typing import TypeVar

from iac_core.addresses.parsing import parse_instance, parse_provider_source, parse_target
from iac_core.api import Move, Remove, ReplaceProvider, SetTainted, StateEdit
from iac_core.diagnostics import error
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.present.text.lines import Role, counted

_T = TypeVar("_T")


def _edit(run: CommandRun, edit: StateEdit[_T]) -> _T:
    if run.arguments.on("dry-run"):
        return edit.apply_to(run.fetch(run.root.state.read()))
    return run.fetch(run.root.state.edit(edit))


@with_engine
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
    return 0


@with_engine
def remove(run: CommandRun) -> int:
    targets = [parse_target(text) for text in run.arguments.operands]
    verb = "Would forget" if run.arguments.on("dry-run") else "Forgot"
    if run.arguments.on("dry-run"):
        stored = run.fetch(run.root.state.read()).objects
        if not any(target.contains(at.instance) for target in targets for at in stored):
            run.printer.say("Would forget nothing.")
            return 0
    for address in _edit(run, Remove(tuple(targets))):
        run.printer.say(f"{verb} {address}")
    return 0


def _set_tainted(run: CommandRun, tainted: bool) -> int:
    address = parse_instance(run.arguments.operands[0])
    if _edit(run, SetTainted(address, tainted, run.arguments.on("allow-missing"))):
        run.printer.say(f"{address} is {'now' if tainted else 'no longer'} tainted.")
    else:
        run.printer.say(f"The state has no {address}, so nothing was done.", Role.WARNING)
    return 0


@with_engine
def taint(run: CommandRun) -> int:
    return _set_tainted(run, True)


@with_engine
def untaint(run: CommandRun) -> int:
    return _set_tainted(run, False)


@with_engine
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
    if not run.arguments.on("auto-approve") and not run.streams.confirm("Go ahead?"):
        run.printer.say("That was not approved, so nothing was changed.", Role.WARNING)
        return 0
    run.wait(run.root.state.edit(edit, expected=state))
    run.printer.say(f"Changed the provider of {counted(len(resources), 'resource')}.")
    return 0


@with_engine
def push(run: CommandRun) -> int:
    name, root = run.arguments.operands[0], run.root
    source = run.streams.read() if name == "-" else root.settings.folder / name
    run.fetch(root.state.push(source, force=run.arguments.on("force")))
    return 0


@with_engine
def force_unlock(run: CommandRun) -> int:
    question = "If the run that holds this lock is still alive, the state may be damaged. Unlock?"
    if not run.arguments.on("force") and not run.streams.confirm(question):
        raise error("The state was not unlocked", "Nothing was changed.")
    run.fetch(run.root.state.force_unlock(run.arguments.operands[0]))
    run.printer.say("The state is unlocked.", Role.SUCCESS)
    return 0
