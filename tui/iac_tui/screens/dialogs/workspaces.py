"""This dialog asks the backend for its workspaces."""

from textual.app import ComposeResult

from iac_core.diagnostics import DiagnosticError
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.text.lines import Role, text_lines
from iac_tui.screens.dialogs.dialog import Dialog
from iac_tui.session.open_root import OpenRoot
from iac_tui.widgets.page import Page

_ONLY_ONE = "There is no other workspace. To make one, run:\n\n  iac-tui workspace new NAME"


class WorkspaceLoading(Dialog[list[str]]):
    """Waits for the backend. It stays open only to say why there is nothing to choose from."""

    def __init__(self, root: OpenRoot) -> None:
        super().__init__("Workspace", ("esc", "cancel"))
        self._root = root
        self._page = Page(text_lines("Asking the backend…", Role.MUTED))

    def body(self) -> ComposeResult:
        yield self._page

    def on_mount(self) -> None:
        self.run_worker(self._list())

    async def _list(self) -> None:
        try:
            names = await self._root.follow(self._root.api.workspaces.names())
        except DiagnosticError as error:
            self._page.write(diagnostics_lines(error.diagnostics))
            return
        if names == [self._root.workspace]:
            self._page.write(text_lines(_ONLY_ONE))
        else:
            self.finish(names)
