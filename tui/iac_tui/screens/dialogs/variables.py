"""This dialog asks for the variables that have no value."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Input, Static

from iac_core.values.describe import type_name
from iac_tui.present.text.lines import Role, Span
from iac_tui.screens.dialogs.form import Form
from iac_tui.widgets.themes import content

if TYPE_CHECKING:
    from iac_core.api import Variable


class VariablesDialog(Form[dict[str, str]]):
    def __init__(
        self, variables: Sequence[Variable], answers: Mapping[str, str], root: str
    ) -> None:
        super().__init__(
            f"Values for {root or 'this session'}", ("⏎", "next, then plan"), ("esc", "cancel")
        )
        self._variables = variables
        self._inputs = [
            Input(answers.get(v.name, ""), password=_is_secret(v), compact=True) for v in variables
        ]

    def body(self) -> ComposeResult:
        with VerticalScroll(can_focus=False):
            for variable, field in zip(self._variables, self._inputs, strict=True):
                about = [type_name(variable.constraint.type)] + ["hidden"] * _is_secret(variable)
                name = Span(f"var.{variable.name}", Role.HEADING)
                yield Static(content((name, Span(f"  {', '.join(about)}", Role.MUTED))))
                if description := " ".join(variable.description.split()):
                    yield Static(content((Span(description),)))
                yield field

    def leave_field(self, submitted: bool) -> None:
        if not submitted or self.focused is not self._inputs[-1]:
            self.focus_next()
        else:
            pairs = zip(self._variables, self._inputs, strict=True)
            self.finish({variable.name: field.value for variable, field in pairs})


def _is_secret(variable: Variable) -> bool:
    return variable.sensitive or variable.ephemeral
