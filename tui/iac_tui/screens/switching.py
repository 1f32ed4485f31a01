"""The user can switch to another root, workspace or variable files, and hold a root back."""

from iac_core.diagnostics import DiagnosticError
from iac_tui.present.text.lines import Role, Span
from iac_tui.screens.dialogs.picker import Picker
from iac_tui.screens.dialogs.refusal import Refusal
from iac_tui.screens.dialogs.variable_files import VariableFiles
from iac_tui.screens.dialogs.workspaces import WorkspaceLoading
from iac_tui.screens.pane import Pane
from iac_tui.session import stages
from iac_tui.session.root_table import root_status


async def choose_root(pane: Pane) -> None:
    session, names = pane.session, list(pane.session.roots.needs)
    statuses = {name: root_status(session, name) for name in names}
    options = [((s.mark, Span(f" {name}  "), *s.line), name) for name, s in statuses.items()]
    picker = Picker("Root", options, names.index(session.root.name))
    if name := await pane.app.push_screen_wait(picker):
        session.roots.select(name)
        session.workflow.redraw()


def hold_root(pane: Pane, name: str) -> None:
    if not isinstance(stage := pane.workflow.stage, stages.Reviewing):
        return
    if stage.review.is_held(name) and (cause := stage.review.plan.roots[name].blocked_by):
        pane.say(f"{name} follows {cause}. Include that one first.", warning=True)
    else:
        pane.session.planner.toggle_root(name)


async def choose_workspace(pane: Pane) -> None:
    session = pane.session
    names = await pane.app.push_screen_wait(WorkspaceLoading(session.root))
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
