"""A prompt is an input for one line after another."""

from dataclasses import dataclass

from textual import events
from textual.message import Message
from textual.widgets import Input


class Prompt(Input):
    """Takes Enter itself: a binding would run only after the keys that were typed ahead."""

    @dataclass
    class Entered(Message):
        line: str

    def __init__(self, *, classes: str) -> None:
        super().__init__(select_on_focus=False, classes=classes)

    def put(self, before: str, after: str = "") -> None:
        """Replaces the text, with the cursor between the two parts."""
        with self.prevent(Input.Changed):
            self.value, self.cursor_position = before + after, len(before)

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            event.stop()
            self._enter()

    def on_paste(self, event: events.Paste) -> None:
        """`Input` would drop all but the first line."""
        event.prevent_default().stop()
        *whole, last = event.text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        for line in whole:
            self.insert_text_at_cursor(line)
            self._enter()
        self.insert_text_at_cursor(last)

    def _enter(self) -> None:
        self.post_message(self.Entered(self.value))
        self.clear()
