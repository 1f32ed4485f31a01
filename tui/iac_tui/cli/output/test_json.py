"""A `JsonReport` prints the results of `test` as OpenTofu's stream of JSON."""

from msgspec import json

from iac_core.api import (
    CleanedUp,
    Evidence,
    FileResult,
    News,
    SuiteFound,
    SuiteResult,
    Verdict,
)
from iac_core.plans.json.plan import plan_json
from iac_core.plans.json.state import state_json
from iac_core.plans.model import Plan
from iac_tui.cli.output.json_printer import JsonPrinter
from iac_tui.cli.output.masked_json import masked_json
from iac_tui.cli.output.test_plain import SuiteReport, stopping_text
from iac_tui.present.test_verdicts import conclusion_line, file_line, leftovers_text, run_line
from iac_tui.present.text.lines import counted, plain

_COUNTS = {
    "passed": Verdict.PASS,
    "failed": Verdict.FAIL,
    "errored": Verdict.ERROR,
    "skipped": Verdict.SKIP,
}


class JsonReport(SuiteReport, JsonPrinter):
    def hear(self, news: News) -> None:
        match news:
            case SuiteFound():
                runs = counted(sum(map(len, news.runs.values())), "run block")
                found = f"Found {counted(len(news.runs), 'file')} and {runs}"
                self._tell("test_abstract", found, news.runs)
            case FileResult():
                self._file(news)
            case CleanedUp():
                self._cleaned_up(news)
        self.labels = {}

    def stopping(self, *, hard: bool, is_timed: bool) -> None:
        self.say(stopping_text(hard=hard, is_timed=is_timed))

    def conclude(self, result: SuiteResult) -> None:
        counts = {name: result.counts[verdict] for name, verdict in _COUNTS.items()}
        summary = {"status": result.verdict.value, **counts}
        self._tell("test_summary", plain(conclusion_line(result)), summary)

    def _tell(self, type: str, message: str, content: object, level: str = "info") -> None:
        self._emit(type, message, level, **{type: content})

    def _file(self, file: FileResult) -> None:
        self.labels = {"@testfile": file.name}
        status = {"path": file.name, "status": file.verdict.value}
        self._tell("test_file", plain(file_line(file)), status)
        for run in file.runs:
            self.labels["@testrun"] = run.name
            status = {"path": file.name, "run": run.name, "status": run.verdict.value}
            self._tell("test_run", plain(run_line(run)).replace("run ", "", 1), status)
            if run.evidence:
                self._evidence(run.evidence)
            self.diagnostics(run.diagnostics)

    def _evidence(self, evidence: Evidence) -> None:
        subject, schemas = evidence.subject, evidence.schemas.__getitem__
        if isinstance(subject, Plan):
            noun, data = "plan", plan_json(subject, evidence.configuration, schemas)
        else:
            noun, data = "state", state_json(subject, schemas)
        self._tell(
            f"test_{noun}", f"The {noun} of the run", masked_json(json.decode(data), self._mask)
        )

    def _cleaned_up(self, cleaned: CleanedUp) -> None:
        self.labels = {"@testfile": cleaned.file, "@testrun": cleaned.run}
        if cleaned.left:
            left = [
                {"instance": str(at.instance)} | ({"deposed_key": at.deposed} if at.deposed else {})
                for at in cleaned.left
            ]
            self._tell("test_cleanup", leftovers_text(cleaned), {"failed_resources": left}, "error")
        self.diagnostics(cleaned.diagnostics)
