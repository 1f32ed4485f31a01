"""This dialog asks a question that `y` answers."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from iac_tui.present.text.lines import Line
from iac_tui.screens.dialogs.dialog import Dialog
from iac_tui.widgets.page import Page


class Question(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "agree"), Binding("n", "cancel")]

    def __init__(
        self, title: str, lines: list[Line], yes: str, no: str = "cancel", *, danger: bool
    ) -> None:
        super().__init__(title, ("y", yes), ("esc", no), danger=danger)
        self._lines = lines

    def body(self) -> ComposeResult:
        yield Page(self._lines)

    def action_agree(self) -> None:
        self.finish(True)
