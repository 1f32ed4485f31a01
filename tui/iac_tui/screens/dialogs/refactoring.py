"""These dialogs ask what a refactoring needs, show its proof and its diff, and write it."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from iac_core.api import Refactoring, Run
from iac_core.diagnostics import DiagnosticError
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.diff.view import DiffLine, View
from iac_tui.present.plan.details import prose
from iac_tui.present.refactoring import edit_lines, proof_lines, transfer_lines
from iac_tui.present.text.lines import Role, Span, counted
from iac_tui.screens.dialogs.confirmation import Confirmation
from iac_tui.screens.dialogs.dialog import Dialog
from iac_tui.screens.dialogs.form import Form
from iac_tui.session.open_root import OpenRoot
from iac_tui.widgets.diff_pane import DiffPane
from iac_tui.widgets.line_list import LineList

Propose = Callable[[], Run[Refactoring]]


class NameDialog(Form[str]):
    def __init__(self, title: str, placeholder: str) -> None:
        super().__init__(title, ("⏎", "next"), ("esc", "cancel"))
        self._input = Input(placeholder=placeholder, compact=True)

    def body(self) -> ComposeResult:
        yield self._input

    def leave_field(self, submitted: bool) -> None:
        if submitted and (text := self._input.value.strip()):
            self.finish(text)


def _naming(refactoring: Refactoring) -> Confirmation:
    """Asks for the name of each protected root whose state a move changes."""
    lines = transfer_lines(refactoring)
    return Confirmation(f"{refactoring.title}?", lines, "write", "", refactoring.protected)


class RefactoringDialog(Dialog[Refactoring]):
    """The dialog's result is the refactoring, once that has been written.

    One for which `is_agreed` holds is written without a question. `ignoring` proposes the same
    with `ignore_changes`.
    """

    AUTO_FOCUS = "DiffPane"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("w", "write"), Binding("i", "other_way")]

    def __init__(
        self,
        title: str,
        root: OpenRoot,
        propose: Propose,
        *,
        may_change_states: bool,
        ignoring: Propose | None = None,
        is_agreed: Callable[[Refactoring], bool] = lambda _: False,
    ) -> None:
        super().__init__(title)
        self._root = root
        self._ways = [propose, *filter(None, [ignoring])]
        self._ignores = False
        self._may_change_states = may_change_states
        self._is_agreed = is_agreed
        self._run: Run[Refactoring] | None = None
        self._offered: Refactoring | None = None
        self._is_writing = False
        self._diff = DiffPane(classes="")

    def body(self) -> ComposeResult:
        yield self._diff

    def on_mount(self) -> None:
        self.run_worker(self._prove())

    def on_line_list_toggled(self, event: LineList.Toggled) -> None:
        self._diff.fold(event.opening)

    def action_write(self) -> None:
        if refactoring := self._offered:
            self._offered, self._is_writing = None, True
            self.run_worker(self._write(refactoring))

    def action_other_way(self) -> None:
        if len(self._ways) > 1 and self._run and self._run.done and not self._is_writing:
            self._ignores, self._offered, self._run = not self._ignores, None, None
            self.run_worker(self._prove())

    def action_cancel(self) -> None:
        if not self._is_writing:
            if self._run:
                self._run.stop()
            self.finish(None)

    async def _prove(self) -> None:
        self._wait("Planning with the edits…", ("esc", "cancel"))
        self._run = self._ways[self._ignores]()
        try:
            refactoring = await self._run
        except DiagnosticError as error:
            self._fail("Nothing was written", error)
            return
        self._diff.load(partial(self._lines, refactoring))
        self.set_class(bool(refactoring.transfer), "danger")
        if refactoring.transfer and not self._may_change_states:
            self.offer(("esc", "close, since this session is read-only"))
            return
        self._offered = refactoring
        also = " and both states" if refactoring.transfer else ""
        write = "w", f"write {counted(len(refactoring.files), 'file')}{also}"
        self.offer(write, *self._other_way(), ("esc", "cancel"))
        if self._is_agreed(refactoring):
            self.action_write()

    async def _write(self, refactoring: Refactoring) -> None:
        if refactoring.protected and not await self.app.push_screen_wait(_naming(refactoring)):
            self._offered, self._is_writing = refactoring, False
            return
        self._wait("Writing…")
        try:
            await self._root.api.refactor.write(refactoring)
        except DiagnosticError as error:
            self._is_writing = False
            self._fail("Writing FAILED", error)
        else:
            self.finish(refactoring)

    def _lines(self, refactoring: Refactoring, view: View) -> list[DiffLine]:
        mask = self._root.mask
        proof = proof_lines(refactoring, mask, view)
        title = prose([(Span(mask.mask(refactoring.title), Role.HEADING),), ()], view)
        return [*title, *proof, DiffLine(()), *edit_lines(refactoring, mask, view)]

    def _other_way(self) -> list[tuple[str, str]]:
        does = "edit the literal instead" if self._ignores else "ignore_changes instead"
        return [("i", does)] * (len(self._ways) > 1)

    def _wait(self, text: str, *hints: tuple[str, str]) -> None:
        self.remove_class("danger")
        self._diff.load(partial(prose, [(Span(text, Role.ACCENT),)]))
        self.offer(*hints)

    def _fail(self, title: str, error: DiagnosticError) -> None:
        self.add_class("danger")
        lines = [(Span(title, Role.ERROR),), (), *diagnostics_lines(error.diagnostics)]
        self._diff.load(partial(prose, lines))
        self.offer(*self._other_way(), ("esc", "close"))
