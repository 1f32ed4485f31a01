"""The monitor shows a run as it happens: counts, a timeline, and the log or the result.

With several roots their table stands above, and the timeline and the log are those of one.
"""

from math import ceil

from textual import on
from textual.app import ComposeResult

from iac_core.diagnostics import Diagnostic
from iac_core.events import Phase, Status
from iac_core.plans.roots import RootEnding
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.graph.statuses import MARKS, counts_line
from iac_tui.present.results import duration
from iac_tui.present.root_status import tally_line
from iac_tui.present.show_sensitive import bare_diagnostic
from iac_tui.present.text.fitting import clip
from iac_tui.present.text.lines import Line, Role, Span, bold
from iac_tui.present.text.meters import progress_bar
from iac_tui.present.text.wrapping import line_width
from iac_tui.screens.dialogs.refusal import Refusal
from iac_tui.screens.pane import Pane
from iac_tui.screens.plan.operations import Operations
from iac_tui.screens.root_list import RootList
from iac_tui.screens.walk_lines import log_line, node_details, node_name, shared_log_lines
from iac_tui.session import stages
from iac_tui.session.ending import ending_lines
from iac_tui.session.forecast import Forecast
from iac_tui.session.progress import Progress
from iac_tui.session.root_table import root_status
from iac_tui.session.session import Session
from iac_tui.session.walk import Walk
from iac_tui.widgets.bar import Bar
from iac_tui.widgets.commands import bindings
from iac_tui.widgets.keys import Keys
from iac_tui.widgets.line_list import LineList
from iac_tui.widgets.page import Page

_UNDER_WAY = MARKS[Status.WAITING], MARKS[Status.QUEUED], MARKS[Status.RUNNING]
_LINES_A_BATCH = 500
"""A flood of output is taken in over several frames, so that keys are still answered."""


