"""`workspace`."""

from iac_core.backends.workspaces import check_selectable, select_workspace
from iac_core.diagnostics import error
from iac_core.engine.job import Job
from iac_core.engine.plan_files import read_state_file
from iac_core.history.store import History
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.present.text.lines import Role


@with_engine
def show(session: CommandRun) -> int:
    session.printer.say(session.do(lambda job: job.site.workspace))
    return 0


@with_engine
def list_(session: CommandRun) -> int:
    names = session.do(lambda job: job.site.backend.workspaces())
    current = session.project.workspace
    session.printer.say("\n".join(f"{'*' if name == current else ' '} {name}" for name in names))
    session.printer.lines([()])
    return 0


@with_engine
def select(session: CommandRun) -> int:
    name = session.arguments.operands[0]

    def work(job: Job) -> None:
        backend, settings = job.site.backend, job.site.settings
        check_selectable(settings.environ, name)
        if session.arguments.on("or-create") and name not in backend.workspaces():
            backend.create_workspace(name, locking=job.locking)
        backend.require_workspace(name)
        select_workspace(settings.folder, settings.environ, name)

    session.do(work)
    session.printer.say(f'Switched to the workspace "{name}".', Role.SUCCESS)
    return 0


def _new(session: CommandRun) -> int:
    name, path = session.arguments.operands[0], session.arguments.text("state")

    def work(job: Job) -> None:
        settings = job.site.settings
        check_selectable(settings.environ, name)
        state = read_state_file(job, settings.folder / path) if path else None
        job.site.backend.create_workspace(name, state, locking=job.locking)
        select_workspace(settings.folder, settings.environ, name)

    session.do(work)
    session.printer.say(f'Created the workspace "{name}", and switched to it.', Role.SUCCESS)
    return 0


new = with_engine(_new, state_is_path=False)


@with_engine
def delete(session: CommandRun) -> int:
    name = session.arguments.operands[0]

    def work(job: Job) -> None:
        if name == job.site.workspace:
            raise error("Workspace is in use", f'Switch away from "{name}" before deleting it.')
        job.site.backend.delete_workspace(
            name, force=session.arguments.on("force"), locking=job.locking
        )
        History(job.site.data_dir, name).delete()

    session.do(work)
    session.printer.say(f'Deleted the workspace "{name}".', Role.SUCCESS)
    return 0
