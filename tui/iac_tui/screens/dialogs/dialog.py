"""Every dialog is drawn in the same box."""

from collections.abc import Iterable
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen

from iac_tui.present.text.lines import Line, Role, Span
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

    def __init__(self, title: str, *hints: tuple[str, str], danger: bool = False) -> None:
        super().__init__(classes="danger" if danger else None)
        self._heading: Line = (Span(title, Role.ERROR if danger else Role.ACCENT),)
        self._hints = hints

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
