"""The `test` command runs the test files, and reports their results."""

from iac_core.api import SuiteRequest, Verdict
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.cli.output.test_json import JsonReport
from iac_tui.cli.output.test_plain import PlainReport


@with_engine
def test(run: CommandRun) -> int:
    """As in OpenTofu, objects that could not be destroyed are named, but fail no test."""
    arguments = run.arguments
    run.printer = report = _report(run)
    only, verbose = tuple(arguments.all("filter")), arguments.on("verbose")
    result = run.wait(
        run.root.test(
            SuiteRequest(only, verbose, report.inbox.append, arguments.on("allow-deferral"))
        )
    )
    report.diagnostics(result.warnings)
    report.conclude(result)
    return int(result.stopped or result.verdict is not Verdict.PASS)


def _report(run: CommandRun) -> PlainReport | JsonReport:
    invocation, mask = run.invocation, run.mask
    if run.arguments.on("json"):
        return JsonReport(invocation, mask)
    if invocation.wants_app:
        # Only a terminal needs Rich.
        from iac_tui.cli.output.test_live import LiveReport

        return LiveReport(invocation, mask)
    return PlainReport(invocation, mask)
