"""`console`: the app's tab on a terminal, and otherwise a line at a time."""

from iac_core.diagnostics import DiagnosticError
from iac_core.values.types import Type
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.launching import launch
from iac_tui.cli.session import Session, with_session
from iac_tui.present.console import value_text
from iac_tui.present.types import type_text
from iac_tui.runs.prompt import is_unfinished


def console(invocation: Invocation) -> int:
    return launch(invocation, "console") if invocation.wants_app else _by_lines(invocation)


@with_session
def _by_lines(session: Session) -> int:
    """From a pipe, only the last result is printed, and a mistake ends it."""
    opened, terminal = session.run(session.project.console()), session.terminal
    session.printer.diagnostics(opened.diagnostics, aside=True)
    last, pending = "", ""
    while (line := terminal.ask("> " if terminal.is_interactive else "")) is not None:
        text = f"{pending}{line}".strip()
        if text == "exit":
            break
        pending = f"{text}\n" if is_unfinished(text) else ""
        if pending or not text:
            continue
        try:
            result = session.run(opened.evaluate(text))
        except DiagnosticError as failure:
            if not terminal.is_interactive:
                raise
            session.printer.diagnostics(failure.diagnostics)
            continue
        secrets = session.project.secrets
        last = f"{type_text(result) if isinstance(result, Type) else value_text(result, secrets)}\n"
        if terminal.is_interactive:
            terminal.write(last)
    if pending:
        session.run(opened.evaluate(pending))
    if not terminal.is_interactive:
        terminal.write(last)
    return 0
