"""A tree list shows rows that fold, and that a search narrows."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Generic, Protocol, TypeVar

from iac_tui.present.text.lines import Line
from iac_tui.widgets.line_list import LineList


class TreeRow(Protocol):
    """A row stands after its parent, one level deeper, and only while the parent is open."""

    @property
    def key(self) -> object:
        """The key is the same for the same thing when the rows are listed again."""

    @property
    def depth(self) -> int: ...

    @property
    def children(self) -> Sequence[object]: ...

    @property
    def is_open(self) -> bool: ...


R = TypeVar("R", bound=TreeRow)


class TreeList(LineList, Generic[R]):
    def __init__(self) -> None:
        super().__init__(classes="pane first")
        self.rows: Sequence[R] = ()

    @property
    def row(self) -> R | None:
        return self.rows[self.cursor] if self.rows else None

    @abstractmethod
    def search(self, text: str) -> None:
        """Lists only what matches, without holding up the keys."""

    @abstractmethod
    def toggle(self, row: R) -> None:
        """Folds or unfolds a row that has children."""

    def clear_filter(self) -> None:
        """Lists again whatever is left out by other means than the search."""

    def fold(self, opening: bool | None) -> bool:
        """Says whether there was anything to do here. Closing a leaf goes to its parent."""
        row = self.row
        if row is not None and row.children and opening is not row.is_open:
            self.toggle(row)
        elif row is not None and opening is False:
            above = range(self.cursor - 1, -1, -1)
            self.move_to(next((i for i in above if self.rows[i].depth < row.depth), self.cursor))
        else:
            return False
        return True

    def list_rows(self, rows: Sequence[R], line_of: Callable[[R], Line], otherwise: int) -> None:
        """The cursor stays with its row. If that is gone, it goes to the index `otherwise`."""
        key = None if self.row is None else self.row.key
        cursor = next((i for i, row in enumerate(rows) if row.key == key), otherwise)
        self.rows = rows
        self.show(len(rows), lambda index: line_of(rows[index]), cursor)
        self.report_move()
