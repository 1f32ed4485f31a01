"""The app watches the configuration, and plans again when a file is saved."""

import asyncio
import time
from pathlib import Path

from msgspec import Struct

from iac_tui.session import stages
from iac_tui.session.open_roots import OpenRoots
from iac_tui.session.planning import PlanLoop
from iac_tui.session.workflow import Workflow

_CONFIGURATION = ".tf", ".tofu", ".tfvars"
_OFTEN_READ_BY_IT = ".json", ".tftpl", ".tpl", ".tmpl", ".yaml", ".yml", ".sh"
_CHECK_MILLISECONDS = 200
_FOLDERS_A_CHECK = 20
"""With more directories than this, new ones are looked for less often."""


class _Watched(Struct, frozen=True):
    modules: set[Path]
    named: set[Path]
    folders: set[Path]

    def matters(self, path: Path) -> bool:
        # Editors keep their swap and lock files under hidden names.
        known = path.suffix in _OFTEN_READ_BY_IT or (
            path.suffix in _CONFIGURATION and path.parent in self.modules
        )
        return (known and not path.name.startswith((".", "#"))) or path in self.named

    def saved_since(self, moment: float) -> set[Path]:
        files = (path for folder in self.folders for path in folder.glob("*"))
        return {path for path in files if self.matters(path) and _saved_since(path, moment)}


async def plan_on_saves(workflow: Workflow, roots: OpenRoots, planner: PlanLoop) -> None:
    """Runs until it is cancelled. The watched directories change as modules come and go."""
    while not workflow.launch.plan_file:
        watched = await asyncio.to_thread(_watched, roots)
        if not watched.folders:
            return
        await _watch(watched, workflow, roots, planner)


async def _watch(
    watched: _Watched, workflow: Workflow, roots: OpenRoots, planner: PlanLoop
) -> None:
    """Returns when other directories need watching."""
    from watchfiles import awatch

    checks, runs = 0, workflow.runs
    async for changes in awatch(
        *watched.folders,
        watch_filter=lambda _, path: watched.matters(Path(path)),
        recursive=False,
        step=15,
        debounce=300,
        rust_timeout=_CHECK_MILLISECONDS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    ):
        saved = {Path(path) for _, path in changes}
        if not checks:
            saved |= await asyncio.to_thread(watched.saved_since, planner.read_files_at)
        if saved and not workflow.has_not_begun and _is_waiting_for_edits(workflow.stage):
            planner.plan_saved(saved)
        checks += 1
        if runs != workflow.runs or checks % (len(watched.folders) // _FOLDERS_A_CHECK + 1) == 0:
            runs = workflow.runs
            if await asyncio.to_thread(_watched, roots) != watched:
                return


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


def _watched(roots: OpenRoots) -> _Watched:
    """A file is watched through its directory, since most editors save by replacing it."""
    modules, named, repository = set[Path](), set[Path](), roots.repository
    for root in (roots.here, *map(roots.__getitem__, roots.needs)):
        top = root.settings.folder
        modules.update((top, *(top / each for each in root.module_folders)))
        named.update(top / flag.text for flag in root.settings.variables if flag.is_file)
    if repository:
        # With -changed, a save in a root that is not chosen yet chooses it.
        modules.update(
            f for spec in repository.roots.values() for f in (spec.folder, *spec.modules)
        )
        named.add(repository.top / "iac-tui.toml")
    modules, named = ({path.resolve() for path in paths} for paths in (modules, named))
    below = {folder for module in modules for folder in module.glob("[!.]*/")}
    folders = modules | below | {file.parent for file in named}
    return _Watched(modules, named, {folder.resolve() for folder in folders if folder.is_dir()})
