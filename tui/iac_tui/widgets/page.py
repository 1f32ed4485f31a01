"""A page holds text to read, which is wrapped, and scrolled without a cursor."""

from collections.abc import Iterable

from iac_tui.present.text.lines import Line
from iac_tui.present.text.wrapping import wrap_all
from iac_tui.widgets.line_list import LineList


class Page(LineList):
    def __init__(
        self, lines: Iterable[Line] = (), *, id: str | None = None, classes: str | None = None
    ) -> None:
        super().__init__(id=id, classes=classes)
        self.shows_cursor = False
        self.lines = list(lines)
        self._rows: list[Line] = []
        self._height = 0

    def on_mount(self) -> None:
        self._wrap_all()

    def write(self, lines: Iterable[Line]) -> None:
        """Replaces the text, and goes to its start if it is not the same."""
        lines = list(lines)
        if lines != self.lines:
            self.lines = lines
            self._wrap_all()
            self.scroll_top(0)

    def extend(self, lines: Iterable[Line]) -> None:
        """Adds to the text, and keeps its end in view if it was."""
        at_end = self.scroll_offset.y >= self.count - self.size.height
        lines = list(lines)
        self.lines += lines
        self._rows += self._wrapped(lines)
        self.show(len(self._rows), self._rows.__getitem__)
        if at_end:
            self.scroll_top(self.count - self.size.height)

    def move_by(self, lines: int) -> None:
        self.scroll_top(self.scroll_offset.y + lines)

    def move_to(self, index: int) -> None:
        """A click has no cursor to move."""

    def on_resize(self) -> None:
        """Text that is being read at its end stays there when the room for it shrinks."""
        if self.scroll_offset.y and self.scroll_offset.y >= self.count - self._height:
            self.scroll_top(self.count - self.size.height)
        self._height = self.size.height

    def on_line_list_resized(self, message: LineList.Resized) -> None:
        message.stop()
        self._wrap_all()

    def _wrap_all(self) -> None:
        self._rows = self._wrapped(self.lines)
        self.show(len(self._rows), self._rows.__getitem__)

    def _wrapped(self, lines: list[Line]) -> list[Line]:
        return wrap_all(lines, self.text_width)
