"""A diff that can be folded, and that shows a secret only until the cursor moves."""

from collections.abc import Callable

from msgspec.structs import replace

from iac_tui.present.view import DiffLine, View
from iac_tui.widgets.line_list import LineList


class DiffPane(LineList):
    def __init__(self, *, classes: str) -> None:
        super().__init__(classes=classes)
        self.view = View()
        self.lines: list[DiffLine] = []
        self.shows_cursor = False
        self._draw: Callable[[View], list[DiffLine]] = lambda _: []

    @property
    def line(self) -> DiffLine | None:
        return self.lines[self.cursor] if self.lines else None

    def load(self, draw: Callable[[View], list[DiffLine]], *, keep_place: bool = False) -> None:
        self._draw = draw
        if not keep_place:
            self.cursor = 0
            self.scroll_top(0)
        toggled = self.view.toggled if keep_place else frozenset()
        self.look(replace(self.view, toggled=toggled, revealed=None))

    def look(self, view: View) -> None:
        self.view = replace(view, width=self.text_width)
        self.lines = lines = self._draw(self.view)
        self.show(len(lines), lambda index: lines[index].line)

    def fold(self, opening: bool | None) -> bool:
        """Whether the line under the cursor could be opened or closed as asked."""
        line = self.line
        if line is None or line.fold is None or opening is line.is_open:
            return False
        self.look(self.view.toggle(line.fold))
        folds = (index for index, other in enumerate(self.lines) if other.fold == line.fold)
        self.move_to(next(folds, self.cursor))
        return True

    def reveal(self) -> None:
        """Shows the secret at the cursor, or else the next one."""
        if self.view.revealed is not None:
            self.conceal()
            return
        onward = [*range(self.cursor, len(self.lines)), *range(self.cursor)]
        index = next((i for i in onward if self.lines[i].secret is not None), None)
        if index is not None:
            self.screen.set_focus(self)
            self.move_to(index)
            self.look(replace(self.view, revealed=self.lines[index].secret))

    def conceal(self) -> None:
        if self.view.revealed is not None:
            self.look(replace(self.view, revealed=None))

    def move_to(self, index: int) -> None:
        self.conceal()
        super().move_to(index)

    def on_focus(self) -> None:
        self.shows_cursor = True

    def on_blur(self) -> None:
        self.shows_cursor = False
        self.conceal()

    def on_line_list_resized(self) -> None:
        self.look(self.view)
