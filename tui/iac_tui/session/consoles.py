"""The console's answers, as lines."""

from __future__ import annotations

from typing import TYPE_CHECKING

from iac_core.diagnostics import DiagnosticError
from iac_tui.present.console import result_text
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.text.lines import Line, text_lines

if TYPE_CHECKING:
    from iac_core.api import Console, Mask, Root


async def answer_lines(console: Console, text: str, mask: Mask) -> list[Line]:
    try:
        result = await console.evaluate(text, remember=True)
    except DiagnosticError as error:
        return diagnostics_lines(error.diagnostics)
    return text_lines(result_text(result, mask))


def earlier_lines(root: Root) -> list[str]:
    """None are read where the workspace cannot be told: loading the console reports that."""
    try:
        return root.history().expressions()
    except DiagnosticError:
        return []
