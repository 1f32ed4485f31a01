"""A test's report uses the words that OpenTofu prints, since scripts look for them."""

from iac_core.api import CleanedUp, FileResult, RunResult, SuiteResult, Verdict
from iac_tui.present.text.lines import Line, Role, Span

_WORDS = {
    Verdict.SKIP: Span("skip", Role.MUTED),
    Verdict.PASS: Span("pass", Role.SUCCESS),
    Verdict.FAIL: Span("fail", Role.ERROR),
    Verdict.ERROR: Span("fail", Role.ERROR),
}


def file_line(file: FileResult) -> Line:
    return Span(f"{file.name}... ", Role.HEADING), _WORDS[file.verdict]


def run_line(run: RunResult) -> Line:
    return Span(f'  run "{run.name}"... '), _WORDS[run.verdict]


def conclusion_line(result: SuiteResult) -> Line:
    counts, word = result.counts, Span("Success!", Role.SUCCESS)
    if result.verdict is not Verdict.PASS:
        word = Span("Failure!", Role.ERROR)
    elif result.stopped:
        word = Span("Stopped.", Role.WARNING)
    failed = counts[Verdict.FAIL] + counts[Verdict.ERROR]
    skipped = f", {counts[Verdict.SKIP]} skipped" if counts[Verdict.SKIP] else ""
    return word, Span(f" {counts[Verdict.PASS]} passed, {failed} failed{skipped}.")


def leftovers_text(cleaned: CleanedUp) -> str:
    where = (
        f"Their state is in {cleaned.saved_in}" if cleaned.saved_in else "No state could be saved"
    )
    return (
        f"Objects that {cleaned.file}/{cleaned.run} made were not destroyed. {where}. "
        "Remove them yourself:"
    )
