"""A bar is one line across the screen, parts of which can be clicked."""

from collections.abc import Awaitable, Callable, Sequence

from msgspec import Struct
from rich.style import Style
from textual import events
from textual.strip import Strip
from textual.widget import Widget

from iac_tui.present.text.fitting import spread
from iac_tui.present.text.lines import Line
from iac_tui.present.text.wrapping import line_width
from iac_tui.widgets.painter import Painter


class Part(Struct, frozen=True):
    line: Line
    click: Callable[[], Awaitable[object]] | None = None
    selected: bool = False


class Bar(Widget):
    ALLOW_SELECT = False

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._parts: Sequence[Part] = ()
        self._sides: tuple[Line, Line] = (), ()
        self._painter: Painter | None = None

    def show(self, left: Line, right: Line = ()) -> None:
        self.show_parts([Part(left)], right)

    def show_parts(self, parts: Sequence[Part], right: Line = ()) -> None:
        self._parts = parts
        sides = tuple(span for part in parts for span in part.line), right
        if sides != self._sides:
            self._sides = sides
            self.refresh()

    def render_line(self, y: int) -> Strip:
        self._painter = self._painter or Painter(self)
        strip = self._painter.strip(spread(*self._sides, self.size.width), self.size.width)
        start = 0
        for part in self._parts:
            end = start + line_width(part.line)
            if part.selected:
                marked = strip.crop(start, end).apply_style(Style(reverse=True))
                return Strip.join([strip.crop(0, start), marked, strip.crop(end)])
            start = end
        return strip

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._painter = None

    def on_click(self, event: events.Click) -> None:
        x = event.get_content_offset_capture(self).x
        for part in self._parts:
            x -= line_width(part.line)
            if x < 0:
                if part.click is not None:
                    self.app.call_later(part.click)
                return
