"""This dialog shows the objects that no root manages as they are found, for the user to pick."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from iac_core.diagnostics import DiagnosticError
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.found_tree import FoundRow, FoundTree
from iac_tui.present.listing import left_out_lines
from iac_tui.present.text.fitting import clip
from iac_tui.present.text.lines import Line, Role, Span, counted, plain
from iac_tui.screens.dialogs.dialog import Dialog
from iac_tui.session.discovery import Discovery
from iac_tui.session.drafts import Draft
from iac_tui.session.open_root import OpenRoot
from iac_tui.widgets.line_list import LineList
from iac_tui.widgets.page import Page
from iac_tui.widgets.tree_list import TreeList

_HINTS = ("space", "pick"), ("a", "all"), ("/", "search"), ("⏎", "fold"), ("i", "import")


class _Objects(TreeList[FoundRow]):
    def __init__(self, found: FoundTree) -> None:
        super().__init__()
        self._found = found

    def search(self, text: str) -> None:
        self._found.search(text)
        self.relist()

    def toggle(self, row: FoundRow) -> None:
        self._found.toggle(row)
        self.relist()

    def relist(self) -> None:
        found = self._found
        self.list_rows(found.rows(), lambda row: clip(found.line(row), self.text_width), 0)


class DiscoverDialog(Dialog[tuple[Draft, str]]):
    """The result is the draft, and a note on what it leaves out."""

    AUTO_FOCUS = "LineList"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "pick"),
        Binding("a", "pick_all"),
        Binding("slash", "search", priority=True),
        Binding("i", "import"),
    ]

    def __init__(self, root: OpenRoot, discovery: Discovery) -> None:
        super().__init__(root.titled("Discover"), *_HINTS, ("esc", "back"))
        self._discovery = discovery
        self._found = discovery.tree
        self._objects = _Objects(self._found)
        self._search = Input(placeholder="Search: ⏎ keeps it, esc clears it", compact=True)
        self._details, self._note = Page(), Page()
        self._details.can_focus = False
        self._details.add_class("details")
        self._is_drafting = False
        self._trouble: list[Line] = []

    def body(self) -> ComposeResult:
        yield from (self._objects, self._search, self._details, self._note)

    def on_mount(self) -> None:
        self._search.display = False
        self._show()
        self.run_worker(self._discovery.follow(self._show))

    def on_input_changed(self, event: Input.Changed) -> None:
        self._objects.search(event.value)

    def on_input_submitted(self) -> None:
        self._search.display = bool(self._search.value)
        self.set_focus(self._objects)

    def on_line_list_toggled(self, event: LineList.Toggled) -> None:
        if event.lines is self._objects:
            self._objects.fold(event.opening)

    def on_line_list_moved(self) -> None:
        self._details.write([self._found.details(self._objects.row)])

    def action_search(self) -> None:
        self._search.display = True
        self.set_focus(self._search)

    def action_cancel(self) -> None:
        if self._search.display:
            self._search.clear()
            self.on_input_submitted()
        else:
            super().action_cancel()

    def action_pick(self) -> None:
        if (row := self._objects.row) and not self._is_drafting:
            self._found.pick([row])
            self._found.offer_children(row)
            self._show()

    def action_pick_all(self) -> None:
        if not self._is_drafting:
            self._found.pick([row for row in self._objects.rows if not row.depth])
            self._show()

    def action_import(self) -> None:
        if not self._found.picked:
            self.notify("Pick objects first, with space or a.", severity="warning")
        elif not self._is_drafting:
            self._is_drafting, self._trouble = True, []
            self._show()
            self.run_worker(self._draft())

    async def _draft(self) -> None:
        try:
            draft, code = await self._discovery.draft()
        except DiagnosticError as error:
            self._trouble = diagnostics_lines(error.diagnostics)
        else:
            self._trouble = list(left_out_lines(code, self._discovery.mask))
            if draft:
                self.finish((draft, "\n".join(map(plain, self._trouble))))
        self._is_drafting = False
        self._show()

    def _show(self) -> None:
        discovery, found = self._discovery, self._found
        managed = f", {found.managed:,} managed" if found.managed else ""
        title = Span(f"{counted(found.unmanaged, 'object')} to adopt{managed}", Role.HEADING)
        self._objects.label(
            (title, Span(f"  {len(found.picked):,} picked", Role.STATE)), (self._status(),)
        )
        self._objects.placeholder = self._placeholder()
        self._objects.relist()
        self._note.write(self._trouble or diagnostics_lines(discovery.diagnostics))
        self._note.display = bool(self._note.lines)

    def _status(self) -> Span:
        if self._is_drafting:
            objects = counted(len(self._found.picked), "object")
            return Span(f"Writing and planning the code for {objects}…", Role.ACCENT)
        if self._discovery.is_listing:
            left = len(self._found.waiting)
            return Span(
                f"Listing {counted(left, 'more type')}…" if left else "Starting…", Role.ACCENT
            )
        if any(each.is_error for each in self._discovery.diagnostics):
            return Span("Listing FAILED", Role.ERROR)
        return Span(
            "Listing was stopped" if self._discovery.was_cut_short else "Listing done", Role.MUTED
        )

    def _placeholder(self) -> str:
        if self._discovery.is_listing and not self._found.unmanaged:
            return "Asking the providers what exists. This only reads."
        return "Nothing to adopt is listed here. To import an object by its id, go back and import."
