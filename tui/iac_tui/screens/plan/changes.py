"""This list shows the tree of changes."""

from asyncio import Task, create_task, shield, to_thread
from functools import partial

from msgspec.structs import replace
from textual import work

from iac_core.plans.model import Change, OutputChange
from iac_tui.present.plan.grouping import Grouping, Row, RowKey
from iac_tui.present.plan.review import Item
from iac_tui.present.plan.row_text import roots_of
from iac_tui.present.plan.tree import Arrangement, ChangeTree
from iac_tui.present.text.fitting import spread
from iac_tui.present.text.lines import Line, Role, Span
from iac_tui.session.stages import Refreshing, Reviewing
from iac_tui.widgets.tree_list import TreeList


class ChangeList(TreeList[Row]):
    """Keeps its folds from one plan to the next, and its cursor unless the news is elsewhere."""

    def __init__(self) -> None:
        super().__init__()
        self.arrangement = Arrangement()
        self.no_match = ""
        """The list says this when a search or a filter has left it empty."""
        self._changes: ChangeTree | None = None
        self._stage: Reviewing | None = None
        self._reading: Task[None] | None = None
        self._lost: tuple[RowKey, RowKey] | None = None
        """A refresh took the first row from under the cursor, which waits on the second."""

    @property
    def stage(self) -> Reviewing:
        assert self._stage is not None, "loaded before it is shown"
        return self._stage

    def load(self, stage: Reviewing) -> None:
        earlier = self._stage or stage
        self._changes, self._stage = ChangeTree(stage.review, self._changes), stage
        self._reading = None
        begins = isinstance(stage, Refreshing) and stage.covered is earlier
        if self.row and (begins or isinstance(earlier, Refreshing)):
            self._update_in_place(self.row)
            return
        self._lost = None
        self.rearrange(self.arrangement)
        if earlier.review.plan.round != stage.review.plan.round:
            self.move_to(next((i for i, row in enumerate(self.rows) if row.item is not None), 0))
        elif stage.differences and not stage.problems and self.row and not self._differs(self.row):
            differing = (i for i, row in enumerate(self.rows) if self._differs(row))
            self.move_to(next(differing, self.cursor))

    def rearrange(self, arrangement: Arrangement) -> None:
        tree = self._changes
        if tree is None:
            return
        self.arrangement, rows = arrangement, tree.rows(arrangement)
        first = next((i for i, row in enumerate(rows) if row.item is not None), 0)
        is_narrowed = arrangement.search.strip() or arrangement.kinds
        self.placeholder = self.no_match if is_narrowed else "The last plan had no changes."
        self.list_rows(rows, partial(self._line, tree), first)
        self.label(self._title(), self._narrowing())

    def go_to_root(self, name: str) -> None:
        review = self.stage.review
        rows = (i for i, row in enumerate(self.rows) if roots_of(review, row) == [name])
        self.move_to(next(rows, self.cursor))

    def go_to_item(self, item: Item) -> None:
        if self._changes is not None:
            self.rearrange(self._changes.showing(self.arrangement, item))
            having = (i for i, row in enumerate(self.rows) if row.has(item))
            self.move_to(max(having, default=self.cursor))

    def search(self, text: str) -> None:
        self._find(text)

    def clear_filter(self) -> None:
        self.rearrange(replace(self.arrangement, kinds=frozenset()))

    def toggle(self, row: Row) -> None:
        self.rearrange(replace(self.arrangement, toggled=self.arrangement.toggled ^ {row.key}))

    def _update_in_place(self, row: Row) -> None:
        """A row that only drift explains is missing until its object has been read again."""
        key = self._lost[0] if self._lost and self._lost[1] == row.key else row.key
        cursor, top = self.cursor, self.scroll_offset.y
        self.rearrange(self.arrangement)
        places = {each.key: index for index, each in enumerate(self.rows)}
        self.move_to(places.get(key, places.get(row.key, cursor)))
        self._lost = (key, self.row.key) if self.row and key not in places else None
        if top or cursor >= self.size.height:
            self.scroll_top(top + self.cursor - cursor)

    @work(exclusive=True)
    async def _find(self, text: str) -> None:
        """The first search of a plan reads all of its diffs."""
        if text and self._changes is not None:
            self._reading = self._reading or create_task(to_thread(self._changes.prepare_search))
            await shield(self._reading)
        self.rearrange(replace(self.arrangement, search=text))

    def _line(self, tree: ChangeTree, row: Row) -> Line:
        label, note = tree.line(row)
        if self._differs(row):
            note = (*note, Span(" ●", Role.ACCENT))
        return spread(label, note, self.text_width)

    def _differs(self, row: Row) -> bool:
        differences = self.stage.differences
        if not differences or (row.children and row.is_open):
            return False
        return any(
            (isinstance(item, Change) and item.address in own.altered)
            or (isinstance(item, OutputChange) and item.name in own.outputs)
            for item in row.items
            if (own := differences.get(self.stage.review.owner(item).root))
        )

    def _title(self) -> Line:
        grouping = self.arrangement.grouping
        usual = "" if self.stage.review.lone else " by root"
        by = usual if grouping is Grouping.MODULE else f" by {grouping.name.lower()}"
        return (Span(f"Changes{by}", Role.HEADING),)

    def _narrowing(self) -> Line:
        words = [f"only {kind.word}" for kind in self.arrangement.kinds]
        if self.arrangement.search:
            words.append(f"/{self.arrangement.search}")
        return (Span(" ".join(words), Role.WARNING),)
