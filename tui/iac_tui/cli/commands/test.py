"""The `test` command runs the test files, and reports their results."""

from iac_core.api import SuiteRequest, SuiteResult, Verdict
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
    report: PlainReport | JsonReport = _plain_report(run)
    report = chosen_printer(run.invocation, report, lambda to: JsonReport(to, run.mask))
    run.printer = report
    request = suite_request(run, tuple(run.arguments.all("filter")), report)
    result = run.wait(run.root.test(request))
    report.diagnostics(result.warnings)
    report.conclude(result)
    write_junit_if_asked(run, result)
    return int(result.stopped or result.verdict is not Verdict.PASS)


def suite_request(
    run: CommandRun, only: tuple[str, ...], report: PlainReport | JsonReport
) -> SuiteRequest:
    arguments = run.arguments
    at_once = arguments.text("run-parallelism") or "10"
    if not at_once.isdecimal() or not int(at_once):
        raise UsageError("-run-parallelism must be a whole number, one or more.")
    verbose, defers = arguments.on("verbose"), arguments.on("allow-deferral")
    return SuiteRequest(only, verbose, report.receive, defers, int(at_once))


def write_junit_if_asked(run: CommandRun, result: SuiteResult) -> None:
    if name := run.arguments.text("junit-xml"):
        with reported("write the JUnit report", name):
            (run.root.settings.folder / name).write_bytes(junit_xml(result, run.mask))


def _plain_report(run: CommandRun) -> PlainReport:
    if run.invocation.wants_app:
        # Only a terminal needs Rich.
        from iac_tui.cli.output.test_live import LiveReport

        return LiveReport(run.invocation, run.mask)
    return PlainReport(run.invocation, run.mask)
