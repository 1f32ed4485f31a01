"""The Roots tab shows every root of the repository, and all that is known of the selected one."""

from textual import on
from textual.app import ComposeResult

from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.plan.totals import sentence
from iac_tui.present.root_status import tally_line
from iac_tui.present.text.addresses import some_of
from iac_tui.present.text.lines import Line, Role, Span
from iac_tui.screens.editor import edit, first_place
from iac_tui.screens.pane import Pane
from iac_tui.screens.root_list import RootList
from iac_tui.screens.switching import hold_root
from iac_tui.session import stages
from iac_tui.session.root_table import root_row, root_status
from iac_tui.session.session import Session
from iac_tui.widgets.bar import Bar
from iac_tui.widgets.commands import bindings
from iac_tui.widgets.keys import Keys
from iac_tui.widgets.line_list import LineList
from iac_tui.widgets.page import Page

_MOST_NAMED = 8


class RootsTab(Pane):
    BINDINGS = bindings("hold", "plan", "edit")

    def __init__(self, session: Session, keys: Keys) -> None:
        super().__init__(session, keys)
        self._tally = Bar()
        self._list = RootList(session, classes="pane first")
        self._details = Page(id="root", classes="pane")

    def compose(self) -> ComposeResult:
        yield from (self._tally, self._list, self._details)

    def sync(self) -> None:
        self._list.sync()
        self._tally.show(tally_line(root_status(self.session, n) for n in self._list.names))
        name = self.session.root.name
        self._details.display = bool(name)
        self._details.label((Span(name, Role.HEADING),))
        self._details.write(self._lines(name) if name else [])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        stage, name = self.workflow.stage, self.session.root.name
        reviewing = isinstance(stage, stages.Reviewing)
        if action == "edit":
            return bool(name and first_place(root_row(self.session, name).diagnostics))
        if action == "hold":
            is_planned = isinstance(stage, stages.Reviewing) and name in stage.review.plan.roots
            return self.workflow.may_plan and is_planned
        return self.workflow.may_plan and (reviewing or not self.workflow.busy)

    def action_hold(self) -> None:
        hold_root(self, self.session.root.name)

    def action_plan(self) -> None:
        self.session.planner.plan()

    def action_edit(self) -> None:
        if place := first_place(root_row(self.session, self.session.root.name).diagnostics):
            edit(self, place, self.session.root.name)

    @on(LineList.Toggled)
    async def _opened(self, event: LineList.Toggled) -> None:
        if event.lines is self._list and event.opening is not False:
            await self.app.run_action("show('plan_tab')", self.screen)

    def _lines(self, name: str) -> list[Line]:
        row, repository = root_row(self.session, name), self.session.roots.repository
        mask = self.session.roots.mask
        lines: list[Line] = [(row.status.mark, Span(" "), *row.status.line)]
        if row.totals and row.totals.counts and isinstance(self.workflow.stage, stages.Reviewing):
            lines.append(sentence(row.totals))
        if repository and name in repository.roots:
            facts = {
                "State": repository.roots[name].description or "not located",
                "Needs": _some(repository.needs(name)),
                "Needed by": _some(repository.readers(name)),
            }
            lines += [
                (Span(f"{k:<11}", Role.MUTED), Span(text)) for k, text in facts.items() if text
            ]
        if row.diagnostics:
            lines += [(), *diagnostics_lines(map(mask.mask_diagnostic, row.diagnostics))]
        return lines


def _some(names: tuple[str, ...]) -> str:
    return some_of(names, _MOST_NAMED) if names else ""
