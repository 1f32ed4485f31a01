"""Choosing another workspace, or other variable files. Either starts the plan over."""

from iac_core.api import VariableFlag
from iac_core.diagnostics import DiagnosticError
from iac_tui.present.text.lines import Role, Span
from iac_tui.screens.dialogs.picker import Picker
from iac_tui.screens.dialogs.refusal import Refusal
from iac_tui.screens.dialogs.variable_files import VariableFiles
from iac_tui.screens.dialogs.workspaces import Workspaces
from iac_tui.screens.pane import Pane


async def choose_workspace(pane: Pane) -> None:
    session = pane.session
    names = await pane.app.push_screen_wait(Workspaces(session))
    if names is None:
        return
    current = session.engine.workspace
    options = [((Span(n), Span("  current" * (n == current), Role.MUTED)), n) for n in names]
    picker = Picker("Workspace", options, names.index(current) if current in names else 0)
    name = await pane.app.push_screen_wait(picker)
    if name is None or name == current:
        return
    try:
        await session.engine.root.workspaces.select(name)
    except DiagnosticError as error:
        pane.app.push_screen(Refusal("The workspace was not changed", error.diagnostics))
    else:
        # What was typed in or held back for one workspace must not reach another.
        session.engine.use_variables(answers={})
        session.engine.workspace = name
        session.start_over()


async def choose_variable_files(pane: Pane) -> None:
    settings = pane.session.settings
    chosen = [flag.text for flag in settings.variables if flag.is_file]
    names = await pane.app.push_screen_wait(VariableFiles(settings.folder, chosen))
    if names is not None and names != chosen:
        files = (VariableFlag(True, name) for name in names)
        flags = (*files, *(flag for flag in settings.variables if not flag.is_file))
        pane.session.engine.use_variables(flags)
        pane.session.start_over()
