"""This list is the table of roots, with the graph of their order at its left."""

from msgspec.structs import replace

from iac_tui.present.graph.lanes import Lanes
from iac_tui.present.plan.destination import PROTECTED
from iac_tui.present.plan.totals import Totals, badges, fitting_badges
from iac_tui.present.results import duration
from iac_tui.present.text.fitting import clip, spread
from iac_tui.present.text.lines import Line, Role, Span, cells
from iac_tui.present.text.wrapping import line_width
from iac_tui.session.root_table import root_row
from iac_tui.session.session import Session
from iac_tui.widgets.line_list import LineList

_TIME = 7
_ROOM_FOR_STATES = 110


class RootList(LineList):
    """Moving the cursor selects a root, and selecting one elsewhere moves the cursor."""

    def __init__(self, session: Session, *, classes: str) -> None:
        super().__init__(classes=classes, placeholder="No root is chosen.")
        self._session = session
        self._needs: object = None
        self.names: list[str] = []
        self._lanes = Lanes([], 0)
        self._widest = 0

    def move_to(self, index: int) -> None:
        super().move_to(index)
        if self.names:
            self._session.roots.select(self.names[self.cursor])
            self._session.workflow.redraw()

    def on_line_list_resized(self) -> None:
        self._needs = None
        self.sync()

    def sync(self, shown: str | None = None) -> None:
        """The cursor goes to the root `shown`, if it is not to be on the selected one."""
        roots = self._session.roots
        if roots.needs is not self._needs:
            self._lay_out()
        name = roots.selected.name if shown is None else shown
        row = self.names.index(name) if name in self.names else 0
        legend = Span(
            "a root depends on those above it on its line" * (self._lanes.columns > 1), Role.MUTED
        )
        self.label((Span("Roots", Role.HEADING),), (legend,))
        self.show(len(self.names), self._line, None if row == self.cursor else row)

    def _lay_out(self) -> None:
        needs = self._needs = self._session.roots.needs
        self.names = list(needs)
        rows = {name: row for row, name in enumerate(self.names)}
        edges = [[rows[need] for need in needs[name]] for name in self.names]
        self._lanes = Lanes(edges, max(2, self.text_width // 16))
        self._widest = max(map(cells, self.names), default=0)

    def _line(self, index: int) -> Line:
        name, repository = self.names[index], self._session.roots.repository
        row = root_row(self._session, name)
        edges = self._lanes.draw(index, row.status.mark, self.cursor)
        room = self.text_width - line_width(edges) - _TIME
        left = _cell((Span(name),), min(self._widest, room // 3))
        if self.text_width >= _ROOM_FOR_STATES and repository and name in repository.roots:
            left += _cell((Span(repository.roots[name].description, Role.MUTED),), room // 4)
        took = "" if row.seconds is None else duration(row.seconds)
        said = (PROTECTED, Span(" "), *row.status.line) if row.is_protected else row.status.line
        room -= line_width(left)
        counts = _counts(row.totals, room - line_width(said) - 2) if row.totals else ()
        rest = spread(said, counts, room)
        return *edges, *left, *rest, Span(took.rjust(_TIME), Role.MUTED)


def _counts(totals: Totals, width: int) -> Line:
    """The outputs give way first, and then the last counts. None is cut in the middle."""
    counts = fitting_badges(totals, width, " ")
    if line_width(counts) > width:
        counts = badges(replace(totals, outputs=0), " ")
    if line_width(counts) <= width:
        return counts
    while counts and line_width(counts) >= width:
        counts = counts[:-1]
    return *counts, Span("…", Role.MUTED)


def _cell(line: Line, width: int) -> Line:
    line = clip(line, width)
    return *line, Span(" " * (width - line_width(line) + 2))
