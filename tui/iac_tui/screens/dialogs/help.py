"""The help lists every command with its keys."""

from itertools import chain
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from iac_tui.present.diff.rows import Edit
from iac_tui.present.graph.statuses import MARKS
from iac_tui.present.plan.drift_text import DIFFERS
from iac_tui.present.plan.kinds import Kind
from iac_tui.present.text.lines import Line, Role, Span
from iac_tui.screens.dialogs.dialog import Dialog
from iac_tui.widgets.commands import SECTIONS
from iac_tui.widgets.keys import Keys
from iac_tui.widgets.page import Page

_COLUMNS = 4


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,question_mark", "cancel")]

    def __init__(self, keys: Keys) -> None:
        super().__init__(
            "Help", (f"{keys.first('down')} {keys.first('up')}", "scroll"), ("esc", "close")
        )
        self._keys = keys

    def body(self) -> ComposeResult:
        """The symbols come first: nothing else explains them."""
        lines = _symbol_lines()
        for section, commands in SECTIONS.items():
            lines += [(), (Span(section, Role.HEADING),)]
            for command in commands:
                keys = " ".join(self._keys.of(command.name))
                lines.append((Span(f"  {keys:<9} ", Role.ACCENT), Span(command.help)))
        yield Page(lines)


def _symbol_lines() -> list[Line]:
    kinds = [(Span(k.symbol, k.role), k.word) for k in Kind if k is not Kind.NO_OP]
    kinds.append((Span(Edit.MOVED.symbol, Edit.MOVED.role), "reordered"))
    marks = [(mark, status.value) for status, mark in MARKS.items()]
    lines: list[Line] = [(Span("Symbols", Role.HEADING),)]
    for group in kinds, marks:
        for start in range(0, len(group), _COLUMNS):
            row = ((mark, Span(f" {word:<14}")) for mark, word in group[start : start + _COLUMNS])
            lines.append((Span("  "), *chain.from_iterable(row)))
    drift = Span("!", Role.WARNING), Span(f" {'warning, or changed outside':<30}")
    return [
        *lines,
        (Span("  "), *drift, Span("●", Role.ACCENT), Span(" differs from the plan before")),
        (Span("  "), DIFFERS, Span("differs from the state, which the plan does not undo")),
    ]
