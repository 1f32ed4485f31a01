"""The Graph tab shows the dependency graph of the latest plan or apply, as it is walked."""

from collections import Counter
from dataclasses import dataclass

from msgspec.structs import replace
from textual import on
from textual.app import ComposeResult
from textual.message import Message

from iac_core.events import Phase, Status
from iac_core.plans.model import Change, OutputChange
from iac_tui.present.graph.folding import Folding, Vertex, fold_graph
from iac_tui.present.graph.lanes import Lanes
from iac_tui.present.graph.planned import PlannedChanges, totals_at
from iac_tui.present.graph.statuses import DEFERRED, MARKS, counts_line
from iac_tui.present.plan.items import item_kind
from iac_tui.present.plan.totals import fitting_badges, sentence
from iac_tui.present.text.addresses import some_of
from iac_tui.present.text.fitting import spread
from iac_tui.present.text.lines import Line, Role, Span, bold, counted
from iac_tui.present.text.wrapping import line_width
from iac_tui.screens.editor import edit
from iac_tui.screens.pane import Pane
from iac_tui.screens.walk_lines import log_line, node_details, node_name, node_row
from iac_tui.session.progress import Progress
from iac_tui.session.session import Session
from iac_tui.session.stages import Reviewing
from iac_tui.session.walk import Walk
from iac_tui.widgets.commands import bindings
from iac_tui.widgets.keys import Keys
from iac_tui.widgets.line_list import LineList
from iac_tui.widgets.page import Page

_URGENCY = Status.FAILED, Status.RUNNING, Status.QUEUED, Status.WAITING, Status.SKIPPED, Status.DONE
_MOST_NAMED = 8
_NO_GRAPH = "A plan or an apply draws its graph here."


