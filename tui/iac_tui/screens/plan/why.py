"""The pane under the diff that says why."""

from __future__ import annotations

from typing import TYPE_CHECKING

from iac_core.addresses.resources import ObjectAddress
from iac_core.diagnostics import DiagnosticError, Range
from iac_core.plans.model import Change
from iac_core.values.paths import Path
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.lines import Line, Role, Span
from iac_tui.present.review import Review
from iac_tui.present.why import WhyLine, why_lines
from iac_tui.present.wrapping import wrap
from iac_tui.runs.following import Follower
from iac_tui.runs.session import Session
from iac_tui.widgets.line_list import SideList

if TYPE_CHECKING:
    from iac_core.explain.model import Explanation

_NO_CHANGE = "Put the cursor on the change of a resource."
_HELD = "It is held back, so this plan does not change it."


class WhyPane(SideList):
    def __init__(self, session: Session) -> None:
        super().__init__(classes="pane")
        self.hint: Line = ()
        self.address: ObjectAddress | None = None
        self.path: Path = ()
        self._follower: Follower[Explanation] = Follower(
            session.engine, self.run_worker, self._draw
        )
        self._review: Review | None = None
        self._excuse = ""
        self._lines: list[WhyLine] = []

    @property
    def place(self) -> Range | None:
        return self._lines[self.cursor].range if self._lines else None

    def explain(self, review: Review, change: Change | None, path: Path) -> None:
        excuse = _NO_CHANGE if change is None else _HELD if review.is_held(change) else ""
        address = change.address if change else None
        if (review, address, path, excuse) == (self._review, self.address, self.path, self._excuse):
            return
        if (address, path) != (self.address, self.path):
            self.cursor = 0
        self._review, self.address, self.path, self._excuse = review, address, path, excuse
        if address and not excuse:
            question = review, address, path
            self._follower.want(question, lambda project: project.why(review.plan, address, path))
        self._draw()

    def on_line_list_resized(self) -> None:
        self._draw()

    def _draw(self) -> None:
        answer, review, about = self._follower.answer, self._review, ""
        if self._excuse or answer is None or review is None:
            lines = self._prose([(Span(self._excuse or "Working it out…", Role.MUTED),)])
        elif isinstance(answer, DiagnosticError):
            lines = self._prose(diagnostics_lines(answer.diagnostics))
        else:
            lines = why_lines(answer, review.secrets, self.text_width)
            about = f" {review.secrets.mask(answer.attribute)}".rstrip()
        self._lines, has_steps = lines, any(line.range for line in lines)
        self.label((Span("Why", Role.HEADING), Span(about)), self.hint if has_steps else ())
        self.show(len(lines), lambda index: lines[index].line, self.cursor)

    def _prose(self, lines: list[Line]) -> list[WhyLine]:
        return [WhyLine(row) for line in lines for row in wrap(line, self.text_width)]