class Monitor(Pane):
    BINDINGS = bindings("follow", "reveal", "back")

    def __init__(self, session: Session, keys: Keys) -> None:
        super().__init__(session, keys)
        self._meter = Bar(id="meter")
        self._roots = RootList(session, classes="pane")
        self._shown = ""
        self._chosen: str | None = None
        """The user has put the cursor on this root, so the monitor follows no other."""
        self._operations = Operations(self.workflow.progress, classes="pane first")
        self._report = Page(id="report", classes="pane")
        self._walk: Walk | None = None
        self._forecast: Forecast | None = None
        self._reported: tuple[object, ...] = ()
        self._logged = 0

    def compose(self) -> ComposeResult:
        yield from (self._meter, self._roots, self._operations, self._report)

    @property
    def _progress(self) -> Progress:
        return self.workflow.progress_of(self._shown)

    def take_focus(self) -> None:
        focused = self.screen.focused
        if self._roots.display and (focused is None or self not in focused.ancestors):
            self.screen.set_focus(self._roots)
        super().take_focus()

    def sync(self) -> None:
        self._show_roots()
        stage, walk = self.workflow.stage, self._progress.walk
        if walk is not self._walk:
            self._walk = walk
            self._forecast = (
                Forecast(walk, self.session.root.settings.parallelism) if walk else None
            )
        ended = isinstance(stage, stages.Applied)
        just_ended = ended and not self.has_class("ended")
        if just_ended:
            self._operations.follow()
        elif self.has_class("ended") and not ended:
            self._chosen = None
        self.set_class(ended, "ended")
        self.set_class(isinstance(stage, stages.Applied) and stage.result.failed, "failed")
        self._operations.sync()
        self._show_meter(walk)
        self._show_report(walk)
        if just_ended:
            self.screen.set_focus(self._report)

    def status(self) -> Line:
        stage = self.workflow.stage
        if not isinstance(stage, stages.Applying):
            return ()
        if stage.stops:
            doing = "Interrupting" if stage.stops > 1 else "Stopping: nothing new will start"
            return (Span(doing, Role.WARNING),)
        if self._roots.display and self._progress.status is not Status.RUNNING:
            return ()
        left = self._forecast.remaining(self.workflow.progress.clock()) if self._forecast else None
        text = "unknown" if left is None else f"about {duration(ceil(left) or 1).replace('.0', '')}"
        if self._shown:
            return () if left is None else (Span("root: ", Role.MUTED), Span(f"{text} left"))
        return Span("time left: ", Role.MUTED), Span(text)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "reveal":
            return bool(self._withheld())
        return self._operations.selected is not None or self._chosen is not None

    def _withheld(self) -> list[Diagnostic]:
        return [each for each in self._progress.diagnostics if each.sensitive_detail]

    def action_reveal(self) -> None:
        revealed = map(bare_diagnostic, self._withheld())
        self.app.push_screen(Refusal("Output that may hold secrets", revealed))

    def action_follow(self) -> None:
        self._chosen = None
        self._operations.follow()
        self._caught_up()

    action_back = action_follow

    @on(LineList.Moved)
    def _moved(self, event: LineList.Moved) -> None:
        if event.lines is self._roots:
            self._chosen = self.session.root.name
        elif self._roots.display:
            self._chosen = self._shown
        self._caught_up()

    def _caught_up(self) -> None:
        self.sync()
        self.refresh_bindings()

    def _show_roots(self) -> None:
        self._roots.display = self.session.roots.are_many
        self.set_class(self._roots.display, "many")
        if self._roots.display:
            self._shown = self._followed() if self._chosen is None else self._chosen
            self._roots.sync(self._shown)
            self._operations.switch_to(self._progress, self._shown)

    def _followed(self) -> str:
        """Stays with a root for as long as it runs. In the end it goes to one that has failed."""
        roots = {name: self.workflow.progress_of(name) for name in self.session.roots.needs}
        running = [name for name, progress in roots.items() if progress.status is Status.RUNNING]
        failed = (n for n, p in roots.items() if p.result and p.result.ending is RootEnding.FAILED)
        if self._shown in running:
            return self._shown
        return next(iter(running), "") or next(failed, self._shown or self.session.root.name)

    def _show_roots_meter(self) -> None:
        names, width = self.session.roots.needs, self.screen.size.width - 2
        statuses = [root_status(self.session, name) for name in names]
        ended = sum(status.mark not in _UNDER_WAY for status in statuses)
        failed = any(status.mark is MARKS[Status.FAILED] for status in statuses)
        role = Role.ERROR if failed else Role.SUCCESS if ended == len(names) else Role.ACCENT
        figures = Span(f" {ended:,}/{len(names):,}", Role.HEADING), Span(" roots")
        tally = clip(tally_line(statuses), width - line_width(figures) - 2)
        room = min(width // 6, width - line_width((*figures, *tally)) - 2)
        bar = progress_bar(ended, len(names), room, role) if room > 0 else ()
        self._meter.show((*bar, *figures), tally)

    def _show_meter(self, walk: Walk | None) -> None:
        if self._roots.display and self.session.roots.needs:
            self._show_roots_meter()
            return
        if walk is None:
            self._meter.show((Span("Loading the configuration…", Role.MUTED),))
            return
        total, width = walk.counts.total(), self.screen.size.width - 2
        elapsed = duration(self.workflow.progress.seconds(walk.phase))
        figures = Span(f" {walk.finished:,}/{total:,}", Role.HEADING), Span(f"  {elapsed}")
        counts = counts_line(walk.counts)
        if line_width(counts) > width * 2 // 3 - 18:
            counts = counts_line(walk.counts, words=False)
        role = Role.SUCCESS if walk.counts[Status.DONE] == total else Role.ACCENT
        role = Role.ERROR if walk.listed[Status.FAILED] else role
        self._meter.show((*progress_bar(walk.finished, total, width // 3, role), *figures), counts)

    def _show_report(self, walk: Walk | None) -> None:
        """Rewrites the report only when its subject changes, so the reader keeps their place."""
        progress, stage, node = (
            self._progress,
            self.workflow.stage,
            self._operations.selected,
        )
        ending = stage if isinstance(stage, stages.Applied) and node is None else None
        status = walk.status[node] if walk and node is not None else None
        awaited = walk.awaited(node, 2) if walk and node is not None else []
        subject = progress, walk, node, status, awaited, ending, len(progress.diagnostics)
        if subject != self._reported:
            self._reported, self._logged = subject, 0
            self._begin_report(walk, node, ending)
            self.refresh_bindings()
        if walk is not None and ending is None:
            self._extend_log(walk, node)
        self._report.display = bool(self._report.lines)

    def _begin_report(
        self, walk: Walk | None, node: int | None, ending: stages.Applied | None
    ) -> None:
        progress = self._progress
        errors = [diagnostic for diagnostic in progress.diagnostics if diagnostic.is_error]
        failed = ending.result.failed if ending else bool(errors) and node is None
        self._report.set_class(failed, "failed")
        if ending is not None:
            self._report.label((Span("Result", Role.HEADING),))
            self._report.write(ending_lines(ending))
        elif walk is not None and node is not None:
            self._report.label(bold(node_name(walk, node)))
            self._report.write(node_details(progress, walk, node))
        else:
            goes_on = " · independent work goes on" * bool(walk and walk.phase is Phase.APPLY)
            title = Span(f"Errors{goes_on}", Role.ERROR) if errors else Span("Log", Role.HEADING)
            self._report.label((title,))
            self._report.write(diagnostics_lines(errors))

    def _extend_log(self, walk: Walk, node: int | None) -> None:
        """Errors are not scrolled away by the logs of other nodes."""
        if node is None and self._report.has_class("failed"):
            return
        log = walk.log if node is None else walk.logs.get(node, [])
        start, self._logged = self._logged, min(len(log), self._logged + _LINES_A_BATCH)
        if start < self._logged and node is None:
            self._report.extend(shared_log_lines(walk, start, self._logged))
            speaker = walk.nodes[log[self._logged - 1].node].label
            self._report.label((Span("Log", Role.HEADING),), (Span(speaker, Role.MUTED),))
        elif start < self._logged:
            self._report.extend(map(log_line, log[start : self._logged]))
        if self._logged < len(log):
            self.call_after_refresh(self.sync)
