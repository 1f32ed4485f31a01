"""This dialog asks what to import, and stays open until the object has been found."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Input, Label

from iac_core.addresses.resources import Mode, ResourceName
from iac_core.diagnostics import DiagnosticError
from iac_core.values.text import is_identifier
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.listing import guide_text
from iac_tui.present.text.fitting import clip
from iac_tui.present.text.lines import Line, Role, Span
from iac_tui.screens.dialogs.form import Form
from iac_tui.session.choices import Choices
from iac_tui.session.drafts import Draft, draft_import
from iac_tui.session.open_root import OpenRoot
from iac_tui.widgets.line_list import LineList
from iac_tui.widgets.page import Page

_NAME_RULE = "starts with a letter, and has only letters, digits, _ and -"
_DESCRIBING = "describing"


class ImportDialog(Form[Draft]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1)"),
        Binding("up", "move(-1)"),
    ]

    def __init__(self, root: OpenRoot, choices: Choices) -> None:
        super().__init__(
            root.titled("Import an object"), ("↑↓", "type"), ("⏎", "next"), ("esc", "cancel")
        )
        self._root = root
        self._choices = choices
        self._types: Sequence[str] = ()
        self._types_loaded = asyncio.Event()
        self._matching: Sequence[str] = ()
        self._is_importing = False
        self._type = Input(placeholder="Type to filter", compact=True, select_on_focus=False)
        self._name_field = Input(placeholder="The name of its resource block", compact=True)
        self._id_field = Input(placeholder="As the provider's documentation gives it", compact=True)
        self._list, self._note = LineList(), Page()
        self._list.can_focus = False

    def body(self) -> ComposeResult:
        for label, field in (
            ("Type", self._type),
            ("Name", self._name_field),
            ("Id", self._id_field),
        ):
            yield Horizontal(Label(label), field)
        yield from (self._list, self._note)

    def on_mount(self) -> None:
        self._say([])
        self.run_worker(self._load_types())

    def on_descendant_focus(self) -> None:
        self._list.display = self._type.has_focus and bool(self._matching)

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self._type:
            self._narrow()

    def leave_field(self, submitted: bool) -> None:
        if not submitted or self.focused is not self._id_field:
            self._next()
        elif not self._is_importing:
            self._is_importing = True
            self.run_worker(self._import())

    def on_line_list_toggled(self) -> None:
        self._next()

    def action_move(self, lines: int) -> None:
        if self._type.has_focus:
            self._list.move_by(lines)

    def _next(self) -> None:
        if self.focused is self._type:
            self._choose_type()
        self.focus_next()

    def _choose_type(self) -> None:
        if self._matching:
            self._type.value = self._matching[self._list.cursor]
        self._describe(self._type.value.strip())

    @work(group=_DESCRIBING)
    async def _describe(self, type: str) -> None:
        """Says what identifies the type's objects. `_load_types` has reported any failure."""
        with suppress(DiagnosticError):
            guide = await self._root.api.find.guide(type)
            if guide and not self._is_importing and type == self._type.value.strip():
                self._say([(Span(guide_text(type, guide), Role.MUTED),)])

    async def _load_types(self) -> None:
        """Letters that were typed and left before the list came choose as they would have."""
        try:
            self._types = await self._root.api.resource_types()
        except DiagnosticError as error:
            self._say(diagnostics_lines(error.diagnostics))
        self._narrow()
        if self._type.value and self.focused in (self._name_field, self._id_field):
            self._choose_type()
        self._types_loaded.set()

    def _narrow(self) -> None:
        """The shortest comes first, so a type that is typed in full is the one chosen."""
        words = self._type.value.split()
        matching = [type for type in self._types if all(word in type for word in words)]
        self._matching = matching = sorted(matching, key=len) if words else matching
        self._list.show(
            len(matching), lambda n: clip((Span(matching[n]),), self._list.text_width), 0
        )
        self.on_descendant_focus()

    def _is_complete(self) -> bool:
        for field, problem in (self._type, "A type"), (self._name_field, "A name"):
            if not is_identifier(field.value.strip()):
                self._say([(Span(f"{problem} {_NAME_RULE}.", Role.ERROR),)])
                field.focus()
                return False
        return True

    async def _import(self) -> None:
        await self._types_loaded.wait()
        # A description that came later would replace an error.
        self.workers.cancel_group(self, _DESCRIBING)
        if self._is_complete():
            await self._draft()
        self._is_importing = False

    async def _draft(self) -> None:
        name = ResourceName(Mode.MANAGED, self._type.value.strip(), self._name_field.value.strip())
        id = self._id_field.value
        self._say([(Span(f"Importing {name}…", Role.ACCENT),)])
        try:
            draft = await draft_import(self._root.api, self._choices, name, id)
        except DiagnosticError as error:
            self._say(diagnostics_lines(error.diagnostics))
        else:
            self.finish(draft)

    def _say(self, lines: list[Line]) -> None:
        self._note.display = bool(lines)
        self._note.write(lines)
