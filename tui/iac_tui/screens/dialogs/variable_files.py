"""This dialog chooses the variable files, and their order."""

from asyncio import to_thread
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from iac_core import api
from iac_tui.present.text.fitting import spread
from iac_tui.present.text.lines import Line, Role, Span, text_lines
from iac_tui.screens.dialogs.dialog import Dialog
from iac_tui.widgets.line_list import LineList
from iac_tui.widgets.page import Page

_NONE = "There is no .tfvars file to choose, in this directory or two levels below it."


class VariableFiles(Dialog[list[str]]):
    AUTO_FOCUS = "#files"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "switch"),
        Binding("enter", "accept", priority=True),
    ]

    def __init__(self, folder: Path, chosen: Sequence[str]) -> None:
        super().__init__("Variable files", ("esc", "cancel"))
        self._folder = folder
        self._chosen = list(chosen)
        self._names: list[str] = []
        self._list = LineList(id="files")
        self._note = Page(text_lines("Looking…", Role.MUTED))
        self._note.can_focus = False

    def body(self) -> ComposeResult:
        yield from (self._list, self._note)

    def on_mount(self) -> None:
        self._list.styles.height = 0
        self.run_worker(self._look())

    def on_line_list_toggled(self) -> None:
        self.action_switch()

    def action_switch(self) -> None:
        for name in self._names[self._list.cursor :][:1]:
            others = [each for each in self._chosen if each != name]
            self._chosen = others if name in self._chosen else [*others, name]
        self._list.show(len(self._names), self._line)

    def action_accept(self) -> None:
        self.finish(self._chosen)

    async def _look(self) -> None:
        automatic, others = await to_thread(_files, self._folder)
        self._names = list(dict.fromkeys([*self._chosen, *others]))
        if self._names:
            self.offer(("space", "use or drop"), ("⏎", "plan"), ("esc", "cancel"))
        self._list.styles.height = min(len(self._names), 12)
        self._list.show(len(self._names), self._line, 0)
        notes = ["", "A higher number wins, and -var wins over all."] if self._names else [_NONE]
        notes += [f"Always read first: {', '.join(automatic)}"] * bool(automatic)
        self._note.write([(Span(note, Role.MUTED),) for note in notes])

    def _line(self, index: int) -> Line:
        name = self._names[index]
        order = self._chosen.index(name) + 1 if name in self._chosen else " "
        return spread((Span(f"[{order}] ", Role.ACCENT), Span(name)), (), self._list.text_width)


def _files(folder: Path) -> tuple[list[str], list[str]]:
    """Lists the files that are loaded automatically, and then the others."""
    automatic = [flag.text for flag in api.automatic_files(folder)]
    inner = [
        path for pattern in ("[!.]*/", "[!.]*/[!.]*/") for path in sorted(folder.glob(pattern))
    ]
    found = [
        (each / name).relative_to(folder)
        for each in (folder, *inner)
        for name in api.variable_files(each)
    ]
    return automatic, [name for name in map(str, found) if name not in automatic]
