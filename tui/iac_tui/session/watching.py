"""The app watches the configuration, and plans again when a file is saved."""

import time
from pathlib import Path

from iac_tui.session import stages
from iac_tui.session.open_root import OpenRoot
from iac_tui.session.planning import PlanLoop
from iac_tui.session.workflow import Workflow

_CONFIGURATION = ".tf", ".tofu", ".tfvars"
_OFTEN_READ_BY_IT = ".json", ".tftpl", ".tpl", ".tmpl", ".yaml", ".yml", ".sh"
_CHECK_MILLISECONDS = 200


async def plan_on_saves(workflow: Workflow, root: OpenRoot, planner: PlanLoop) -> None:
    """Runs until it is cancelled. The watched directories change as modules come and go."""
    if workflow.launch.plan_file:
        return
    from watchfiles import awatch

    def matters(path: Path) -> bool:
        # Editors keep their swap and lock files under hidden names.
        known = path.suffix in _OFTEN_READ_BY_IT or (
            path.suffix in _CONFIGURATION and path.parent in modules
        )
        return (known and not path.name.startswith((".", "#"))) or path in _named(root)

    while folders := _folders(root):
        modules = _modules(root)
        unwatched = [path for folder in folders for path in folder.glob("*") if matters(path)]
        async for changes in awatch(
            *folders,
            watch_filter=lambda _, path: matters(Path(path)),
            recursive=False,
            step=15,
            debounce=300,
            rust_timeout=_CHECK_MILLISECONDS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            missed = any(_saved_since(path, planner.read_files_at) for path in unwatched)
            unwatched = []
            if (
                (changes or missed)
                and not workflow.has_not_begun
                and _is_waiting_for_edits(workflow.stage)
            ):
                planner.plan(reuse_refresh=True)
            if (_folders(root), _modules(root)) != (folders, modules):
                break


def _saved_since(path: Path, moment: float) -> bool:
    """Catches a save between the plan's reading of a file and the start of the watch on it."""
    try:
        return moment < path.stat().st_mtime <= time.time()
    except OSError:
        return False


def _is_waiting_for_edits(stage: stages.Stage) -> bool:
    """How an apply ended stays on the screen until the user moves on."""
    if isinstance(stage, stages.Failed):
        return stage.run != "Apply"
    return not isinstance(stage, stages.Applying | stages.Applied | stages.Rejected)


def _named(root: OpenRoot) -> set[Path]:
    settings = root.settings
    return {(settings.folder / flag.text).resolve() for flag in settings.variables if flag.is_file}


def _modules(root: OpenRoot) -> set[Path]:
    top, modules = root.settings.folder, root.module_folders
    return {folder.resolve() for folder in (top, *(top / each for each in modules))}


def _folders(root: OpenRoot) -> set[Path]:
    """A file is watched through its directory, since most editors save by replacing it."""
    modules = _modules(root)
    below = {folder for module in modules for folder in module.glob("[!.]*/")}
    folders = modules | below | {file.parent for file in _named(root)}
    return {folder.resolve() for folder in folders if folder.is_dir()}
