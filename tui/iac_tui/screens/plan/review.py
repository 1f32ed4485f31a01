"""The review shows the tree of changes beside the diff of the one under the cursor."""

from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace
from textual import on
from textual.app import ComposeResult
from textual.message import Message

from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.plan.drafts import rename_offer
from iac_tui.present.plan.grouping import Grouping
from iac_tui.present.plan.items import item_module, item_range, item_title
from iac_tui.present.plan.kinds import Kind
from iac_tui.present.plan.repository_review import RepositoryReview
from iac_tui.present.plan.review import Item
from iac_tui.present.plan.row_details import row_details
from iac_tui.present.plan.row_text import roots_of
from iac_tui.present.text.lines import Line, Role, Span, bold
from iac_tui.screens.browser import Browser
from iac_tui.screens.dialogs.picker import Picker
from iac_tui.screens.pane import Pane
from iac_tui.screens.plan.banner import banner_lines
from iac_tui.screens.plan.cause_grouping import CauseGrouping
from iac_tui.screens.plan.change_commands import ChangeCommands
from iac_tui.screens.plan.changes import ChangeList
from iac_tui.screens.plan.why import WhyPane, is_worth_offering
from iac_tui.session.session import Session
from iac_tui.session.stages import Reviewing
from iac_tui.widgets.commands import bindings
from iac_tui.widgets.keys import Keys
from iac_tui.widgets.line_list import LineList
from iac_tui.widgets.page import Page

_GROUPINGS = tuple(Grouping)
_GROUPINGS_OF_ROOTS = Grouping.MODULE, Grouping.CAUSE, Grouping.ACTION


class ReviewPane(Pane):
    """The pane's own commands only change how the plan is looked at."""

    BINDINGS = bindings("filter", "group", "side_by_side", "decode", "why", "console_here")

    @dataclass
    class ConsoleWanted(Message):
        """The user asked for the console inside this module instance, on the planned values."""

        module: str

    def __init__(self, session: Session, keys: Keys) -> None:
        super().__init__(session, keys)
        self.changes = ChangeList()
        self._why = WhyPane(session.roots, keys)
        self._browser = Browser(keys, self.changes, aside=self._why, needs_row=False)
        self._causes = CauseGrouping(self, self.changes)
        self.diff = self._browser.diff
        self.changes.no_match = self._browser.no_match
        self._banner = Page(id="banner")
        self._banner.can_focus = False
        self._problems = Page(id="problems", classes="pane failed")
        self._stage: Reviewing | None = None
        self._selected = ""
        self._drawn: tuple[RepositoryReview, object] | None = None

    def compose(self) -> ComposeResult:
        yield from (self._problems, self._banner)
        yield ChangeCommands(self.session, self.keys, self._browser, self.changes, self._why)

    def sync(self) -> None:
        stage = self.workflow.stage
        if isinstance(stage, Reviewing) and stage is not self._stage:
            self._load(stage)
        if self._stage and self.session.root.name != self._selected:
            self._selected = self.session.root.name
            self.changes.go_to_root(self._selected)

    def _load(self, stage: Reviewing) -> None:
        if self._stage is None:
            self._selected = self.session.root.name
        self._stage = stage
        self.changes.load(stage)
        if self.session.root.name != self._selected:
            self.changes.go_to_root(self.session.root.name)
        self._show_row()
        self._explain()
        self._problems.label(
            (Span("Plan FAILED", Role.ERROR),), (Span("the plan below is out of date", Role.MUTED),)
        )
        self._problems.write(diagnostics_lines(stage.problems))
        self._problems.display = bool(stage.problems)
        lines = banner_lines(
            stage, self.session.planner.choices, self.session.applier.previous_round
        )
        renaming = next((own for own in stage.review.going.values() if own.renames), None)
        if self.workflow.may_plan and renaming:
            lines.append(rename_offer(renaming, self.keys.first("rename")))
        self._banner.write(lines)
        self._banner.display = bool(self._banner.lines) and not stage.problems

    def show_diff(self, item: Item) -> None:
        self._browser.list_everything()
        self.changes.go_to_item(item)
        self._browser.go_to(self.diff)

    def action_side_by_side(self) -> None:
        self.diff.look(replace(self.diff.view, side_by_side=not self.diff.view.side_by_side))

    def action_decode(self) -> None:
        self.diff.look(replace(self.diff.view, decode=not self.diff.view.decode))

    def action_group(self) -> None:
        now = self.changes.arrangement
        cycle = _GROUPINGS_OF_ROOTS if self.session.roots.are_many else _GROUPINGS
        grouping = cycle[(cycle.index(now.grouping) + 1) % len(cycle)]
        self.changes.rearrange(replace(now, grouping=grouping))
        self._explain()

    def action_why(self) -> None:
        self._browser.toggle_aside()
        self._explain()

    def action_console_here(self) -> None:
        row = self.changes.row
        module = item_module(row.items[0]) if row and row.items and not row.root else ""
        self.post_message(self.ConsoleWanted(module))

    def action_filter(self) -> None:
        counts = self.changes.stage.review.totals.counts
        options: list[tuple[Line, frozenset[Kind]]] = [((Span("  everything"),), frozenset())]
        for kind in filter(counts.get, Kind):
            name = Span(f"{kind.symbol} {kind.word:<12}", kind.role)
            options.append(((name, Span(f"{counts[kind]:,}", Role.MUTED)), frozenset({kind})))
        self.app.push_screen(Picker("List only", options), self._filter)

    def on_descendant_focus(self) -> None:
        if not self._why.has_focus:
            self._explain()

    @on(LineList.Moved)
    def _moved(self, event: LineList.Moved) -> None:
        if event.lines is self._why:
            self.refresh_bindings()
        else:
            self._show_row()
            self._explain()

    @on(Browser.AsideShown)
    def _explain(self) -> None:
        if self._stage is None:
            return
        self._causes.follow()
        row, line = self.changes.row, self.diff.line if self.diff.has_focus else None
        review, item = self._stage.review, row.item if row else None
        self._browser.offer_aside(is_worth_offering(review, item))
        if self._browser.shows_aside:
            self._why.explain(review, item, line.path if line else ())

    def _show_row(self) -> None:
        review, row = self.changes.stage.review, self.changes.row
        key, earlier = row.key if row else None, self._drawn
        if earlier and earlier[0] is review and earlier[1] == key:
            return
        self._drawn = review, key
        if row is None:
            self.diff.load(lambda _: [])
            return
        place = None if row.item is None else item_range(row.item)
        title = (
            (Span(row.title),) if row.item is None else item_title(review.owner(row.item), row.item)
        )
        names = [] if review.lone else roots_of(review, row)
        if len(names) == 1 and names[0]:
            title = title if row.root else (Span(f"{names[0]}:"), *title)
            if earlier is None or earlier[1] != key:
                self._select(names[0])
        self.diff.load(
            partial(row_details, review, row),
            bold(title),
            (Span(str(place or ""), Role.MUTED),),
            keep_place=bool(earlier and earlier[1] == key),
        )
        self.refresh_bindings()

    def _select(self, root: str) -> None:
        """The selection follows the cursor, but not while a dialog works on the selected root."""
        if self.screen.is_active and root != self.session.root.name:
            self._selected = root
            self.session.roots.select(root)
            self.call_later(self.workflow.redraw)

    def _filter(self, kinds: frozenset[Kind] | None) -> None:
        if kinds is not None:
            self.changes.rearrange(replace(self.changes.arrangement, kinds=kinds))
