"""This pane shows a diff that can be folded, and reveals a secret only until the cursor moves."""

from collections.abc import Callable

from msgspec.structs import replace

from iac_tui.present.diff.view import DiffLine, View
from iac_tui.present.text.lines import Line, Role, Span, plain
from iac_tui.present.text.wrapping import line_width, wrap
from iac_tui.widgets.line_list import SideList


class DiffPane(SideList):
    def __init__(self, *, classes: str) -> None:
        super().__init__(classes=classes)
        self.view = View()
        self.lines: list[DiffLine] = []
        self._draw: Callable[[View], list[DiffLine]] = lambda _: []
        self._title: Line = ()

    @property
    def line(self) -> DiffLine | None:
        return self.lines[self.cursor] if self.lines else None

    @property
    def has_secret(self) -> bool:
        return self.view.revealed is not None or any(line.secret is not None for line in self.lines)

    def load(
        self,
        draw: Callable[[View], list[DiffLine]],
        title: Line = (),
        subtitle: Line = (),
        *,
        keep_place: bool = False,
    ) -> None:
        self._draw, self._title = draw, title
        self.label(title, subtitle)
        if not keep_place:
            self.cursor = 0
            self.scroll_top(0)
        toggled = self.view.toggled if keep_place else frozenset()
        self.look(replace(self.view, toggled=toggled, revealed=None))

    def look(self, view: View) -> None:
        """A title that the border cuts short is given whole, above the diff."""
        self.view = replace(view, width=self.text_width)
        lines = self._draw(self.view)
        if line_width(self._title) >= self.text_width:
            whole = (Span(plain(self._title), Role.MUTED),)
            lines = [*map(DiffLine, wrap(whole, self.text_width)), *lines]
        self.lines = lines
        self.show(len(lines), lambda index: lines[index].line)

    def unfold_all(self) -> None:
        self.look(replace(self.view, unfold_all=not self.view.unfold_all, toggled=frozenset()))

    def fold(self, opening: bool | None) -> bool:
        """Says whether the line under the cursor could be opened or closed as asked."""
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

    def on_blur(self) -> None:
        self.conceal()

    def on_line_list_resized(self) -> None:
        self.look(self.view)
