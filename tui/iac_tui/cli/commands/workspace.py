"""The `workspace` commands list, select, create and delete workspaces."""

from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.present.text.lines import Role


@with_engine
def show(run: CommandRun) -> int:
    run.printer.say(run.fetch(run.root.workspaces.current()))
    return 0


@with_engine
def list_(run: CommandRun) -> int:
    workspaces = run.root.workspaces
    names, current = run.fetch(workspaces.names()), run.wait(workspaces.current())
    run.printer.say("\n".join(f"{'*' if name == current else ' '} {name}" for name in names))
    run.printer.lines([()])
    return 0


@with_engine
def select(run: CommandRun) -> int:
    name = run.arguments.operands[0]
    run.fetch(run.root.workspaces.select(name, or_create=run.arguments.on("or-create")))
    run.printer.say(f'Switched to the workspace "{name}".', Role.SUCCESS)
    return 0


def _new(run: CommandRun) -> int:
    name, path, root = run.arguments.operands[0], run.arguments.text("state"), run.root
    run.fetch(root.workspaces.new(name, root.settings.folder / path if path else None))
    run.printer.say(f'Created the workspace "{name}", and switched to it.', Role.SUCCESS)
    return 0


new = with_engine(_new, state_is_path=False)


@with_engine
def delete(run: CommandRun) -> int:
    name = run.arguments.operands[0]
    run.fetch(run.root.workspaces.delete(name, force=run.arguments.on("force")))
    run.printer.say(f'Deleted the workspace "{name}".', Role.SUCCESS)
    return 0
