"""The Why pane, under the diff, explains the change at the cursor."""

from __future__ import annotations

from typing import TYPE_CHECKING

from iac_core.diagnostics import DiagnosticError, Range
from iac_core.plans.roots import RootEnding
from iac_core.values.paths import Path
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.plan.repository_review import RepositoryReview
from iac_tui.present.plan.review import Item, Review
from iac_tui.present.plan.why import Explainable, WhyLine, subject_of, why_lines
from iac_tui.present.text.lines import Line, Role, Span
from iac_tui.present.text.wrapping import wrap_all
from iac_tui.session.following import Follower
from iac_tui.session.open_roots import OpenRoots
from iac_tui.widgets.keys import Keys
from iac_tui.widgets.line_list import SideList

if TYPE_CHECKING:
    from iac_core.api import Explanation, Subject

_NO_CHANGE = "Put the cursor on a change."
_HELD = "It is held back. The whole plan would change it:"
_BROKEN = "It is held back, and the whole plan has an error."


_MOST_UNASKED = 1000
"""Explaining a plan of more objects than this could keep its apply waiting."""


def is_worth_offering(roots: RepositoryReview, item: Item | None) -> bool:
    """Says whether to explain an item unasked. A plan read from JSON cannot be explained."""
    if not isinstance(item, Explainable):
        return False
    plan = roots.owner(item).plan
    return plan.prior_state is not None and not plan.errored and len(plan.changes) <= _MOST_UNASKED


class WhyPane(SideList):
    def __init__(self, roots: OpenRoots, keys: Keys) -> None:
        super().__init__(classes="pane")
        hint = f"{keys.first('next_pane')} to a step, {keys.first('edit')} to edit it"
        self._hint = (Span(hint, Role.MUTED),)
        self._subject: Subject | None = None
        self._path: Path = ()
        self._roots = roots
        self._follower: Follower[Explanation] = Follower(self.run_worker, self._draw)
        self._review: Review | None = None
        self._excuse = ""
        self._is_held = False
        self._lines: list[WhyLine] = []

    @property
    def place(self) -> tuple[Range, str] | None:
        """Gives the place of the step under the cursor, and the root that it is in."""
        line = self._lines[self.cursor] if self._lines else None
        return (line.range, line.root) if line and line.range else None

    def explain(self, roots: RepositoryReview, chosen: Item | None, path: Path) -> None:
        """While the pane has the focus, it stays with the attribute that it was explaining."""
        item = chosen if isinstance(chosen, Explainable) else None
        subject, review = (subject_of(item), roots.owner(item)) if item else (None, None)
        if self.has_focus and subject and subject == self._subject:
            path = self._path
        if (review, subject, path) == (self._review, self._subject, self._path):
            return
        if (subject, path) != (self._subject, self._path):
            self.cursor = 0
        self._review, self._subject, self._path = review, subject, path
        self._is_held = bool(item and review and review.is_held(item))
        # A root that is held back as a whole has its own changes in the plan as it was made.
        is_left_out = review and any(item is each for each in (*review.held, *review.held_later))
        plan = roots.whole if is_left_out else roots.planned
        if subject is None or review is None:
            self._excuse = _NO_CHANGE
        elif plan.roots[review.root].ending is not RootEnding.DONE and is_left_out:
            self._excuse = _BROKEN
        else:
            self._excuse, question = "", (review, subject, path)
            self._follower.want(
                question, lambda: self._roots.explain(plan, review.root, subject, path)
            )
        self._draw()

    def on_line_list_resized(self) -> None:
        self._draw()

    def _draw(self) -> None:
        answer, review, about = self._follower.answer, self._review, ""
        if self._excuse or answer is None or review is None:
            lines = self._prose([(Span(self._excuse or "Finding the cause…", Role.MUTED),)])
        elif isinstance(answer, DiagnosticError):
            lines = self._prose(diagnostics_lines(answer.diagnostics))
        else:
            lines = self._prose([(Span(_HELD, Role.MUTED),)] * self._is_held)
            lines += why_lines(answer, review.secrets, self.text_width)
            about = f" {review.secrets.mask(answer.attribute)}".rstrip()
        self._lines, has_steps = lines, any(line.range for line in lines)
        self.label((Span("Why", Role.HEADING), Span(about)), self._hint if has_steps else ())
        self.show(len(lines), lambda index: lines[index].line, self.cursor)

    def _prose(self, lines: list[Line]) -> list[WhyLine]:
        return [WhyLine(row) for row in wrap_all(lines, self.text_width)]
