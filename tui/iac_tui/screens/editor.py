"""This module hands the terminal to the user's editor."""

import shlex
import subprocess
from collections.abc import Iterable, Mapping
from os.path import normpath
from pathlib import Path

from textual.app import SuspendNotSupported

from iac_core.diagnostics import Diagnostic, Range
from iac_tui.present.plan.repository_review import LONE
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
    if call := _downloading_call(pane, path):
        pane.say("That is in a downloaded module, so this opens the module's call.")
        path, place = call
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


def _downloading_call(pane: Pane, path: Path) -> tuple[Path, Range] | None:
    """An edit to a downloaded copy would be lost at the next init."""
    roots, directory = pane.session.roots, normpath(path.parent)
    for root in (roots[name] for name in (*roots.needs, LONE)):
        top = root.settings.folder.absolute()
        for module, call in root.downloaded.items():
            if normpath(top / module) == directory:
                return top / call.source.name, call
    return None


def _run(environ: Mapping[str, str], path: Path, line: int) -> str:
    """Raises nothing, since Textual takes the terminal back only after a clean return."""
    try:
        subprocess.run(editor_command(environ, path, line), env=environ, check=False)
    except (OSError, ValueError) as error:
        return str(error)
    return ""
