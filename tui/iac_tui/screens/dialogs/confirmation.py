"""The last question before an apply."""

from math import inf

from textual import events
from textual.app import ComposeResult
from textual.message import Message

from iac_tui.present.confirmation import confirmation_lines
from iac_tui.present.lines import Role, Span
from iac_tui.present.review import Review
from iac_tui.screens.dialogs.dialog import Dialog
from iac_tui.widgets.bar import Bar
from iac_tui.widgets.page import Page

_WORD = "yes"


class Confirmation(Dialog[bool]):
    """A plan that destroys something takes a word and Enter; any other takes `y`."""

    def __init__(self, review: Review) -> None:
        self.review = review
        self._destroys = review.totals.destroys
        approve = (f"{_WORD} ⏎" if self._destroys else "y", "apply")
        title = f"Apply to workspace {review.plan.workspace}?"
        super().__init__(title, approve, ("esc", "back to the review"), danger=self._destroys)
        self._page = Page(confirmation_lines(review))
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
        if not self._destroys:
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
        more = (Span("↑↓ scroll for more", Role.WARNING),) * self._page.show_vertical_scrollbar
        if self._destroys:
            ask = Span("This destroys. Type "), Span(_WORD, Role.ERROR), Span(" and Enter: ")
            self._prompt.show((*ask, Span(self._typed, Role.HEADING), Span("▏", Role.ACCENT)), more)
        else:
            ask = Span("Nothing is destroyed. Press "), Span("y", Role.ACCENT), Span(" to apply.")
            self._prompt.show(ask, more)
