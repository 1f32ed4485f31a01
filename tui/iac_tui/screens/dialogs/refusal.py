"""This dialog says why something that the user asked for was not done."""

from collections.abc import Iterable

from textual.app import ComposeResult

from iac_core.diagnostics import Diagnostic
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.screens.dialogs.dialog import Dialog
from iac_tui.widgets.page import Page


class Refusal(Dialog[None]):
    def __init__(self, title: str, diagnostics: Iterable[Diagnostic]) -> None:
        super().__init__(title, ("esc", "close"), danger=True)
        self._lines = diagnostics_lines(diagnostics)

    def body(self) -> ComposeResult:
        yield Page(self._lines)
