"""This list shows the nodes of a walk: what has ended, then what runs, then what waits."""

from iac_core.events import Phase, Status
from iac_tui.present.graph.statuses import MARKS
from iac_tui.present.text.lines import Line, Role, Span
from iac_tui.present.text.meters import time_bar
from iac_tui.screens.walk_lines import node_name, node_row
from iac_tui.session.forecast import critical_path
from iac_tui.session.progress import Progress
from iac_tui.session.walk import Walk
from iac_tui.widgets.line_list import LineList

_ORDER = Status.DONE, Status.FAILED, Status.RUNNING, Status.QUEUED, Status.WAITING, Status.SKIPPED
_LEGEND = Span("█", Role.ACCENT), Span(" critical path", Role.MUTED)


class Operations(LineList):
    """Follows what is running until the user moves; then the cursor stays with its node."""

    def __init__(self, progress: Progress, *, classes: str) -> None:
        super().__init__(classes=classes)
        self.selected: int | None = None
        self.shows_cursor = False
        self._progress = progress
        self._of = ""
        self._walk: Walk | None = None
        self._rows: list[int] = []
        self._critical: set[int] = set()

    def follow(self) -> None:
        self.selected, self.shows_cursor = None, False

    def move_by(self, lines: int) -> None:
        super().move_by(lines if self.shows_cursor or abs(lines) > 1 else 0)

    def move_to(self, index: int) -> None:
        super().move_to(index)
        if self._rows:
            self.selected, self.shows_cursor = self._rows[self.cursor], True

    def on_line_list_resized(self) -> None:
        self.sync()

    def switch_to(self, progress: Progress, root: str) -> None:
        self._progress, self._of = progress, f" · {root}" * bool(root)

    def sync(self) -> None:
        walk = self._progress.walk
        if walk is not self._walk:
            self._walk = walk
            self.follow()
        if walk is None:
            self._rows = []
            self.clear()
            return
        applying = walk.phase is Phase.APPLY
        self._rows = [node for status in _ORDER for node in walk.listed[status]]
        self._critical = set(critical_path(walk)) if applying else set()
        title = Span(("Timeline" if applying else "Planning") + self._of, Role.HEADING)
        self.label((title,), _LEGEND if applying else ())
        if self.selected is None:
            self.cursor = len(walk.listed[Status.DONE])
            self.show(len(self._rows), lambda index: self._line(walk, self._rows[index]))
            self.scroll_top(self.cursor - self.size.height // 3)
        else:
            row = self._rows.index(self.selected)
            moved = None if row == self.cursor else row
            self.show(len(self._rows), lambda index: self._line(walk, self._rows[index]), moved)

    def _line(self, walk: Walk, node: int) -> Line:
        progress, width = self._progress, self.text_width
        now, status = progress.clock(), walk.status[node]
        name = MARKS[status], Span(" "), *node_name(walk, node)
        if walk.phase is not Phase.APPLY or node not in walk.started:
            return node_row(walk, node, name, now, width)
        room, critical = width // (3 if width > 100 else 5), node in self._critical
        origin, length = progress.phases[Phase.APPLY].started, progress.seconds(Phase.APPLY) or 1
        start, end = (
            (at - origin) / length for at in (walk.started[node], walk.ended.get(node, now))
        )
        role = Role.ERROR if status is Status.FAILED else Role.ACCENT if critical else Role.MUTED
        bar = time_bar(start, end, room, role, critical=critical)
        return *node_row(walk, node, name, now, width - room - 2), Span(" ▕", Role.MUTED), *bar