class GraphTab(Pane):
    BINDINGS = bindings("values", "follow", "edit")

    @dataclass
    class DiffWanted(Message):
        """The user asked to see this change in the review."""

        item: Change | OutputChange

    def __init__(self, session: Session, keys: Keys) -> None:
        super().__init__(session, keys)
        self._graph = LineList(id="graph", classes="pane first", placeholder=_NO_GRAPH)
        self._details = Page(id="node", classes="pane")
        self._walk: Walk | None = None
        self._folding = Folding()
        self._following = True
        self._vertices: list[Vertex] = []
        self._rows: dict[int, int] = {}
        self._lanes = Lanes([], 0)
        self._planned: PlannedChanges | None = None

    def compose(self) -> ComposeResult:
        yield from (self._graph, self._details)

    @property
    def _progress(self) -> Progress:
        return self.workflow.progress_of(self.session.root.name)

    def sync(self) -> None:
        if self._progress.walk is not self._walk:
            self._walk, self._following = self._progress.walk, True
            self._lay_out()
        self._follow_review()
        walk, cursor = self._walk, None
        self._details.display = bool(self._vertices)
        if walk is None or not self._vertices:
            self._graph.label((Span("Graph", Role.HEADING),))
            self._graph.clear()
            return
        if self._following:
            active = (n for s in (Status.RUNNING, Status.FAILED) for n in walk.listed[s])
            cursor = next((self._rows[node] for node in active if node in self._rows), None)
        name = self.workflow.round_name.lower()
        title = Span(
            f"{walk.phase.value.capitalize()} graph{' of ' * bool(name)}{name}", Role.HEADING
        )
        self._graph.label(
            (title,), (Span("a node depends on those above it on its line", Role.MUTED),)
        )
        self._graph.show(len(self._vertices), lambda row: self._line(walk, row), cursor)
        self._show_details(walk, self._graph.cursor)

    def status(self) -> Line:
        if self._walk is None:
            return ()
        later = self._walk.deferred_counts
        counts = self._walk.counts - later
        return counts_line(counts, words=len(counts) + bool(later) == 1, deferred=later.total())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "follow":
            return self.workflow.busy and not self._following
        return self._walk is not None and (
            action != "edit" or (not self.workflow.busy and bool(self._vertices))
        )

    def action_values(self) -> None:
        self._refold(replace(self._folding, values=not self._folding.values))

    def action_follow(self) -> None:
        self._following = True
        self.sync()

    def action_edit(self) -> None:
        node = self._vertices[self._graph.cursor].members[0]
        if self._walk and (place := self._walk.nodes[node].range):
            edit(self, place, self.session.root.name)

    @on(LineList.Moved, "#graph")
    def _moved(self) -> None:
        self._following = False
        self.sync()

    @on(LineList.Resized)
    def _resized(self) -> None:
        self._lay_lanes()
        self.sync()

    @on(LineList.Toggled, "#graph")
    def _toggled(self, event: LineList.Toggled) -> None:
        if self._vertices:
            vertex = self._vertices[self._graph.cursor]
            if event.opening is None and not vertex.fold and (changes := self._changes(vertex)):
                self.post_message(self.DiffWanted(changes[0]))
                return
            opening = bool(vertex.fold) if event.opening is None else event.opening
            if fold := vertex.fold if opening else vertex.within:
                self._refold(replace(self._folding, toggled=self._folding.toggled ^ {fold}))

    def _follow_review(self) -> None:
        stage, walk, review = self.workflow.stage, self._walk, None
        is_planned = walk and walk.phase is Phase.PLAN and not self.workflow.busy
        if is_planned and isinstance(stage, Reviewing) and not stage.problems:
            review = stage.review.roots.get(self.session.root.name)
        if review is not (self._planned and self._planned.review):
            self._planned = PlannedChanges(review) if review else None

    def _changes(self, vertex: Vertex) -> list[Change | OutputChange]:
        walk, planned = self._walk, self._planned
        return planned.at(walk.nodes[n].label for n in vertex.members) if walk and planned else []

    def _refold(self, folding: Folding) -> None:
        members = self._vertices[self._graph.cursor].members if self._vertices else []
        self._folding = folding
        self._lay_out()
        self.sync()
        self._graph.move_to(min((self._rows[n] for n in members if n in self._rows), default=0))

    def _lay_out(self) -> None:
        walk = self._walk
        self._vertices = fold_graph(walk.nodes, walk.order, self._folding) if walk else []
        self._rows = {n: row for row, vertex in enumerate(self._vertices) for n in vertex.members}
        self._lay_lanes()

    def _lay_lanes(self) -> None:
        self._lanes = Lanes([v.waits_for for v in self._vertices], self.screen.size.width // 8)

    def _line(self, walk: Walk, row: int) -> Line:
        vertex = self._vertices[row]
        counts = Counter(walk.status[node] for node in vertex.members if node not in walk.deferred)
        deferred = len(vertex.members) - counts.total()
        mark = DEFERRED if deferred else MARKS[next(filter(counts.get, _URGENCY))]
        changes = self._changes(vertex) if mark is MARKS[Status.DONE] else []
        if changes:
            kind = item_kind(changes[0])
            mark = Span(kind.symbol, kind.role)
        edges = self._lanes.draw(row, mark, self._graph.cursor)
        name = Span("▸ " if vertex.fold else "  ", Role.MUTED), *self._title(walk, vertex)
        width = self._graph.text_width - self._lanes.columns * 2 - 1
        if self._planned and counts.keys() == {Status.DONE} and not deferred:
            note = fitting_badges(totals_at(changes), width - line_width(name) - 2, " ")
            return *edges, *spread(name, note, width)
        if vertex.fold:
            return *edges, *spread(name, counts_line(counts, words=False, deferred=deferred), width)
        return *edges, *node_row(walk, vertex.members[0], name, self._progress.clock(), width)

    def _title(self, walk: Walk, vertex: Vertex) -> Line:
        if vertex.fold == vertex.label:
            return (Span(vertex.label, Role.HEADING),)
        many = (Span(f" ×{len(vertex.members):,}", Role.MUTED),) if vertex.fold else ()
        return *node_name(walk, vertex.members[0], vertex.label), *many

    def _show_details(self, walk: Walk, row: int) -> None:
        vertex = self._vertices[row]
        node = min(vertex.members, key=lambda member: _URGENCY.index(walk.status[member]))
        lines = node_details(self._progress, walk, node)
        if vertex.fold:
            such_as = Span(f"{counted(len(vertex.members), 'node')}, such as ", Role.MUTED)
            lines.insert(0, (such_as, *node_name(walk, node)))
        if changes := self._changes(vertex):
            does = "opens this" if vertex.fold else "shows the diff"
            hint = Span(f"  {self.keys.first('choose')} {does}", Role.MUTED)
            lines.insert(0, (*sentence(totals_at(changes)), hint))
        readers = [other for other, v in enumerate(self._vertices) if row in v.waits_for]
        for heading, rows in ("Needs     ", sorted(vertex.waits_for)), ("Leads to  ", readers):
            if rows:
                names = some_of([self._vertices[other].label for other in rows], _MOST_NAMED)
                lines.append((Span(heading, Role.MUTED), Span(names)))
        lines += map(log_line, walk.logs.get(node, [])[-3:])
        place = "" if vertex.fold == vertex.label else walk.nodes[node].range or ""
        self._details.label(bold(self._title(walk, vertex)), (Span(str(place), Role.MUTED),))
        self._details.write(lines)
