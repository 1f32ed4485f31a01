"""The State tab: the tree beside what is stored for the entry under its cursor."""

from functools import partial

from textual import on
from textual.app import ComposeResult

from iac_core.addresses.resources import path_prefix
from iac_core.diagnostics import DiagnosticError
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.plan.details import prose
from iac_tui.present.state_tree import StateTree
from iac_tui.present.text.lines import Line, Role, Span
from iac_tui.screens.browser import Browser
from iac_tui.screens.refactoring_keys import RefactoringKeys
from iac_tui.screens.state.commands import StateCommands
from iac_tui.screens.state.entries import EntryList
from iac_tui.session.following import Follower
from iac_tui.session.session import Session
from iac_tui.session.state_edits import read_state
from iac_tui.widgets.keys import Keys
from iac_tui.widgets.line_list import LineList

_READING = "Reading the state…"
_EMPTY = "The state is empty. What you apply or import is listed here."


class StateTab(RefactoringKeys):
    def __init__(self, session: Session, keys: Keys) -> None:
        super().__init__(session, keys)
        self.entries = EntryList()
        self._browser = Browser(keys, self.entries, needs_row=True)
        self.diff = self._browser.diff
        self._follower: Follower[StateTree] = Follower(self.run_worker, self._load)
        self._drawn = ""
        self._edits = 0
        self._root = session.root

    def compose(self) -> ComposeResult:
        yield StateCommands(self.session, self.keys, self._browser, self.entries, self._read_again)

    def sync(self) -> None:
        """Any run may have changed the state, so it is read again after each."""
        shown = self.entries.state
        root = self.session.root
        if shown and (self._root is not root or shown.workspace != root.workspace):
            self._list(None, _READING, blank=True)
        if not self.workflow.busy or shown is None or self._root is not root:
            self._read()

    def _read_again(self) -> None:
        self._edits += 1
        self._read()

    def _read(self) -> None:
        root = self._root = self.session.root
        self._follower.want((root, self.workflow.runs, self._edits), lambda: read_state(root))

    def status(self) -> Line:
        state = self.entries.state
        if self.workflow.is_applying:
            return (Span("read again when the apply ends", Role.WARNING),)
        return (Span(state.summary, Role.MUTED),) if state else ()

    def address(self) -> str:
        entry = self.entries.row
        if entry and (target := entry.target):
            return f"{path_prefix(target.module.path)}{target.resource or ''}".removesuffix(".")
        return f"output.{entry.output}" if entry else ""

    @on(LineList.Moved, "EntryList")
    def _show_entry(self) -> None:
        state, entry, answer = self.entries.state, self.entries.row, self._follower.answer
        self.diff.set_class(isinstance(answer, DiagnosticError), "failed")
        if isinstance(answer, DiagnosticError):
            self.diff.load(partial(prose, diagnostics_lines(answer.diagnostics)))
        elif state and entry:
            title = state.title(entry)
            self.diff.load(
                partial(state.details, entry), title, keep_place=entry.key == self._drawn
            )
            self._drawn = entry.key
        else:
            self.diff.load(lambda _: [])
        self.refresh_bindings()

    def _load(self) -> None:
        answer = self._follower.answer
        if isinstance(answer, DiagnosticError):
            self._list(None, "The state cannot be read.", blank=False)
        elif answer is not None:
            empty = answer.state.is_empty
            self._list(answer, _EMPTY if empty else self._browser.no_match, blank=empty)
        elif self.entries.state is None:
            self._list(None, _READING, blank=True)
        if answer is not None:
            self.workflow.redraw()

    def _list(self, state: StateTree | None, placeholder: str, *, blank: bool) -> None:
        self._browser.set_class(blank, "blank")
        self.entries.placeholder = placeholder
        if blank and self.diff.has_focus:
            self._browser.go_to(self.entries)
        self.entries.load(state)
