"""This dialog lets the user edit generated configuration, beside the plan that it gives."""

import asyncio
from functools import partial
from typing import ClassVar

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import TextArea

from iac_tui.present.plan.drafts import outcome_lines, verdict
from iac_tui.present.text.lines import Role, Span, text_lines
from iac_tui.screens.dialogs.dialog import Dialog
from iac_tui.session.choices import Choices
from iac_tui.session.drafts import Draft, planned
from iac_tui.session.open_root import OpenRoot
from iac_tui.widgets.diff_pane import DiffPane
from iac_tui.widgets.line_list import LineList
from iac_tui.widgets.page import Page
from iac_tui.widgets.themes import content

_PAUSE_SECONDS = 0.3
"""The text is planned once typing has stopped for this long."""
_SECRET_ID = "The id is a secret: no import block is written, so apply before you quit."


class DraftDialog(Dialog[Draft]):
    AUTO_FOCUS = "TextArea"
    follows_width = True
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+s", "accept", priority=True)]

    def __init__(self, root: OpenRoot, choices: Choices, draft: Draft, note: str = "") -> None:
        super().__init__(root.titled("Import"))
        self._root = root
        self._choices = choices
        self._draft = draft
        self._generated = draft.text
        self._is_planning = False
        self._editor = TextArea(draft.text, show_line_numbers=True, soft_wrap=False, classes="pane")
        self._editor.cursor_blink = False
        self._outcome = DiffPane(classes="pane")
        self._note = Page(text_lines(note or (_SECRET_ID if draft.overlay else ""), Role.WARNING))
        self._note.can_focus = "\n" in note

    def body(self) -> ComposeResult:
        yield Horizontal(self._editor, self._outcome)
        yield self._note

    def on_mount(self) -> None:
        self._editor.border_title = content((Span(self._draft.file, Role.HEADING),))
        self._note.display = any(self._note.lines)
        self._show()

    def on_text_area_changed(self) -> None:
        if not self._is_planning:
            self._is_planning = True
            self._outcome.label((Span("Planning…", Role.ACCENT),))
            self.run_worker(self._catch_up())

    def on_line_list_toggled(self, event: LineList.Toggled) -> None:
        self._outcome.fold(event.opening)

    def action_accept(self) -> None:
        if self._editor.text != self._draft.text:
            self.notify("Wait for the plan of this edit.", severity="warning")
        elif not self._draft.is_worth_writing:
            self.notify("As it stands, this imports nothing.", severity="warning")
        else:
            self.finish(self._draft)

    async def _catch_up(self) -> None:
        while (text := self._editor.text) != self._draft.text:
            await asyncio.sleep(_PAUSE_SECONDS)
            if text == self._editor.text:
                await self._plan(replace(self._draft, text=text, is_edited=text != self._generated))
        self._is_planning = False
        self._show()

    async def _plan(self, draft: Draft) -> None:
        self._draft = await planned(self._root.api, self._choices, draft)

    def _show(self) -> None:
        review, imports, errors = self._draft.review, self._draft.imports, self._draft.errors
        accept = [("^s", f"accept and write {self._draft.file}")] * self._draft.is_worth_writing
        self.offer(*accept, ("tab", "pane"), ("esc", "discard"))
        self._outcome.set_class(bool(errors), "failed")
        self._outcome.load(
            partial(outcome_lines, review, imports, errors), (verdict(imports, errors),)
        )
