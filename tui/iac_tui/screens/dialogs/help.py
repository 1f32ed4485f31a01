"""Lists every command with its keys."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from iac_tui.present.kinds import Kind
from iac_tui.present.lines import Line, Role, Span, separated
from iac_tui.present.statuses import MARKS
from iac_tui.screens.dialogs.dialog import Dialog
from iac_tui.widgets.commands import SECTIONS
from iac_tui.widgets.keys import Keys
from iac_tui.widgets.page import Page


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,question_mark", "cancel")]

    def __init__(self, keys: Keys) -> None:
        super().__init__(
            "Keys", (f"{keys.first('down')} {keys.first('up')}", "scroll"), ("esc", "close")
        )
        self._keys = keys

    def body(self) -> ComposeResult:
        lines: list[Line] = []
        for section, commands in SECTIONS.items():
            lines.append((Span(section, Role.HEADING),))
            for command in commands:
                keys = " ".join(self._keys.of(command.name))
                lines.append((Span(f"  {keys:<9} ", Role.ACCENT), Span(command.help)))
            lines.append(())
        kinds = [Span(f"{k.symbol} {k.word}", k.role) for k in Kind if k is not Kind.NO_OP]
        marks = [Span(f"{mark.text} {status.value}", mark.role) for status, mark in MARKS.items()]
        lines.append((Span("Symbols", Role.HEADING),))
        others = [
            Span("! warning, or changed outside", Role.WARNING),
            Span("● differs from the plan before", Role.ACCENT),
        ]
        for row in kinds[:5], kinds[5:], marks, others:
            lines.append((Span("  "), *separated(row, "  ")))
        yield Page(lines)
