"""These dialogs ask their questions before a state is changed by hand."""

from textual.app import ComposeResult
from textual.widgets import Input

from iac_core.addresses.parsing import parse_target
from iac_core.addresses.resources import Target
from iac_core.diagnostics import DiagnosticError
from iac_tui.present.state_tree import StateTree
from iac_tui.present.text.lines import Role, Span, text_lines
from iac_tui.screens.dialogs.confirmation import Confirmation
from iac_tui.screens.dialogs.dialog import Dialog
from iac_tui.screens.dialogs.question import Question
from iac_tui.session.state_edits import ProposedEdit, moving
from iac_tui.widgets.page import Page


class MoveDestination(Dialog[ProposedEdit]):
    """Stays open until it has an address that the source can be moved to."""

    AUTO_FOCUS = "Input"

    def __init__(self, tree: StateTree, source: Target) -> None:
        name = tree.secrets.mask(str(source))
        super().__init__("Move to another address", ("⏎", "next"), ("esc", "cancel"))
        self._state = tree
        self._source = source
        self._input = Input(
            name if name == str(source) else "", compact=True, select_on_focus=False
        )
        self._problem = Page([(Span("From ", Role.MUTED), Span(name))])
        self._problem.can_focus = False

    def body(self) -> ComposeResult:
        yield from (self._input, self._problem)

    def on_mount(self) -> None:
        # An Input scrolls to its cursor only when that moves.
        self.call_after_refresh(self._input.mutate_reactive, Input.selection)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            self.finish(moving(self._state.state, self._source, parse_target(event.value.strip())))
        except DiagnosticError as error:
            detail = self._state.secrets.mask(error.diagnostics[0].detail)
            self._problem.write(text_lines(detail, Role.ERROR))


def edit_question(edit: ProposedEdit, tree: StateTree) -> Dialog[bool]:
    title = f"{edit.verb} {edit.subject} in workspace {tree.workspace}?"
    lines = [*text_lines(f"{edit.effect} The state is backed up first."), ()]
    lines += [(Span(f"  {tree.secrets.mask(name)}", Role.HEADING),) for name in edit.names]
    if tree.protected_name:
        risk = "This changes the state of a protected root."
        return Confirmation(title, lines, edit.verb.lower(), risk, [tree.protected_name])
    return Question(title, lines, edit.verb.lower(), danger=True)
