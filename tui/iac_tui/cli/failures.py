"""This module turns whatever ends a command early into a report and an exit code."""

from collections.abc import Callable

from iac_core.diagnostics import DiagnosticError
from iac_tui.cli.flags import UsageError
from iac_tui.cli.invocation import Crash


def exit_code_of(
    work: Callable[[], int], report: Callable[[DiagnosticError], None], mask: Callable[[str], str]
) -> int:
    """Runs the work. A bug becomes a `Crash`, masked because its message may hold a value."""
    try:
        return work()
    except DiagnosticError as failure:
        report(failure)
        return 1
    except UsageError:
        raise
    except Exception as bug:
        import traceback

        raise Crash(mask("".join(traceback.format_exception(bug)))) from None
