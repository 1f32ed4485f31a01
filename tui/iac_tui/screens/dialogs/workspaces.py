"""Lists the backend's workspaces."""

from textual.app import ComposeResult

from iac_core.diagnostics import DiagnosticError
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.text.lines import Role, text_lines
from iac_tui.screens.dialogs.dialog import Dialog
from iac_tui.session.session import Session
from iac_tui.widgets.page import Page

_ONLY_ONE = "There is no other workspace. To make one, run:\n\n  iac-tui workspace new NAME"


class Workspaces(Dialog[list[str]]):
    """Waits for the backend. It stays open only to say why there is nothing to choose from."""

    def __init__(self, session: Session) -> None:
        super().__init__("Workspace", ("esc", "cancel"))
        self._session = session
        self._page = Page(text_lines("Asking the backend…", Role.MUTED))

    def body(self) -> ComposeResult:
        yield self._page

    def on_mount(self) -> None:
        self.run_worker(self._list())

    async def _list(self) -> None:
        engine = self._session.engine
        try:
            names = await engine.follow(engine.root.workspaces.names())
        except DiagnosticError as error:
            self._page.write(diagnostics_lines(error.diagnostics))
            return
        if names == [engine.workspace]:
            self._page.write(text_lines(_ONLY_ONE))
        else:
            self.finish(names)
