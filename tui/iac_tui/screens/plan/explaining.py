"""The review, with what needs the causes of its changes: the Why pane, and grouping by them."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from msgspec.structs import replace
from textual import on

from iac_core.addresses.resources import ObjectAddress
from iac_core.diagnostics import DiagnosticError, Range
from iac_core.plans.model import Change, OutputChange
from iac_tui.present.grouping import Grouping
from iac_tui.present.lines import Role, Span
from iac_tui.present.why import subject_of
from iac_tui.runs.following import Follower
from iac_tui.runs.session import Session
from iac_tui.screens.plan.selection import DecidingPane
from iac_tui.screens.plan.why import WhyPane
from iac_tui.widgets.commands import bindings
from iac_tui.widgets.keys import Keys
from iac_tui.widgets.line_list import LineList

if TYPE_CHECKING:
    from iac_core.explain.model import Cause


class ExplainingPane(DecidingPane):
    BINDINGS = bindings("why")

    def __init__(self, session: Session, keys: Keys) -> None:
        super().__init__(session, keys)
        self._why = WhyPane(session)
        self._causes: Follower[dict[ObjectAddress, Cause]] = Follower(
            session.engine, self.run_worker, self._regroup
        )

    def on_mount(self) -> None:
        self.query_one("#right").mount(self._why)
        hint = f"{self.keys.first('next_pane')} to a step, {self.keys.first('edit')} to edit it"
        self._why.hint = (Span(hint, Role.MUTED),)

    def sync(self) -> None:
        super().sync()
        self._follow()

    def action_why(self) -> None:
        if self._why.has_focus:
            self.go_to(self.changes)
        self.remove_class("only-tree")
        self.toggle_class("explaining")
        self._follow()

    def action_group(self) -> None:
        super().action_group()
        self._follow()

    def action_zoom(self) -> None:
        if self._why.has_focus:
            self.toggle_class("only-why")
        else:
            super().action_zoom()

    def action_back(self) -> None:
        if self._why.has_focus:
            self.go_to(self.changes)
        else:
            super().action_back()

    @on(LineList.Toggled, "WhyPane")
    def _step_chosen(self, event: LineList.Toggled) -> None:
        if event.opening is False:
            self.go_to(self.changes)

    def on_descendant_focus(self) -> None:
        if not self._why.has_focus:
            self.remove_class("only-why")
            self.set_class(self.diff.has_focus, "in-diff")
            self.set_class(not self.diff.has_focus, "in-tree")
            self._follow()

    @on(LineList.Moved)
    def _moved(self, event: LineList.Moved) -> None:
        if event.lines is self._why:
            self.refresh_bindings()
        else:
            self._follow()

    def _follow(self) -> None:
        if self._stage is None:
            return
        review, row = self.review, self.changes.row
        if self.changes.arrangement.grouping is Grouping.CAUSE:
            self._causes.want(review, lambda project: project.causes(review.plan))
        if not self.has_class("explaining"):
            return
        change = row.item if row and isinstance(row.item, Change | OutputChange) else None
        line = self.diff.line if self.diff.has_focus else None
        stays = self._why.has_focus and change and subject_of(change) == self._why.subject
        self._why.explain(review, change, self._why.path if stays else line.path if line else ())

    def _regroup(self) -> None:
        review, found = self.review, self._causes.answer
        titles: dict[ObjectAddress, str] = {}
        if isinstance(found, DiagnosticError):
            titles = {change.address: found.diagnostics[0].summary for change in review.changes}
        elif found is not None:
            titles = dict(zip(found, map(cache(str), found.values()), strict=True))
        if found is not None:
            titles.update((change.address, "Held back") for change in review.held)
        self.changes.rearrange(replace(self.changes.arrangement, causes=titles))

    def _place(self) -> Range | None:
        return self._why.place if self._why.has_focus else super()._place()
