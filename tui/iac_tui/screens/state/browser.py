"""The State tab: the tree beside what is stored for the entry under its cursor."""

from functools import partial

from msgspec.structs import replace
from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Input

from iac_core.diagnostics import DiagnosticError
from iac_tui.present.details import prose
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.lines import Line, Role, Span, text_lines
from iac_tui.present.state_tree import StateTree
from iac_tui.runs import stages
from iac_tui.runs.following import Follower
from iac_tui.runs.session import Session
from iac_tui.runs.state_edits import read_state
from iac_tui.screens.pane import Tab
from iac_tui.screens.plan.diff import DiffPane
from iac_tui.screens.state.entries import EntryList
from iac_tui.widgets.commands import bindings
from iac_tui.widgets.keys import Keys
from iac_tui.widgets.line_list import LineList

_EMPTY = "The state is empty. Apply a plan, or import an object, and it is listed here."


class StateBrowser(Tab):
    """Its commands only change how the state is looked at."""

    BINDINGS = bindings("reveal", "search", "unfold", "copy_address", "back")

    def __init__(self, session: Session, keys: Keys) -> None:
        super().__init__(session, keys)
        self.entries = EntryList(classes="pane first")
        self.details = DiffPane(classes="pane")
        self._search = Input(placeholder="Search addresses and values", compact=True, id="search")
        self._follower: Follower[StateTree] = Follower(session.engine, self.run_worker, self._load)
        self._drawn = ""
        self._edits = 0

    def compose(self) -> ComposeResult:
        with Horizontal():
            with Vertical(id="left"):
                yield from (self.entries, self._search)
            yield self.details

    def sync(self) -> None:
        """Any run may have changed the state, so it is read again after each."""
        session, shown = self.session, self.entries.state
        if shown and session.engine.project and shown.workspace != session.engine.project.workspace:
            self.entries.load(None)
        if not session.busy or shown is None:
            self._follower.want((session.runs, self._edits), read_state)

    def read_again(self) -> None:
        self._edits += 1
        self._follower.want((self.session.runs, self._edits), read_state)

    def status(self) -> Line:
        state = self.entries.state
        if isinstance(self.session.stage, stages.Applying):
            return (Span("read again when the apply ends", Role.WARNING),)
        return (Span(state.summary, Role.MUTED),) if state else ()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "reveal":
            revealed = self.details.view.revealed is not None
            return revealed or any(line.secret is not None for line in self.details.lines)
        return action in ("search", "back") or self.entries.entry is not None

    def action_reveal(self) -> None:
        self.details.reveal()

    def action_unfold(self) -> None:
        view = self.details.view
        self.details.look(replace(view, unfold_all=not view.unfold_all, toggled=frozenset()))

    def action_copy_address(self) -> None:
        if entry := self.entries.entry:
            self.app.copy_to_clipboard(entry.name)
            self.say(f"Copied {entry.name}")

    def action_search(self) -> None:
        self._search.display = True
        self.screen.set_focus(self._search)

    def action_back(self) -> None:
        if not self.details.has_focus:
            self._search.clear()
        self._go_to(self.entries)

    @on(Input.Changed)
    def _searched(self, event: Input.Changed) -> None:
        self.entries.search(event.value)

    @on(Input.Submitted)
    def _search_ended(self) -> None:
        self._go_to(self.entries)

    @on(LineList.Toggled)
    def _toggled(self, event: LineList.Toggled) -> None:
        if event.lines is self.entries and not self.entries.fold(event.opening):
            self._go_to(self.details)
        elif event.lines is self.details and not self.details.fold(event.opening):
            self._go_to(self.entries if event.opening is False else self.details)

    @on(LineList.Moved, "EntryList")
    def _show_entry(self) -> None:
        state, entry = self.entries.state, self.entries.entry
        self.details.set_class(isinstance(self._follower.answer, DiagnosticError), "failed")
        if state and entry:
            self.details.load(partial(state.details, entry), keep_place=entry.key == self._drawn)
            self._drawn = entry.key
        else:
            self.details.load(partial(prose, self._excuse()))
        self.refresh_bindings()

    def _excuse(self) -> list[Line]:
        answer, state = self._follower.answer, self.entries.state
        if isinstance(answer, DiagnosticError):
            return diagnostics_lines(answer.diagnostics)
        if state is None:
            return text_lines("Reading the state…", Role.MUTED)
        text = _EMPTY if state.state.is_empty else "Nothing matches. Esc lists everything again."
        return text_lines(text, Role.MUTED)

    def _load(self) -> None:
        answer = self._follower.answer
        if answer is not None or self.entries.state is None:
            self.entries.load(answer if isinstance(answer, StateTree) else None)
        if answer is not None:
            self.session.redraw()

    def _go_to(self, pane: LineList) -> None:
        self.screen.set_focus(pane)
        self._search.display = False
