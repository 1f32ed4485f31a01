"""This dialog offers `moved` blocks, once another plan has shown that they work."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from iac_core.diagnostics import DiagnosticError
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.plan.drafts import proof_lines
from iac_tui.present.plan.review import Review
from iac_tui.present.text.lines import Role, Span, text_lines
from iac_tui.screens.dialogs.dialog import Dialog
from iac_tui.session.choices import Choices
from iac_tui.session.open_root import OpenRoot
from iac_tui.widgets.page import Page

_DISPROVED = "Planned again with a moved block, the object is still replaced: this is no rename."


class RenameDialog(Dialog[str]):
    """The dialog's result is the text to write."""

    AUTO_FOCUS = "Page"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("w", "write")]

    def __init__(self, root: OpenRoot, choices: Choices, review: Review, file: str) -> None:
        super().__init__("Move instead of destroying?", ("esc", "cancel"))
        self._root = root
        self._choices = choices
        self._review = review
        self._file = file
        self._text = ""
        self._page = Page([(Span("Planning again with moved blocks…", Role.ACCENT),)])

    def body(self) -> ComposeResult:
        yield self._page

    def on_mount(self) -> None:
        self.run_worker(self._prove())

    def action_write(self) -> None:
        if self._text:
            self.finish(self._text)

    async def _prove(self) -> None:
        review, overlay = self._review, self._choices.overlay
        try:
            renames = await self._root.api.find_renames(review.plan, self._file, overlay)
        except DiagnosticError as error:
            self._page.write(diagnostics_lines(error.diagnostics))
            return
        if not renames.moves:
            self._page.write(text_lines(_DISPROVED, Role.WARNING))
            return
        self._text, after = renames.text, Review(renames.plan, review.secrets)
        self.offer(("w", f"write {self._file}"), ("esc", "cancel"))
        self._page.write(proof_lines(after, len(renames.moves), renames.text))
