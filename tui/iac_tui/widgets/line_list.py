"""A line list can have any length, since it builds and draws only the lines in view."""

from collections.abc import Callable
from dataclasses import dataclass

from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from iac_tui.present.text.fitting import clip
from iac_tui.present.text.lines import Line, Role, Span
from iac_tui.present.text.wrapping import line_width, wrap
from iac_tui.widgets.commands import bindings
from iac_tui.widgets.painter import Painter
from iac_tui.widgets.themes import content

_CURSOR = Span("▌", Role.ACCENT)
_GUTTER = Span(" ")


class LineList(ScrollView, can_focus=True, inherit_bindings=False):
    """A list with the CSS class `pane` has a border with titles."""

    ALLOW_SELECT = False
    ALLOW_MAXIMIZE = False
    BINDINGS = bindings(
        "down", "up", "close", "open", "choose", "top", "bottom", "next_page", "previous_page"
    )

    @dataclass
    class Moved(Message):
        """The user moved the cursor."""

        lines: "LineList"

        @property
        def control(self) -> "LineList":
            return self.lines

    @dataclass
    class Toggled(Message):
        """The user asked to open the line (True), close it (False), or do whichever applies."""

        lines: "LineList"
        opening: bool | None

        @property
        def control(self) -> "LineList":
            return self.lines

    class Resized(Message):
        """The room for text has changed."""

    def __init__(
        self, *, id: str | None = None, classes: str | None = None, placeholder: str = ""
    ) -> None:
        super().__init__(id=id, classes=classes)
        self.placeholder = placeholder
        """The list shows this text while it has no lines."""
        self.count = 0
        self.cursor = 0
        self.shows_cursor = True
        self.text_width = 78
        """This leaves room for the cursor, a gap and a scrollbar. It is kept while hidden."""
        self._line_at: Callable[[int], Line] = lambda _: ()
        self._painters: dict[str, Painter] = {}
        self._built: dict[int, Line] = {}
        self._drawn: dict[int, tuple[Line, str]] = {}
        self._labels: tuple[Line, Line] = (), ()
        self._fitted: tuple[Line, Line] = (), ()

    def show(self, count: int, line_at: Callable[[int], Line], cursor: int | None = None) -> None:
        """`line_at` is asked for each line as it comes into view."""
        self.count, self._line_at, self._built = count, line_at, {}
        self.virtual_size = Size(0, count or len(self._placeholder_lines()))
        self.cursor = max(0, min(self.cursor if cursor is None else cursor, count - 1))
        if cursor is not None:
            self.bring_into_view(self.cursor)
        self._redraw()

    def clear(self) -> None:
        self.show(0, lambda _: ())

    def label(self, title: Line, subtitle: Line = ()) -> None:
        if (title, subtitle) != self._labels:
            self._labels = title, subtitle
            self._fit_labels()

    def bring_into_view(self, index: int) -> None:
        height = self.size.height
        margin = min(2, max(0, (height - 1) // 2))
        top = max(min(self.scroll_offset.y, index - margin), index + margin + 1 - height)
        self.scroll_top(top if height else 0)

    def scroll_top(self, index: int) -> None:
        self.scroll_to(y=max(0, index), animate=False, force=True)

    def move_to(self, index: int) -> None:
        self.cursor = max(0, min(index, self.count - 1))
        self.bring_into_view(self.cursor)
        self._redraw()
        self.report_move()

    def report_move(self) -> None:
        # A message bubbles no further than its sender, which is by default whoever is running.
        self.post_message(self.Moved(self).set_sender(self))

    def move_by(self, lines: int) -> None:
        self.move_to(self.cursor + lines)

    def render_line(self, y: int) -> Strip:
        line, backdrop = self._drawn[y] = self._look(y + self.scroll_offset.y)
        if backdrop not in self._painters:
            self._painters[backdrop] = Painter(self, backdrop)
        return self._painters[backdrop].strip(line, self.size.width)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._painters.clear()

    def on_resize(self) -> None:
        width = self.outer_size.width - self.styles.gutter.width - 3
        if width > 0 and width != self.text_width:
            self.text_width = width
            self.post_message(self.Resized())
        self._built.clear()
        self._redraw()
        self._fit_labels()
        if self.shows_cursor:
            self.bring_into_view(self.cursor)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and (index := offset.y + self.scroll_offset.y) < self.count:
            if index == self.cursor and self.shows_cursor:
                self.action_choose()
            else:
                self.move_to(index)

    def action_down(self) -> None:
        self.move_by(1)

    def action_up(self) -> None:
        self.move_by(-1)

    def action_top(self) -> None:
        self.move_by(-self.count)

    def action_bottom(self) -> None:
        self.move_by(self.count)

    def action_next_page(self) -> None:
        self.move_by(max(1, self.size.height - 1))

    def action_previous_page(self) -> None:
        self.move_by(-max(1, self.size.height - 1))

    def action_open(self) -> None:
        self.post_message(self.Toggled(self, True))

    def action_close(self) -> None:
        self.post_message(self.Toggled(self, False))

    def action_choose(self) -> None:
        self.post_message(self.Toggled(self, None))

    def _look(self, index: int) -> tuple[Line, str]:
        """Gives a line with its gutter, and the backdrop for it."""
        if index >= self.count:
            lines = [] if self.count else self._placeholder_lines()
            return (_GUTTER, *lines[index]) if index < len(lines) else (), ""
        if index not in self._built:
            self._built[index] = self._line_at(index)
        if index != self.cursor or not self.shows_cursor:
            return (_GUTTER, *self._built[index]), ""
        return (_CURSOR, *self._built[index]), self._highlight()

    def _highlight(self) -> str:
        active = self.has_focus or not self.can_focus
        if self.app.native_ansi_color:
            # The terminal's own colours cannot be mixed.
            return "reverse" if active else ""
        return f"on $primary {22 if active else 8}%"

    def _placeholder_lines(self) -> list[Line]:
        return wrap((Span(self.placeholder, Role.MUTED),), self.text_width)

    def _redraw(self) -> None:
        """Redraws only the rows that differ, since drawing costs far more than comparing."""
        top = self.scroll_offset.y
        for y in range(self.size.height):
            if self._look(top + y) != self._drawn.get(y):
                self.refresh_line(top + y)

    def _fit_labels(self) -> None:
        """Setting a title redraws the whole list, even if the title is the same."""
        title, subtitle = (clip(line, self.text_width - 1) for line in self._labels)
        if (title, subtitle) == self._fitted:
            return
        self._fitted = title, subtitle
        self.border_title = content(title) if line_width(title) else None
        self.border_subtitle = content(subtitle) if line_width(subtitle) else None


class SideList(LineList):
    """A side list is read from another list, so it has a cursor only while it has the focus."""

    def on_mount(self) -> None:
        self.shows_cursor = False

    def on_focus(self) -> None:
        self.shows_cursor = True

    def on_blur(self) -> None:
        self.shows_cursor = False
