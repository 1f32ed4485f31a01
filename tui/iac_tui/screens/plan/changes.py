"""The tree of changes."""

from asyncio import Task, create_task, shield, to_thread

from msgspec.structs import replace

from iac_core.plans.model import Change, OutputChange
from iac_tui.present.fitting import spread
from iac_tui.present.lines import Line, Role, Span
from iac_tui.present.tree import Arrangement, ChangeTree, Grouping, Row
from iac_tui.runs.comparing import Differences
from iac_tui.runs.stages import Reviewing
from iac_tui.widgets.line_list import LineList


class ChangeList(LineList):
    """Keeps its folds from one plan to the next, and its cursor unless the news is elsewhere."""

    def __init__(self, *, classes: str) -> None:
        super().__init__(classes=classes)
        self.arrangement = Arrangement()
        self.rows: list[Row] = []
        self._changes: ChangeTree | None = None
        self._differences: Differences | None = None
        self._reading: Task[None] | None = None

    @property
    def row(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    def load(self, stage: Reviewing) -> None:
        self._changes, self._differences = ChangeTree(stage.review), stage.differences
        self._reading = None
        self.rearrange(self.arrangement)
        if stage.differences and not stage.problems and self.row and not self._differs(self.row):
            differing = (i for i, row in enumerate(self.rows) if self._differs(row))
            self.move_to(next(differing, self.cursor))

    def rearrange(self, arrangement: Arrangement) -> None:
        tree, current = self._changes, self.row
        if tree is None:
            return
        self.arrangement, self.rows = arrangement, tree.rows(arrangement)
        key = current and current.key
        cursor = next((i for i, row in enumerate(self.rows) if row.key == key), None)
        if cursor is None:
            cursor = next((i for i, row in enumerate(self.rows) if row.item is not None), 0)
        self.show(len(self.rows), lambda index: self._line(tree, self.rows[index]), cursor)
        self.label(self._title(), self._narrowing())
        self.post_message(self.Moved(self))

    async def search(self, text: str) -> None:
        """The first search of a plan reads all of its diffs, which must not hold up the keys."""
        if text and self._changes is not None:
            reading = self._reading or create_task(to_thread(self._changes.prepare_search))
            self._reading = reading
            await shield(reading)
        self.rearrange(replace(self.arrangement, search=text))

    def fold(self, opening: bool | None) -> bool:
        """Whether there was anything to do here: closing a leaf goes to its parent."""
        row = self.row
        if row is not None and row.foldable and opening is not row.is_open:
            self.rearrange(replace(self.arrangement, toggled=self.arrangement.toggled ^ {row.key}))
            return True
        if row is not None and opening is False:
            above = range(self.cursor - 1, -1, -1)
            self.move_to(next((i for i in above if self.rows[i].depth < row.depth), self.cursor))
            return True
        return False

    def _line(self, tree: ChangeTree, row: Row) -> Line:
        label, note = tree.line(row)
        if self._differs(row):
            note = (*note, Span(" ●", Role.ACCENT))
        return spread(label, note, self.text_width)

    def _differs(self, row: Row) -> bool:
        differences = self._differences
        if not differences or (row.foldable and row.is_open):
            return False
        return any(
            (isinstance(item, Change) and item.address in differences.altered)
            or (isinstance(item, OutputChange) and item.name in differences.outputs)
            for item in row.items
        )

    def _title(self) -> Line:
        grouping = self.arrangement.grouping
        by = "" if grouping is Grouping.MODULE else f" by {grouping.name.lower()}"
        return (Span(f"Changes{by}", Role.HEADING),)

    def _narrowing(self) -> Line:
        words = [f"only {kind.word}" for kind in self.arrangement.kinds]
        if self.arrangement.search:
            words.append(f"/{self.arrangement.search}")
        return (Span(" ".join(words), Role.WARNING),)
