"""The `console` command opens the app's console on a terminal, and otherwise reads lines."""

from iac_core.api import PlanRequest
from iac_core.diagnostics import DiagnosticError
from iac_core.plans.model import Plan, PlanOptions
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.cli.commands.app_or_plain import start_app
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.output.json_printer import JsonPrinter
from iac_tui.cli.plan_options import plan_options
from iac_tui.present.console import result_text
from iac_tui.session.console import is_unfinished
from iac_tui.session.launch import ConsoleView, Launch


def console(invocation: Invocation) -> int:
    if not invocation.wants_app:
        return _by_lines(invocation)
    view = ConsoleView(invocation.arguments.text("scope"), invocation.arguments.on("plan"))
    return start_app(invocation, lambda: Launch("console", plan_options(invocation), console=view))


def _plan(run: CommandRun) -> Plan:
    """The plan prints nothing, since scripts read the console's output."""
    # Only this flag needs the planner.
    from iac_tui.cli.commands.plan_apply import make_plan

    run.printer.hide_progress()
    plan = make_plan(run, PlanRequest(PlanOptions(allow_deferral=True)))
    if plan.errored:
        raise DiagnosticError(*plan.diagnostics)
    return plan


@with_engine
def _by_lines(run: CommandRun) -> int:
    """Evaluates a line at a time. If the lines come from a pipe, the first mistake ends the run."""
    run.use_json_stream_if_asked()
    plan = _plan(run) if run.arguments.on("plan") else None
    opened, streams = run.wait(run.root.console(run.arguments.text("scope"), plan)), run.streams
    run.printer.diagnostics(opened.diagnostics, to_stderr=True)
    pending = ""
    while (line := streams.ask("> " if streams.is_interactive else "")) is not None:
        text = f"{pending}{line}".strip()
        if text == "exit":
            break
        pending = f"{text}\n" if is_unfinished(text) else ""
        if not text and not streams.is_interactive:
            streams.write("\n")
        if pending or not text:
            continue
        try:
            result = run.wait(opened.evaluate(text))
        except DiagnosticError as failure:
            if not streams.is_interactive:
                raise
            run.printer.diagnostics(failure.diagnostics)
            continue
        shown = result_text(result, run.mask)
        streams.write(f"{shown}\n")
        if for_json := run.invocation.for_json:
            JsonPrinter(for_json, run.mask).say(shown)
    if pending:
        run.wait(opened.evaluate(pending))
    return 0
