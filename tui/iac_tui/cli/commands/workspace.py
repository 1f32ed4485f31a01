"""The `workspace` commands list, select, create and delete workspaces."""

from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.cli.settings import StateFlag
from iac_tui.present.text.lines import Role


@with_engine
def show(run: CommandRun) -> int:
    run.printer.say(run.fetch(run.root.workspaces.current()))
    return 0


@with_engine
def list_(run: CommandRun) -> int:
    run.use_json_stream_if_asked()
    workspaces = run.root.workspaces
    names, current = run.fetch(workspaces.names()), run.wait(workspaces.current())
    run.printer.workspaces(names, current)
    return 0


@with_engine
def select(run: CommandRun) -> int:
    run.use_json_stream_if_asked()
    name = run.arguments.operands[0]
    run.fetch(run.root.workspaces.select(name, or_create=run.arguments.on("or-create")))
    run.printer.say(f'Switched to workspace "{name}".', Role.SUCCESS)
    return 0


def _new(run: CommandRun) -> int:
    run.use_json_stream_if_asked()
    name, path, root = run.arguments.operands[0], run.arguments.text("state"), run.root
    run.fetch(root.workspaces.new(name, root.settings.folder / path if path else None))
    run.printer.say(f'Created and switched to workspace "{name}"!', Role.SUCCESS)
    return 0


new = with_engine(_new, state_flag=StateFlag.OWN)


@with_engine
def delete(run: CommandRun) -> int:
    run.use_json_stream_if_asked()
    name = run.arguments.operands[0]
    run.fetch(run.root.workspaces.delete(name, force=run.arguments.on("force")))
    run.printer.say(f'Deleted workspace "{name}"!', Role.SUCCESS)
    return 0
