"""This list shows the tree of what a state holds."""

from asyncio import to_thread

from iac_tui.present.state_tree import Entry, StateTree
from iac_tui.present.text.fitting import spread
from iac_tui.present.text.lines import Role, Span
from iac_tui.widgets.tree_list import TreeList


class EntryList(TreeList[Entry]):
    """Keeps its folds, its search and its cursor from one state to the next."""

    def __init__(self) -> None:
        super().__init__()
        self.state: StateTree | None = None
        self._search = ""
        self._toggled: frozenset[str] = frozenset()

    def load(self, state: StateTree | None) -> None:
        """The rows of another state cannot stand in while a search is made again."""
        self.state = state
        if state is None or self._search:
            self.list_rows([], lambda _: (), 0)
        self.search(self._search)

    def search(self, text: str) -> None:
        self._search, state = text, self.state
        self.label((Span("State", Role.HEADING),), (Span(f"/{text}" * bool(text), Role.WARNING),))
        if state and text:
            self.run_worker(self._find(state, text), exclusive=True)
        elif state:
            self._list(state, state.rows("", self._toggled))

    def toggle(self, row: Entry) -> None:
        self._toggled ^= {row.key}
        self.search(self._search)

    async def _find(self, state: StateTree, text: str) -> None:
        rows = await to_thread(state.rows, text, self._toggled)
        if (state, text) == (self.state, self._search):
            self._list(state, rows)

    def _list(self, state: StateTree, rows: list[Entry]) -> None:
        first = next((i for i, row in enumerate(rows) if not row.children), 0)
        otherwise = self.cursor if self.rows and not self._search else first
        self.list_rows(rows, lambda row: spread(*state.line(row), self.text_width), otherwise)
