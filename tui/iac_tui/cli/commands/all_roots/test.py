"""The command `test -all` runs the test files of each root."""

import os
from typing import cast

from msgspec.structs import replace

from iac_core.api import SuiteResult, Verdict
from iac_core.diagnostics import error
from iac_core.plans.roots import RootEnding
from iac_tui.cli.commands.all_roots.planning import NONE_SELECTED
from iac_tui.cli.commands.test import suite_request, write_junit_if_asked
from iac_tui.cli.output.choosing import chosen_printer
from iac_tui.cli.output.root_printers import RootJson, RootPrinter
from iac_tui.cli.output.test_json import JsonReport
from iac_tui.cli.output.test_plain import PlainReport
from iac_tui.cli.roots_choice import split_address
from iac_tui.cli.roots_run import RootsRun, with_roots
from iac_tui.present.test_verdicts import conclusion_line
from iac_tui.present.text.lines import Span


class _RootReport(RootPrinter, PlainReport):
    """Prints one root's tests as text."""


class _RootJsonReport(JsonReport, RootJson):
    """Prints one root's tests as JSON."""


class _IncompleteSuite(SuiteResult, frozen=True):
    """The tests of some root could not even be loaded."""

    @property
    def verdict(self) -> Verdict:
        return Verdict.ERROR


@with_roots
def test(run: RootsRun) -> int:
    run.use_json_stream_if_asked()
    requests = {}
    for name, only in _files(run).items():
        run.use_printers(name, _RootReport, _RootJsonReport)
        requests[name] = suite_request(run, only, cast(_RootReport, run.printer_of(name)))
    if not requests:
        run.printer.say(NONE_SELECTED)
        return 0
    results = run.wait(run.roots.test(requests))
    suites = {name: root.value for name, root in results.items() if root.value}
    for name, root in results.items():
        said = root.failure.diagnostics if root.failure else root.value and root.value.warnings
        run.printer_of(name).diagnostics(said or ())
    # Scripts take the conclusion's first word for the verdict, so only the total has it.
    counts = {name: (Span(conclusion_line(s)[1].text.strip()),) for name, s in suites.items()}
    run.printer.endings(results, counts)
    has_passed = all(root.ending is RootEnding.DONE for root in results.values())
    files = [
        replace(file, name=f"{name}:{file.name}")
        for name, suite in suites.items()
        for file in suite.files
    ]
    report: PlainReport | JsonReport = PlainReport(run.invocation, run.mask)
    report = chosen_printer(run.invocation, report, lambda to: JsonReport(to, run.mask))
    kind = _IncompleteSuite if any(root.failure for root in results.values()) else SuiteResult
    whole = kind(files, run.interrupted, ())
    report.conclude(whole)
    write_junit_if_asked(run, whole)
    return int(not has_passed)


def _files(run: RootsRun) -> dict[str, tuple[str, ...]]:
    """Returns the roots to test, each with the files that `-filter` names, or with none for all."""
    names, filters = run.select(), run.arguments.all("filter")
    roots = run.choice.repository.roots
    found: dict[str, list[str]] = {name: [] for name in names}
    for text in filters:
        if ":" in text:
            name, file = split_address(text, run.choice.repository)
            meant = [name] if name in found else []
        else:
            file, meant = text, [n for n in names if os.path.isfile(roots[n].folder / text)]
        if names and not meant:
            detail = f"No selected root has {text}. Give a path from a root, or ROOT:PATH."
            raise error("No such test file", detail)
        for name in meant:
            found[name].append(file)
    return {name: tuple(files) for name, files in found.items() if files or not filters}
