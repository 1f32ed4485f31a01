"""The commands that edit the state."""

from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import replace

from iac_core.addresses.parsing import parse_instance, parse_provider_source, parse_target
from iac_core.addresses.resources import ObjectAddress, Target
from iac_core.diagnostics import error
from iac_core.engine.job import Job
from iac_core.engine.site import Site
from iac_core.state import editing
from iac_core.state.model import State
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.present.text.lines import Role, counted

_T = TypeVar("_T")


def _edit(session: CommandRun, operation: str, edit: Callable[[State], _T]) -> _T:
    if session.arguments.on("dry-run"):
        return edit(session.do(lambda job: job.state()))
    return session.run(session.project.edit_state(operation, edit))


@with_engine
def move(session: CommandRun) -> int:
    source, destination = map(parse_target, session.arguments.operands)
    dry = session.arguments.on("dry-run")
    if session.arguments.text("state-out"):
        moves = session.do(lambda job: _move_out(job, session, source, destination))
    else:
        moves = _edit(session, "state-mv", lambda state: editing.move(state, source, destination))
    for old, new in moves:
        session.printer.say(f"{'Would move' if dry else 'Moved'} {old} to {new}")
    return 0


def _move_out(
    job: Job, session: CommandRun, source: Target, destination: Target
) -> list[tuple[Target, Target]]:
    """The other state is written first, so that a failure leaves two records, never none."""
    settings = job.site.settings
    own = Site(replace(settings, state_out=""), job.run.secrets).store
    backup = session.arguments.text("backup-out")
    elsewhere = replace(settings, state_path=settings.state_out, state_out="", backup=backup)
    other = Site(elsewhere, job.run.secrets).store
    if other.places.stem == own.places.stem:
        raise error("Invalid -state-out", "It must name another file, with the local backend.")
    with own.locked("state-mv", job.locking), other.locked("state-mv", job.locking):
        state, into = (store.recover(job.site.diagnostics) for store in (own, other))
        moves = editing.move(state, source, destination, into)
        if not session.arguments.on("dry-run"):
            for store, changed in ((other, into), (own, state)):
                store.back_up()
                store.write(changed)
    return moves


@with_engine
def remove(session: CommandRun) -> int:
    targets = [parse_target(text) for text in session.arguments.operands]
    verb = "Would forget" if session.arguments.on("dry-run") else "Forgot"
    if session.arguments.on("dry-run"):
        stored = session.do(lambda job: job.state()).objects
        if not any(target.contains(at.instance) for target in targets for at in stored):
            session.printer.say("Would forget nothing.")
            return 0
    for address in _edit(session, "state-rm", lambda state: editing.remove(state, targets)):
        session.printer.say(f"{verb} {address}")
    return 0


def _set_tainted(session: CommandRun, tainted: bool) -> int:
    address = parse_instance(session.arguments.operands[0])

    def edit(state: State) -> bool:
        if session.arguments.on("allow-missing") and ObjectAddress(address) not in state.objects:
            return False
        editing.set_tainted(state, address, tainted)
        return True

    if _edit(session, "taint" if tainted else "untaint", edit):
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
    state, host = session.do(lambda job: (job.state(), job.site.default_host(job.state())))
    old, new = (parse_provider_source(text, host) for text in session.arguments.operands)
    resources = editing.replace_provider(state, old, new)
    if not resources:
        session.printer.say(f"No resource in the state uses {old}.")
        return 0
    listing = "".join(f"\n  {resource}" for resource in resources)
    session.printer.say(f"From {old} to {new}:{listing}")
    if not session.arguments.on("auto-approve") and not session.terminal.confirm("Go ahead?"):
        session.printer.say("That was not approved, so nothing was changed.", Role.WARNING)
        return 0

    def edit(current: State) -> None:
        if editing.replace_provider(current, old, new) != resources:
            raise error("The state has changed", "Nothing was changed. Run the command again.")

    _edit(session, "state-replace-provider", edit)
    session.printer.say(f"Changed the provider of {counted(len(resources), 'resource')}.")
    return 0


@with_engine
def push(session: CommandRun) -> int:
    from iac_core.engine.plan_files import read_state, read_state_file

    name = session.arguments.operands[0]
    piped = session.terminal.read() if name == "-" else None

    def work(job: Job) -> None:
        if piped is None:
            state = read_state_file(job, job.site.settings.folder / name)
        else:
            state = read_state(job, piped, "standard input")
        job.lock("state-push")
        job.store.push(state, force=session.arguments.on("force"))

    session.do(work)
    return 0


@with_engine
def force_unlock(session: CommandRun) -> int:
    question = "If the run that holds this lock is still alive, the state may be damaged. Unlock?"
    if not session.arguments.on("force") and not session.terminal.confirm(question):
        raise error("The state was not unlocked", "Nothing was changed.")
    session.do(lambda job: job.store.force_unlock(session.arguments.operands[0]))
    session.printer.say("The state is unlocked.", Role.SUCCESS)
    return 0
