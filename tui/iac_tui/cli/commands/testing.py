"""`test`."""

from typing import TYPE_CHECKING

from iac_core.api import SuiteRequest, Verdict
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.cli.output.test_plain import PlainReport

if TYPE_CHECKING:
    from iac_tui.cli.output.test_json import JsonReport


@with_engine
def test(session: CommandRun) -> int:
    """As in OpenTofu, objects that could not be destroyed are named, but fail no test."""
    arguments = session.arguments
    session.printer = report = _report(session)
    only, verbose = tuple(arguments.all("filter")), arguments.on("verbose")
    result = session.wait(session.root.test(SuiteRequest(only, verbose, report.inbox.append)))
    report.diagnostics(result.warnings)
    report.conclude(result)
    return int(result.stopped or result.verdict is not Verdict.PASS)


def _report(session: CommandRun) -> "PlainReport | JsonReport":
    invocation, secrets = session.invocation, session.mask
    if session.arguments.on("json"):
        from iac_tui.cli.output.test_json import JsonReport

        return JsonReport(invocation, secrets)
    if invocation.wants_app:
        from iac_tui.cli.output.test_live import LiveReport

        return LiveReport(invocation, secrets)
    return PlainReport(invocation, secrets)
