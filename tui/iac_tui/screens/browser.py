"""A browser shows a tree beside the details of the row under its cursor."""

from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input

from iac_tui.widgets.commands import bindings
from iac_tui.widgets.diff_pane import DiffPane
from iac_tui.widgets.keys import Keys
from iac_tui.widgets.line_list import LineList
from iac_tui.widgets.tree_list import TreeList

_ROOM_FOR_ASIDE = 7
"""An aside that nobody has asked for needs this many rows, with its border."""


class _Column(Vertical):
    class Resized(Message):
        """The room for the details and the aside has changed."""

    def on_resize(self) -> None:
        self.post_message(self.Resized())


class Browser(Widget):
    """The browser's commands only change how the rows are looked at."""

    BINDINGS = bindings("reveal", "search", "unfold", "zoom", "back")

    class AsideShown(Message):
        """The aside has come into view."""

    def __init__(
        self, keys: Keys, tree: TreeList[Any], *, aside: LineList | None = None, needs_row: bool
    ) -> None:
        """`aside` goes under the details. With `needs_row`, an empty tree offers only a search."""
        super().__init__()
        self.diff = DiffPane(classes="pane")
        self.no_match = f"Nothing matches. Press {keys.first('back')} to list everything again."
        self._rows = tree
        self._aside = aside
        self._aside_is_wanted: bool | None = None
        """Until the user has chosen, the aside takes whatever room the details leave empty."""
        self._aside_is_offered = False
        self._column = _Column(self.diff, *([] if aside is None else [aside]), id="right")
        self._needs_row = needs_row
        hint = f"Search: ⏎ keeps it, {keys.first('back')} clears it"
        self._search = Input(placeholder=hint, compact=True, id="search")

    def compose(self) -> ComposeResult:
        yield Horizontal(self._rows, self._column)
        yield self._search

    def on_mount(self) -> None:
        self.watch(self.diff, "virtual_size", self._place_aside)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self._needs_row and self._rows.row is None and action != "back":
            return action == "search" and not self.has_class("blank")
        if action == "reveal":
            return self.diff.has_secret
        return action != "search" or not self._search.has_focus

    def action_reveal(self) -> None:
        self.remove_class("only-tree")
        self.diff.reveal()

    def action_unfold(self) -> None:
        self.diff.unfold_all()

    def action_zoom(self) -> None:
        if self._in_aside:
            self.toggle_class("only-aside")
            return
        zoomed = self.has_class("only-diff") or self.has_class("only-tree")
        self.set_class(not zoomed and self.diff.has_focus, "only-diff")
        self.set_class(not zoomed and not self.diff.has_focus, "only-tree")

    def action_search(self) -> None:
        self.remove_class("only-diff")
        self._search.display = True
        self.screen.set_focus(self._search)

    def action_back(self) -> None:
        if not self.diff.has_focus and not self._in_aside:
            self.list_everything()
        self.go_to(self._rows)

    def list_everything(self) -> None:
        self._rows.clear_filter()
        self._search.clear()

    def toggle_aside(self) -> None:
        """Keeps the aside open however long the details are, or else closes it."""
        self._aside_is_wanted = not self._aside_is_wanted
        if self._in_aside and not self._aside_is_wanted:
            self.go_to(self._rows)
        self.remove_class("only-tree")
        self._place_aside()

    def offer_aside(self, is_offered: bool) -> None:
        """Says whether the aside has anything to say that is worth showing unasked."""
        self._aside_is_offered = is_offered
        self._place_aside()

    @on(_Column.Resized)
    def _place_aside(self) -> None:
        is_shown = self._aside_is_wanted
        if is_shown is None:
            empty = self._column.size.height - self.diff.count - self.diff.styles.gutter.height
            is_shown = self._in_aside or (self._aside_is_offered and empty >= _ROOM_FOR_ASIDE)
        if is_shown and not self.shows_aside:
            self.post_message(self.AsideShown())
        self.set_class(is_shown, "with-aside")
        self.set_class(bool(self._aside_is_wanted), "aside-wanted")

    @property
    def shows_aside(self) -> bool:
        return self.has_class("with-aside")

    @property
    def _in_aside(self) -> bool:
        return self._aside is not None and self._aside.has_focus

    def go_to(self, pane: LineList) -> None:
        self.remove_class("only-tree" if pane is self.diff else "only-diff")
        self.screen.set_focus(pane)

    def on_descendant_focus(self) -> None:
        self._search.display = self.screen.focused is self._search
        if self._aside is not None and not self._in_aside:
            self.remove_class("only-aside")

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
        elif event.lines is self._aside and event.opening is False:
            self.go_to(self._rows)
