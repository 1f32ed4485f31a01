"""The questions before a state is changed by hand."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from iac_core.addresses.resources import Target
from iac_core.diagnostics import DiagnosticError
from iac_tui.present.lines import Role, Span, text_lines
from iac_tui.present.state_tree import StateTree
from iac_tui.runs.state_edits import StateEdit, moving
from iac_tui.screens.dialogs.dialog import Dialog
from iac_tui.widgets.page import Page


class Destination(Dialog[StateEdit]):
    """Stays open until it has an address that the source can be moved to."""

    AUTO_FOCUS = "Input"

    def __init__(self, tree: StateTree, source: Target) -> None:
        name = tree.secrets.mask(str(source))
        super().__init__(f"Move {name} to", ("⏎", "next"), ("esc", "cancel"))
        self._state = tree
        self._source = source
        self._input = Input(
            name if name == str(source) else "", compact=True, select_on_focus=False
        )
        self._problem = Page(text_lines("The next step shows the move, and asks.", Role.MUTED))
        self._problem.can_focus = False

    def body(self) -> ComposeResult:
        yield from (self._input, self._problem)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        from iac_core.addresses.parsing import parse_target

        try:
            self.finish(moving(self._state.state, self._source, parse_target(event.value.strip())))
        except DiagnosticError as error:
            detail = self._state.secrets.mask(error.diagnostics[0].detail)
            self._problem.write(text_lines(detail, Role.ERROR))


class EditConfirmation(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "agree"), Binding("n", "cancel")]

    def __init__(self, edit: StateEdit, tree: StateTree) -> None:
        mask = tree.secrets.mask
        title = f"{edit.verb} {mask(edit.subject)} in workspace {tree.workspace}?"
        super().__init__(title, ("y", edit.verb.lower()), ("esc", "cancel"), danger=True)
        self._lines = [
            *text_lines(f"{edit.effect} The state is backed up first."),
            (),
            *((Span(f"  {mask(name)}", Role.HEADING),) for name in edit.names),
        ]

    def body(self) -> ComposeResult:
        yield Page(self._lines)

    def action_agree(self) -> None:
        self.finish(True)
