"""Asks before an apply is stopped."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from iac_tui.present.lines import text_lines
from iac_tui.screens.dialogs.dialog import Dialog
from iac_tui.widgets.page import Page

_FIRST = (
    "Nothing new will start. What is running will finish, and everything that is done is kept "
    "in the state."
)
_AGAIN = (
    "The providers will be told to stop, and provisioners killed. An object that is half made "
    "may be left tainted, or missing from the state."
)


class Stopping(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "agree"), Binding("n", "cancel")]

    def __init__(self, *, again: bool) -> None:
        title = "Interrupt what is running?" if again else "Stop the apply?"
        hints = ("y", "interrupt" if again else "stop"), ("esc", "keep going")
        super().__init__(title, *hints, danger=again)
        self._text = _AGAIN if again else _FIRST

    def body(self) -> ComposeResult:
        yield Page(text_lines(self._text))

    def action_agree(self) -> None:
        self.finish(True)
