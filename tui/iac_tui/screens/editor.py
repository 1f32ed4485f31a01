"""This module hands the terminal to the user's editor."""

import shlex
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from textual.app import SuspendNotSupported

from iac_core.diagnostics import Diagnostic, Range
from iac_tui.screens.pane import Pane

_TAKE_FILE_COLON_LINE = {"hx", "subl", "zed"}
_TAKE_GOTO = {"code", "code-insiders", "codium", "cursor"}


def editor_command(environ: Mapping[str, str], path: Path, line: int) -> list[str]:
    command = shlex.split(environ.get("VISUAL") or environ.get("EDITOR") or "") or ["vi"]
    name = Path(command[0]).name
    if name in _TAKE_GOTO:
        return [*command, "--goto", f"{path}:{line}"]
    if name in _TAKE_FILE_COLON_LINE:
        return [*command, f"{path}:{line}"]
    return [*command, f"+{line}", str(path)]


def first_place(diagnostics: Iterable[Diagnostic]) -> Range | None:
    return next((d.range for d in diagnostics if d.is_error and d.range), None)


def edit(pane: Pane, place: Range, root: str) -> None:
    """The place's file is named from the root, or from the repository's top if there is none."""
    settings, repository = pane.session.roots[root].settings, pane.session.roots.repository
    folder = repository.top if repository and not root else settings.folder
    path = (folder / place.source.name).absolute()
    if place.source.name == pane.session.planner.choices[root].whole(folder).generate_config_out:
        from iac_tui.screens.plan.new_files import edit_generated

        pane.run_worker(edit_generated(pane, pane.session.roots[root]))
        return
    if not path.is_file():
        pane.say(f"{place.source.name} is not a file here.", warning=True)
        return
    try:
        with pane.app.suspend():
            problem = _run(settings.environ, path, place.line)
    except SuspendNotSupported:
        problem = "this terminal cannot be handed over"
    if problem:
        pane.say(f"$EDITOR did not start: {problem}", warning=True)


def _run(environ: Mapping[str, str], path: Path, line: int) -> str:
    """Raises nothing, since Textual takes the terminal back only after a clean return."""
    try:
        subprocess.run(editor_command(environ, path, line), env=environ, check=False)
    except (OSError, ValueError) as error:
        return str(error)
    return ""
