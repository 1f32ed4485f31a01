"""The box that every dialog is drawn in."""

from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from iac_tui.present.lines import Line, Role, Span
from iac_tui.widgets.themes import content

T = TypeVar("T")


class Dialog(ModalScreen[T | None], inherit_bindings=False):
    """`hints` pairs each key that it takes with what that does."""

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
            hints = [
                span
                for key, does in self._hints
                for span in (Span("  "), Span(key, Role.ACCENT), Span(f" {does}", Role.MUTED))
            ]
            box.border_subtitle = content(tuple(hints[1:]))
            yield from self.body()

    def finish(self, result: T | None) -> None:
        """Keys that were already on their way may ask a second time."""
        if self.is_active:
            self.dismiss(result)

    def action_cancel(self) -> None:
        self.finish(None)
