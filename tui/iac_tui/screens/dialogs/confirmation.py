"""A confirmation is the last question before an apply, or another step that cannot be undone."""

from collections.abc import Sequence
from math import inf

from textual import events
from textual.app import ComposeResult
from textual.message import Message

from iac_tui.present.plan.approval import (
    approval_lines,
    approval_risk,
    approval_title,
    names_to_type,
)
from iac_tui.present.plan.kinds import Kind
from iac_tui.present.plan.repository_review import RepositoryReview
from iac_tui.present.text.lines import Line, Role, Span, counted
from iac_tui.screens.dialogs.dialog import Dialog
from iac_tui.widgets.bar import Bar
from iac_tui.widgets.page import Page

_WORD = "yes"
_SPARE = 9


class Confirmation(Dialog[bool]):
    """With a `risk` the dialog takes a word and Enter, and without one it takes `y`.

    With the `names` of protected roots, it takes each of those and Enter in place of either.
    """

    _assurance = "Nothing is destroyed."

    def __init__(
        self, title: str, lines: list[Line], verb: str, risk: str, names: Sequence[str] = ()
    ) -> None:
        key = "name ⏎" if names else f"{_WORD} ⏎" if risk else "y"
        super().__init__(title, (key, verb), ("esc", "go back"), danger=bool(risk))
        self.set_class(bool(names), "protected")
        self._names = names
        self._words = list(names) or [_WORD] * bool(risk)
        """These are still to be typed."""
        self._verb = verb
        self._risk = risk
        self._page = Page(lines)
        self._prompt = Bar(id="prompt")
        self._answer = Bar(id="answer")
        self._typed = ""
        self._drawn_at = inf

    def body(self) -> ComposeResult:
        yield self._page
        yield self._prompt
        if self._names:
            yield self._answer

    def on_mount(self) -> None:
        self.watch(self._page, "show_vertical_scrollbar", self._show_prompt)
        self.call_after_refresh(self._note_drawn)

    def on_key(self, event: events.Key) -> None:
        if event.time < self._drawn_at:
            return
        # A key that reaches the app after this dialog has closed would be taken as a command.
        if event.key in ("y", "enter") or self._is_typed(event):
            event.stop()
        if not self._words:
            if event.key == "y":
                self.finish(True)
        elif event.key == "enter" and self._typed == self._words[0]:
            if len(self._words) == 1:
                self.finish(True)
            else:
                self._words, self._typed = self._words[1:], ""
        elif event.key == "enter":
            self._typed = ""
        elif event.key == "backspace":
            self._typed = self._typed[:-1]
        elif self._is_typed(event):
            self._typed = f"{self._typed}{event.character}"[: len(self._words[0]) + _SPARE]
        self._show_prompt()

    def _is_typed(self, event: events.Key) -> bool:
        character = event.character if event.is_printable else None
        return bool(self._words and character and not self._only_scrolls(character))

    def _only_scrolls(self, character: str) -> bool:
        return not self._typed and character in "jkgG" and character != self._words[0][0]

    def _note_drawn(self) -> None:
        # A key carries the time at which it was read, by the clock that every message uses.
        self._drawn_at = Message().time

    def _show_prompt(self) -> None:
        more = (Span("↑↓ for more", Role.WARNING),) * self._page.show_vertical_scrollbar
        if self._names:
            count = len(self._names)
            which = f" ({count - len(self._words) + 1} of {count})" * (count > 1)
            name = Span(self._words[0], Role.PROTECTED)
            risk = Span(self._risk, Role.ERROR) if self._risk else Span(self._assurance)
            typed = Span(self._typed, Role.HEADING), Span("▏", Role.ACCENT)
            self._prompt.show((risk,), more)
            self._answer.show((Span("Type "), name, Span(f"{which} to continue: "), *typed))
        elif self._risk:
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
        super().__init__(title, approval_lines(review), "apply", risk, names_to_type(review))
        self.review = review
        if count := review.totals.counts.get(Kind.INVOKE):
            # No plan shows what an action does, so nothing can be promised.
            self._assurance = f"{counted(count, 'action')} will be invoked."
