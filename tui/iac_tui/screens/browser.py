"""A tree beside the details of the row under its cursor."""

from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Input

from iac_tui.runs.session import Session
from iac_tui.screens.pane import Pane
from iac_tui.widgets.commands import bindings
from iac_tui.widgets.diff_pane import DiffPane
from iac_tui.widgets.keys import Keys
from iac_tui.widgets.line_list import LineList
from iac_tui.widgets.tree_list import TreeList


class Browser(Pane):
    """Its commands only change how the rows are looked at."""

    BINDINGS = bindings("reveal", "search", "unfold", "zoom", "back")

    def __init__(self, session: Session, keys: Keys, tree: TreeList[Any]) -> None:
        super().__init__(session, keys)
        self.diff = DiffPane(classes="pane")
        self.no_match = f"Nothing matches. Press {keys.first('back')} to list everything again."
        self._rows = tree
        hint = f"Search: ⏎ keeps it, {keys.first('back')} clears it"
        self._search = Input(placeholder=hint, compact=True, id="search")

    def compose(self) -> ComposeResult:
        yield Horizontal(self._rows, Vertical(self.diff, id="right"))
        yield self._search

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "reveal":
            return self.diff.has_secret
        return action != "search" or not self._search.has_focus

    def action_reveal(self) -> None:
        self.remove_class("only-tree")
        self.diff.reveal()

    def action_unfold(self) -> None:
        self.diff.unfold_all()

    def action_zoom(self) -> None:
        zoomed = self.has_class("only-diff") or self.has_class("only-tree")
        self.set_class(not zoomed and self.diff.has_focus, "only-diff")
        self.set_class(not zoomed and not self.diff.has_focus, "only-tree")

    def action_search(self) -> None:
        self.remove_class("only-diff")
        self._search.display = True
        self.screen.set_focus(self._search)

    def action_back(self) -> None:
        if not self.diff.has_focus:
            self._search.clear()
        self.go_to(self._rows)

    def go_to(self, pane: LineList) -> None:
        self.remove_class("only-tree" if pane is self.diff else "only-diff")
        self.screen.set_focus(pane)

    def on_descendant_focus(self) -> None:
        self._search.display = self.screen.focused is self._search

    @on(Input.Changed)
    def _searched(self, event: Input.Changed) -> None:
        self._rows.search(event.value)

    @on(Input.Submitted)
    def _search_ended(self) -> None:
        self.go_to(self._rows)

    @on(LineList.Toggled)
    def _toggled(self, event: LineList.Toggled) -> None:
        if event.lines is self._rows and not self._rows.fold(event.opening) and self.diff.lines:
            self.go_to(self.diff)
        elif event.lines is self.diff and not self.diff.fold(event.opening):
            self.go_to(self._rows if event.opening is False else self.diff)
