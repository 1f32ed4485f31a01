"""The user can switch to another workspace or other variable files. Either starts the plan over."""

from iac_core.diagnostics import DiagnosticError
from iac_tui.present.text.lines import Role, Span
from iac_tui.screens.dialogs.picker import Picker
from iac_tui.screens.dialogs.refusal import Refusal
from iac_tui.screens.dialogs.variable_files import VariableFiles
from iac_tui.screens.dialogs.workspaces import Workspaces
from iac_tui.screens.pane import Pane


async def choose_workspace(pane: Pane) -> None:
    session = pane.session
    names = await pane.app.push_screen_wait(Workspaces(session.root))
    if names is None:
        return
    current = session.root.workspace
    options = [((Span(n), Span("  current" * (n == current), Role.MUTED)), n) for n in names]
    picker = Picker("Workspace", options, names.index(current) if current in names else 0)
    name = await pane.app.push_screen_wait(picker)
    if name is None or name == current:
        return
    try:
        await session.root.api.workspaces.select(name)
    except DiagnosticError as error:
        pane.app.push_screen(Refusal("The workspace was not changed", error.diagnostics))
    else:
        # What was typed in or held back for one workspace must not reach another.
        session.variables.set_answers({})
        session.root.workspace = name
        session.planner.start_over()


async def choose_variable_files(pane: Pane) -> None:
    folder, chosen = pane.session.root.settings.folder, pane.session.variables.files
    names = await pane.app.push_screen_wait(VariableFiles(folder, chosen))
    if names is not None and names != chosen:
        pane.session.variables.set_files(names)
        pane.session.planner.start_over()
