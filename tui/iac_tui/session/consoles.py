"""The console's jobs for the engine's thread."""

from __future__ import annotations

from typing import TYPE_CHECKING

from iac_core.diagnostics import DiagnosticError
from iac_tui.present.console import result_text
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.text.lines import Line, text_lines

if TYPE_CHECKING:
    from iac_core.engine.project import Project
    from iac_core.evaluation.console import ConsoleScope


async def answer_lines(project: Project, console: ConsoleScope, text: str) -> list[Line]:
    try:
        result = await console.evaluate(text)
    except DiagnosticError as error:
        return diagnostics_lines(error.diagnostics)
    if console.may_be_kept(text):
        project.history().add_expression(text)
    return text_lines(result_text(result, project.secrets))


async def complete(console: ConsoleScope, text: str) -> list[str]:
    return console.complete(text)


def earlier_lines(project: Project) -> list[str]:
    """None are read where the workspace cannot be told: loading the console reports that."""
    try:
        return project.history().expressions()
    except DiagnosticError:
        return []
