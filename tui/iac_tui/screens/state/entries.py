"""The tree of what a state holds."""

from asyncio import to_thread

from iac_tui.present.fitting import spread
from iac_tui.present.lines import Role, Span
from iac_tui.present.state_tree import Entry, StateTree
from iac_tui.widgets.line_list import LineList


class EntryList(LineList):
    """Keeps its folds, its search and its cursor from one state to the next."""

    def __init__(self, *, classes: str) -> None:
        super().__init__(classes=classes)
        self.state: StateTree | None = None
        self.rows: list[Entry] = []
        self._search = ""
        self._toggled: frozenset[str] = frozenset()

    @property
    def entry(self) -> Entry | None:
        return self.rows[self.cursor] if self.rows else None

    def load(self, state: StateTree | None) -> None:
        """A search must be made again, and the rows of another state cannot stand in meanwhile."""
        self.state = state
        self._list(state.rows("", self._toggled) if state and not self._search else [])
        self.search(self._search)

    def search(self, text: str) -> None:
        self._search, state = text, self.state
        self.label((Span("State", Role.HEADING),), (Span(f"/{text}" * bool(text), Role.WARNING),))
        if state and text:
            self.run_worker(self._find(state, text), exclusive=True)
        elif state:
            self._list(state.rows("", self._toggled))

    def fold(self, opening: bool | None) -> bool:
        """Whether there was anything to do here: closing a leaf goes to its parent."""
        entry = self.entry
        if entry and entry.children and opening is not entry.is_open:
            self._toggled ^= {entry.key}
            self.search(self._search)
        elif entry and opening is False:
            above = range(self.cursor - 1, -1, -1)
            self.move_to(next((i for i in above if self.rows[i].depth < entry.depth), self.cursor))
        else:
            return False
        return True

    async def _find(self, state: StateTree, text: str) -> None:
        rows = await to_thread(state.rows, text, self._toggled)
        if (state, text) == (self.state, self._search):
            self._list(rows)

    def _list(self, rows: list[Entry]) -> None:
        key, state = self.entry.key if self.entry else "", self.state
        first = next((i for i, row in enumerate(rows) if not row.children), 0)
        fallback = self.cursor if self.rows and not self._search else first
        cursor = next((i for i, row in enumerate(rows) if row.key == key), fallback)
        self.rows = rows
        self.show(
            len(rows),
            lambda i: spread(*state.line(rows[i]), self.text_width) if state else (),
            cursor,
        )
        self.post_message(self.Moved(self))
