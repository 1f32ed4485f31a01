"""Defines the progress messages and results of a test. Their diagnostics are masked."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from typing import TypeAlias

from msgspec import Struct

from iac_core.addresses.resources import ObjectAddress
from iac_core.config.tree import Configuration
from iac_core.diagnostics import Diagnostic
from iac_core.evaluation.schemas import Schemas, resource_schema
from iac_core.masking.secrets import Secrets
from iac_core.plans.model import Plan
from iac_core.plans.secrets import collect_plan_secrets
from iac_core.state.model import State
from iac_core.state.objects import decode_object
from iac_core.state.secrets import collect_output_secrets
from iac_core.values.model import Value


class Verdict(Enum):
    """A test's verdict, from best to worst. Only an error skips the rest of its file."""

    SKIP = "skip"
    PASS = "pass"
    FAIL = "fail"
    ERROR = "error"


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max((Verdict.PASS, *verdicts), key=list(Verdict).index)


class Evidence(Struct, frozen=True):
    """Holds the plan or state that a run's assertions were checked against."""

    subject: Plan | State
    configuration: Configuration
    schemas: Schemas

    def collect_secrets(self, secrets: Secrets) -> None:
        if isinstance(self.subject, Plan):
            collect_plan_secrets(self.subject, secrets)
            return
        collect_output_secrets(self.subject, secrets)
        for value in self.values_of(self.subject).values():
            secrets.collect(value)

    def values_of(self, state: State) -> dict[ObjectAddress, Value]:
        values = {}
        for at, stored in state.objects.items():
            name = at.instance.resource
            schema = resource_schema(self.schemas, stored.provider.source, name, None)
            values[at] = decode_object(stored, schema.block)
        return values


class RunResult(Struct, frozen=True):
    """Holds the verdict and the diagnostics of one `run` block."""

    name: str
    verdict: Verdict
    diagnostics: tuple[Diagnostic, ...] = ()
    evidence: Evidence | None = None
    assertions: int = 0
    """`assertions` counts the run's `assert` blocks."""
    started_at: str = ""
    """The time is in RFC 3339 form, and is empty if the run never started."""
    seconds: float = 0.0


class SuiteFound(Struct, frozen=True):
    """The test files have been loaded, and are about to run."""

    runs: Mapping[str, Sequence[str]]
    """`runs` holds the names of the run blocks, by file."""


class RunBlockStarted(Struct, frozen=True):
    """A `run` block, or the cleaning up after it, has started."""

    file: str
    run: str
    cleaning: bool = False
    """`cleaning` is True while the objects that the run left are being destroyed."""


class FileResult(Struct, frozen=True):
    """Holds the results of one test file's runs. Its verdict is the worst of theirs."""

    name: str
    runs: Sequence[RunResult]

    @property
    def verdict(self) -> Verdict:
        return worst(run.verdict for run in self.runs)


class CleanedUp(Struct, frozen=True):
    """The state that `run` was the last to change has been cleaned up, as far as it could be."""

    file: str
    run: str
    diagnostics: tuple[Diagnostic, ...]
    left: Sequence[ObjectAddress] = ()
    saved_in: str = ""
    """`saved_in` names the file that holds what is left, and is empty if none could be written."""


class SuiteResult(Struct, frozen=True):
    """Holds the results of all the test files, and says whether the test was stopped."""

    files: Sequence[FileResult]
    stopped: bool
    warnings: tuple[Diagnostic, ...]
    """These warnings come from loading, and belong to no run."""

    @property
    def verdict(self) -> Verdict:
        return worst(file.verdict for file in self.files)

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(run.verdict for file in self.files for run in file.runs)


News: TypeAlias = SuiteFound | RunBlockStarted | RunResult | FileResult | CleanedUp
"""What `SuiteRequest.on_progress` is told while tests run."""
