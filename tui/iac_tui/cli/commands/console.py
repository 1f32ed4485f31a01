"""`console`: the app's tab on a terminal, and otherwise a line at a time."""

from iac_core.diagnostics import DiagnosticError
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.launching import launch
from iac_tui.present.console import result_text
from iac_tui.session.prompt import is_unfinished


def console(invocation: Invocation) -> int:
    return launch(invocation, "console") if invocation.wants_app else _by_lines(invocation)


@with_engine
def _by_lines(session: CommandRun) -> int:
    """From a pipe, a mistake ends it."""
    opened, terminal = session.wait(session.root.console()), session.terminal
    session.printer.diagnostics(opened.diagnostics, aside=True)
    pending = ""
    while (line := terminal.ask("> " if terminal.is_interactive else "")) is not None:
        text = f"{pending}{line}".strip()
        if text == "exit":
            break
        pending = f"{text}\n" if is_unfinished(text) else ""
        if not text and not terminal.is_interactive:
            terminal.write("\n")
        if pending or not text:
            continue
        try:
            result = session.wait(opened.evaluate(text))
        except DiagnosticError as failure:
            if not terminal.is_interactive:
                raise
            session.printer.diagnostics(failure.diagnostics)
            continue
        terminal.write(f"{result_text(result, session.mask)}\n")
    if pending:
        session.wait(opened.evaluate(pending))
    return 0
