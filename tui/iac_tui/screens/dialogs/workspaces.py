"""Chooses among the backend's workspaces."""

from textual.app import ComposeResult

from iac_core.diagnostics import DiagnosticError
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.lines import Role, Span, text_lines
from iac_tui.runs.session import Session
from iac_tui.screens.dialogs.dialog import Dialog
from iac_tui.screens.dialogs.picker import Picker
from iac_tui.widgets.page import Page

_ONLY_ONE = "There is no other workspace. To make one, run:\n\n  iac-tui workspace new NAME"


class Workspaces(Dialog[str]):
    """Waits for the backend, then gives way to a picker. The current one is no choice."""

    def __init__(self, session: Session) -> None:
        super().__init__("Workspace", ("esc", "cancel"))
        self._session = session
        self._page = Page(text_lines("Asking the backend…", Role.MUTED))

    def body(self) -> ComposeResult:
        yield self._page

    def on_mount(self) -> None:
        self.run_worker(self._choose())

    async def _choose(self) -> None:
        engine = self._session.engine
        try:
            names = await engine.run(lambda project: project.workspaces())
        except DiagnosticError as error:
            self._page.write(diagnostics_lines(error.diagnostics))
            return
        current = (await engine.opened()).workspace
        if names == [current]:
            self._page.write(text_lines(_ONLY_ONE))
            return
        options = [((Span(n), Span("  current" * (n == current), Role.MUTED)), n) for n in names]
        self.query_one(".box").display = False
        picker = Picker("Workspace", options, names.index(current) if current in names else 0)
        chosen = await self.app.push_screen_wait(picker)
        self.finish(None if chosen == current else chosen)
