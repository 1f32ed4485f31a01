"""The edit loop: saving a file plans again."""

from pathlib import Path

from iac_tui.runs import stages
from iac_tui.runs.session import Session

_SUFFIXES = (".tf", ".tf.json", ".tofu", ".tofu.json", ".tfvars", ".tfvars.json", ".tftpl", ".tpl")
_CHECK_MILLISECONDS = 200


def is_configuration(name: str) -> bool:
    """Editors keep their swap and lock files under hidden names."""
    return name.endswith(_SUFFIXES) and not name.startswith((".", "#"))


async def plan_on_saves(session: Session) -> None:
    """Runs until it is cancelled. The folders to watch change as modules come and go."""
    if session.launch.plan_file:
        return
    from watchfiles import awatch

    flags = session.settings.variables
    named = {(session.settings.folder / flag.text).resolve() for flag in flags if flag.is_file}
    while folders := _folders(session, named):
        async for changes in awatch(
            *folders,
            watch_filter=lambda _, path: Path(path) in named or is_configuration(Path(path).name),
            recursive=False,
            step=15,
            debounce=300,
            rust_timeout=_CHECK_MILLISECONDS,
            yield_on_timeout=True,
        ):
            if changes and _is_waiting_for_edits(session.stage):
                session.plan(reuse_refresh=True)
            if _folders(session, named) != folders:
                break


def _is_waiting_for_edits(stage: stages.Stage) -> bool:
    """How an apply ended stays on the screen until the user moves on."""
    if isinstance(stage, stages.Failed):
        return stage.run != "Apply"
    return not isinstance(stage, stages.Applying | stages.Applied | stages.Rejected | stages.Asking)


def _folders(session: Session, files: set[Path]) -> set[Path]:
    """A file is watched through its folder, since most editors save by replacing it."""
    root, project = session.settings.folder, session.engine.project
    modules = project.configuration.snapshot.folders if project and project.configuration else {}
    folders = {root, *(root / folder for folder in modules.values()), *(f.parent for f in files)}
    return {folder for folder in folders if folder.is_dir()}
