"""The `test` command runs the test files, and reports their results."""

from iac_core.api import SuiteRequest, Verdict
from iac_core.diagnostics import reported
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.cli.flags import UsageError
from iac_tui.cli.output.choosing import chosen_printer
from iac_tui.cli.output.test_json import JsonReport
from iac_tui.cli.output.test_plain import PlainReport
from iac_tui.present.test_junit import junit_xml


@with_engine
def test(run: CommandRun) -> int:
    """As in OpenTofu, objects that could not be destroyed are named, but fail no test."""
    arguments = run.arguments
    report: PlainReport | JsonReport = _plain_report(run)
    report = chosen_printer(run.invocation, report, lambda to: JsonReport(to, run.mask))
    run.printer = report
    only, verbose = tuple(arguments.all("filter")), arguments.on("verbose")
    at_once = arguments.text("run-parallelism") or "10"
    if not at_once.isdecimal() or not int(at_once):
        raise UsageError("-run-parallelism must be a whole number, one or more.")
    defers = arguments.on("allow-deferral")
    result = run.wait(
        run.root.test(SuiteRequest(only, verbose, report.receive, defers, int(at_once)))
    )
    report.diagnostics(result.warnings)
    report.conclude(result)
    if name := arguments.text("junit-xml"):
        with reported("write the JUnit report", name):
            (run.root.settings.folder / name).write_bytes(junit_xml(result, run.mask))
    return int(result.stopped or result.verdict is not Verdict.PASS)


def _plain_report(run: CommandRun) -> PlainReport:
    if run.invocation.wants_app:
        # Only a terminal needs Rich.
        from iac_tui.cli.output.test_live import LiveReport

        return LiveReport(run.invocation, run.mask)
    return PlainReport(run.invocation, run.mask)
