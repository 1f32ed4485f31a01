"""A confirmation is the last question before an apply, or another step that cannot be undone."""

from math import inf

from textual import events
from textual.app import ComposeResult
from textual.message import Message

from iac_tui.present.plan.approval import approval_lines, approval_risk, approval_title
from iac_tui.present.plan.kinds import Kind
from iac_tui.present.plan.repository_review import RepositoryReview
from iac_tui.present.text.lines import Line, Role, Span, counted
from iac_tui.screens.dialogs.dialog import Dialog
from iac_tui.widgets.bar import Bar
from iac_tui.widgets.page import Page

_WORD = "yes"


class Confirmation(Dialog[bool]):
    """With a `risk` the dialog takes a word and Enter, and without one it takes `y`."""

    _assurance = "Nothing is destroyed."

    def __init__(self, title: str, lines: list[Line], verb: str, risk: str) -> None:
        agree = (f"{_WORD} ⏎" if risk else "y", verb)
        super().__init__(title, agree, ("esc", "go back"), danger=bool(risk))
        self._verb = verb
        self._risk = risk
        self._page = Page(lines)
        self._prompt = Bar(id="prompt")
        self._typed = ""
        self._drawn_at = inf

    def body(self) -> ComposeResult:
        yield self._page
        yield self._prompt

    def on_mount(self) -> None:
        self.watch(self._page, "show_vertical_scrollbar", self._show_prompt)
        self.call_after_refresh(self._note_drawn)

    def on_key(self, event: events.Key) -> None:
        if event.time < self._drawn_at:
            return
        if not self._risk:
            if event.key == "y":
                self.finish(True)
        elif event.key == "enter" and self._typed == _WORD:
            self.finish(True)
        elif event.key == "enter":
            self._typed = ""
        elif event.key == "backspace":
            self._typed = self._typed[:-1]
        elif event.is_printable and event.character and (self._typed or event.key not in "jkgG"):
            self._typed = (self._typed + event.character)[:12]
        self._show_prompt()

    def _note_drawn(self) -> None:
        # A key carries the time at which it was read, by the clock that every message uses.
        self._drawn_at = Message().time

    def _show_prompt(self) -> None:
        more = (Span("↑↓ for more", Role.WARNING),) * self._page.show_vertical_scrollbar
        if self._risk:
            ask = Span(f"{self._risk} Type "), Span(_WORD, Role.ERROR), Span(" to continue: ")
            self._prompt.show((*ask, Span(self._typed, Role.HEADING), Span("▏", Role.ACCENT)), more)
        else:
            ask = (
                Span(f"{self._assurance} Press "),
                Span("y", Role.ACCENT),
                Span(f" to {self._verb}."),
            )
            self._prompt.show(ask, more)


class Approval(Confirmation):
    def __init__(self, review: RepositoryReview) -> None:
        title, risk = approval_title(review), approval_risk(review)
        super().__init__(title, approval_lines(review), "apply", risk)
        self.review = review
        if count := review.totals.counts.get(Kind.INVOKE):
            # No plan shows what an action does, so nothing can be promised.
            self._assurance = f"{counted(count, 'action')} will be invoked."
