"""`workspace`."""

from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.present.text.lines import Role


@with_engine
def show(session: CommandRun) -> int:
    session.printer.say(session.fetch(session.root.workspaces.current()))
    return 0


@with_engine
def list_(session: CommandRun) -> int:
    workspaces = session.root.workspaces
    names, current = session.fetch(workspaces.names()), session.wait(workspaces.current())
    session.printer.say("\n".join(f"{'*' if name == current else ' '} {name}" for name in names))
    session.printer.lines([()])
    return 0


@with_engine
def select(session: CommandRun) -> int:
    name = session.arguments.operands[0]
    session.fetch(session.root.workspaces.select(name, or_create=session.arguments.on("or-create")))
    session.printer.say(f'Switched to the workspace "{name}".', Role.SUCCESS)
    return 0


def _new(session: CommandRun) -> int:
    name, path, root = session.arguments.operands[0], session.arguments.text("state"), session.root
    session.fetch(root.workspaces.new(name, root.settings.folder / path if path else None))
    session.printer.say(f'Created the workspace "{name}", and switched to it.', Role.SUCCESS)
    return 0


new = with_engine(_new, state_is_path=False)


@with_engine
def delete(session: CommandRun) -> int:
    name = session.arguments.operands[0]
    session.fetch(session.root.workspaces.delete(name, force=session.arguments.on("force")))
    session.printer.say(f'Deleted the workspace "{name}".', Role.SUCCESS)
    return 0
