"""A picker chooses one of any number of options, which typing narrows."""

from collections.abc import Callable, Sequence
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from iac_tui.present.text.fitting import clip
from iac_tui.present.text.lines import Line, plain
from iac_tui.screens.dialogs.form import Form
from iac_tui.widgets.line_list import LineList

T = TypeVar("T")


class Picker(Form[T]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("down", "move(1)"), Binding("up", "move(-1)")]

    def __init__(
        self,
        title: str,
        options: Sequence[tuple[Line, T]],
        current: int = 0,
        preview: Callable[[T], object] = lambda _: None,
    ) -> None:
        """`preview` hears of each option that the cursor comes to."""
        super().__init__(title, ("↑↓", "move"), ("⏎", "choose"), ("esc", "cancel"))
        self._options = options
        self._matching = list(options)
        self._current = current
        self._preview = preview
        self._list = LineList(placeholder="Nothing matches.")
        self._list.can_focus = False

    def body(self) -> ComposeResult:
        yield Input(placeholder="Type to filter", compact=True)
        yield self._list

    def on_mount(self) -> None:
        self._list.styles.height = min(len(self._options), 12)
        self._list.show(len(self._options), self._line, self._current)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._narrow(event.value)

    def leave_field(self, submitted: bool) -> None:
        if submitted:
            self._choose()

    def on_line_list_toggled(self) -> None:
        self._choose()

    def on_line_list_moved(self) -> None:
        if self._matching:
            self._preview(self._matching[self._list.cursor][1])

    def action_move(self, lines: int) -> None:
        self._list.move_by(lines)

    def _narrow(self, text: str) -> None:
        words = text.casefold().split()
        self._matching = [
            option
            for option in self._options
            if all(word in plain(option[0]).casefold() for word in words)
        ]
        self._matching.sort(key=lambda o: not plain(o[0]).casefold().startswith(text.casefold()))
        self._list.show(len(self._matching), self._line, 0 if words else self._current)
        self.on_line_list_moved()

    def _line(self, index: int) -> Line:
        return clip(self._matching[index][0], self._list.text_width)

    def _choose(self) -> None:
        if self._matching:
            self.finish(self._matching[self._list.cursor][1])
