"""Every dialog is drawn in the same box."""

from collections.abc import Iterable
from typing import ClassVar, TypeVar

from rich.console import RenderableType
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.renderables.background_screen import BackgroundScreen
from textual.screen import ModalScreen

from iac_tui.present.text.lines import Line, Role, Span
from iac_tui.widgets.dimmed import Dimmed
from iac_tui.widgets.themes import content

T = TypeVar("T")


def _hints(hints: Iterable[tuple[str, str]]) -> Content:
    spans = [
        span
        for key, does in hints
        for span in (Span("  "), Span(key, Role.ACCENT), Span(f" {does}", Role.MUTED))
    ]
    return content(tuple(spans[1:]))


class Dialog(ModalScreen[T | None], inherit_bindings=False):
    """`hints` pairs each key that the dialog takes with what that key does."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,ctrl+c", "cancel", priority=True),
        Binding("tab", "app.focus_next"),
        Binding("shift+tab", "app.focus_previous"),
    ]

    follows_width: ClassVar[bool] = False
    """Such a dialog gets the CSS class `narrow` or `wide`, and is drawn once more for it."""

    def __init__(self, title: str, *hints: tuple[str, str], danger: bool = False) -> None:
        super().__init__(classes="danger" if danger else None)
        self._heading: Line = (Span(title, Role.ERROR if danger else Role.ACCENT),)
        self._hints = hints
        self._was_resized = False
        self.HORIZONTAL_BREAKPOINTS = None if self.follows_width else []

    def on_resize(self, event: events.Resize) -> None:
        """The first resize only repeats the size that this screen and those below already have."""
        is_first, self._was_resized = not self._was_resized, True
        if is_first and event.size == self.size and not self.follows_width:
            event.prevent_default()
            event.stop()

    def render(self) -> RenderableType:
        below = super().render()
        return Dimmed(below.screen, below.color) if isinstance(below, BackgroundScreen) else below

    def body(self) -> ComposeResult:
        yield from ()

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = content(self._heading)
            box.border_subtitle = _hints(self._hints)
            yield from self.body()

    def offer(self, *hints: tuple[str, str]) -> None:
        """Replaces the hints, for a dialog whose keys depend on what it has found."""
        self.query_one(".box").border_subtitle = _hints(hints)

    def finish(self, result: T | None) -> None:
        """Keys that were already on their way may ask a second time."""
        if self.is_active:
            self.dismiss(result)

    def action_cancel(self) -> None:
        self.finish(None)
