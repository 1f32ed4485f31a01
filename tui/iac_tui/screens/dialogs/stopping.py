"""This dialog asks before an apply is stopped."""

from iac_tui.present.text.lines import text_lines
from iac_tui.screens.dialogs.question import Question

_FIRST = (
    "Nothing new will start. What is running will finish, and everything that is done is kept "
    "in the state."
)
_AGAIN = (
    "The providers will be told to stop, and provisioners killed. An object that is half made "
    "may be left tainted, or missing from the state. A provider that was told before is killed."
)


class Stopping(Question):
    def __init__(self, *, again: bool) -> None:
        title = "Interrupt what is running?" if again else "Stop the apply?"
        lines = text_lines(_AGAIN if again else _FIRST)
        super().__init__(title, lines, "interrupt" if again else "stop", "keep going", danger=again)
