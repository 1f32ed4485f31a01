"""The commands that edit the state."""

from typing import TypeVar

from iac_core.addresses.parsing import parse_instance, parse_provider_source, parse_target
from iac_core.api import Move, Remove, ReplaceProvider, SetTainted, StateEdit
from iac_core.diagnostics import error
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.present.text.lines import Role, counted

_T = TypeVar("_T")


def _edit(session: CommandRun, edit: StateEdit[_T]) -> _T:
    if session.arguments.on("dry-run"):
        return edit.apply_to(session.fetch(session.root.state.read()))
    return session.fetch(session.root.state.edit(edit))


@with_engine
def move(session: CommandRun) -> int:
    arguments = session.arguments
    edit, dry = Move(*map(parse_target, arguments.operands)), arguments.on("dry-run")
    if arguments.text("state-out"):
        backup = arguments.text("backup-out")
        moves = session.fetch(session.root.state.move_to_file(edit, backup=backup, dry_run=dry))
    else:
        moves = _edit(session, edit)
    for old, new in moves:
        session.printer.say(f"{'Would move' if dry else 'Moved'} {old} to {new}")
    return 0


@with_engine
def remove(session: CommandRun) -> int:
    targets = [parse_target(text) for text in session.arguments.operands]
    verb = "Would forget" if session.arguments.on("dry-run") else "Forgot"
    if session.arguments.on("dry-run"):
        stored = session.fetch(session.root.state.read()).objects
        if not any(target.contains(at.instance) for target in targets for at in stored):
            session.printer.say("Would forget nothing.")
            return 0
    for address in _edit(session, Remove(tuple(targets))):
        session.printer.say(f"{verb} {address}")
    return 0


def _set_tainted(session: CommandRun, tainted: bool) -> int:
    address = parse_instance(session.arguments.operands[0])
    if _edit(session, SetTainted(address, tainted, session.arguments.on("allow-missing"))):
        session.printer.say(f"{address} is {'now' if tainted else 'no longer'} tainted.")
    else:
        session.printer.say(f"The state has no {address}, so nothing was done.", Role.WARNING)
    return 0


@with_engine
def taint(session: CommandRun) -> int:
    return _set_tainted(session, True)


@with_engine
def untaint(session: CommandRun) -> int:
    return _set_tainted(session, False)


@with_engine
def replace_provider(session: CommandRun) -> int:
    host = session.wait(session.root.state.default_registry())
    state = session.fetch(session.root.state.read())
    old, new = (parse_provider_source(text, host) for text in session.arguments.operands)
    edit = ReplaceProvider(old, new)
    resources = edit.apply_to(state.copy())
    if not resources:
        session.printer.say(f"No resource in the state uses {old}.")
        return 0
    listing = "".join(f"\n  {resource}" for resource in resources)
    session.printer.say(f"From {old} to {new}:{listing}")
    if not session.arguments.on("auto-approve") and not session.terminal.confirm("Go ahead?"):
        session.printer.say("That was not approved, so nothing was changed.", Role.WARNING)
        return 0
    session.wait(session.root.state.edit(edit, expected=state))
    session.printer.say(f"Changed the provider of {counted(len(resources), 'resource')}.")
    return 0


@with_engine
def push(session: CommandRun) -> int:
    name, root = session.arguments.operands[0], session.root
    source = session.terminal.read() if name == "-" else root.settings.folder / name
    session.fetch(root.state.push(source, force=session.arguments.on("force")))
    return 0


@with_engine
def force_unlock(session: CommandRun) -> int:
    question = "If the run that holds this lock is still alive, the state may be damaged. Unlock?"
    if not session.arguments.on("force") and not session.terminal.confirm(question):
        raise error("The state was not unlocked", "Nothing was changed.")
    session.fetch(session.root.state.force_unlock(session.arguments.operands[0]))
    session.printer.say("The state is unlocked.", Role.SUCCESS)
    return 0
