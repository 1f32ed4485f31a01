"""Defines messages for the user, and the places in source files that they point at."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import Enum
from functools import cached_property
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace


class Source:
    """Holds the text of one file. Offsets count characters; lines and columns count from 1."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text

    def __eq__(self, other: object) -> bool:
        """A file that is read twice gives the same diagnostics, which are then reported once."""
        return isinstance(other, Source) and (self.name, self.text) == (other.name, other.text)

    def __hash__(self) -> int:
        return hash(self.name)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, min(offset, len(self.text)))
        return line, offset - self._line_starts[line - 1] + 1

    def line(self, number: int) -> str:
        starts = self._line_starts
        return self.text[starts[number - 1] : starts[number] - 1].removesuffix("\r")


class Range(Struct, frozen=True, gc=False):
    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}"


class Severity(Enum):
    ERROR = "error"
    WARNING = "warning"


class Code(Enum):
    """Tells a program what a diagnostic means. Its words are for people, and may change."""

    GENERAL = ""
    """There is nothing to do but to show the diagnostic."""
    NOT_INITIALISED = "not-initialised"
    NO_CONFIGURATION = "no-configuration"
    MISSING_VARIABLE = "missing-variable"
    STATE_LOCKED = "state-locked"
    STALE_PLAN = "stale-plan"
    POLICY = "policy"
    """A policy command has a finding, or has blocked an apply."""
    DEPRECATED = "deprecated"
    """A module's variable or output is deprecated. `-deprecation` filters these."""
    REQUEST_FAILED = "request-failed"
    """A registry or a mirror could not be reached, so a later attempt may succeed."""
    RELATED_OBJECTS = "related-objects"
    NO_IMPORT_TARGET = "no-import-target"
    INTERRUPTED = "interrupted"
    """An earlier run was killed during an operation on the diagnostic's address."""
    JOURNAL_NOT_FOLDED = "journal-not-folded"
    NOT_STATIC = "not-static"
    """A value that is worked out before planning refers to a resource or a module."""
    DEFERRED = "deferred"
    """A provider cannot do the work yet. It and the next three say why, as the provider does."""
    DEFERRED_FOR_CONFIGURATION = "deferred-for-configuration"
    DEFERRED_FOR_PROVIDER = "deferred-for-provider"
    DEFERRED_FOR_PREREQUISITE = "deferred-for-prerequisite"


class Diagnostic(Struct, frozen=True):
    """Holds an error or a warning: a fixed summary, a detail with the remedy, and a range."""

    severity: Severity
    summary: str
    detail: str = ""
    range: Range | None = None
    address: str = ""
    """The address names the object that was being worked on."""
    values: tuple[tuple[str, str], ...] = ()
    """Each reference involved comes with a description of its value that is safe to show."""
    related: tuple[tuple[Range, str], ...] = ()
    """These other places take part too, such as the steps of a cycle."""
    sensitive_detail: str = ""
    """This replaces `detail` if the user asks. It is never masked, and never stored."""
    code: Code = Code.GENERAL

    @property
    def is_error(self) -> bool:
        return self.severity is Severity.ERROR


class DiagnosticError(Exception):
    """Abandons a piece of work that a user's mistake has made pointless."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*(f"{d.summary}: {d.detail}" for d in diagnostics))
        self.diagnostics = diagnostics


def error(
    summary: str, detail: str = "", range: Range | None = None, code: Code = Code.GENERAL
) -> DiagnosticError:
    """Makes an error to raise."""
    return DiagnosticError(Diagnostic(Severity.ERROR, summary, detail, range, code=code))


class Diagnostics:
    """Collects messages in order, each once."""

    def __init__(self, diagnostics: Iterable[Diagnostic] = ()) -> None:
        self._seen: dict[Diagnostic, None] = {}
        self.has_errors = False
        self.extend(diagnostics)

    def add(self, diagnostic: Diagnostic) -> None:
        self._seen[diagnostic] = None
        self.has_errors = self.has_errors or diagnostic.is_error

    def extend(self, diagnostics: Iterable[Diagnostic]) -> None:
        for diagnostic in diagnostics:
            self.add(diagnostic)

    def error(
        self,
        summary: str,
        detail: str = "",
        range: Range | None = None,
        address: str = "",
        code: Code = Code.GENERAL,
    ) -> None:
        self.add(Diagnostic(Severity.ERROR, summary, detail, range, address, code=code))

    def warning(
        self,
        summary: str,
        detail: str = "",
        range: Range | None = None,
        address: str = "",
        code: Code = Code.GENERAL,
    ) -> None:
        self.add(Diagnostic(Severity.WARNING, summary, detail, range, address, code=code))

    def raise_errors(self) -> None:
        """Raises everything collected, if any of it is an error."""
        if self.has_errors:
            raise DiagnosticError(*self)

    def __contains__(self, diagnostic: object) -> bool:
        return diagnostic in self._seen

    def __iter__(self) -> Iterator[Diagnostic]:
        return iter(self._seen)


@contextmanager
def raising() -> Iterator[Diagnostics]:
    """Collects diagnostics, and raises them if any is an error. Warnings alone are dropped."""
    diagnostics = Diagnostics()
    yield diagnostics
    diagnostics.raise_errors()


@contextmanager
def collecting(diagnostics: Diagnostics) -> Iterator[None]:
    """Goes on after a mistake, so that one run reports them all."""
    try:
        yield
    except DiagnosticError as failure:
        diagnostics.extend(failure.diagnostics)


@contextmanager
def pointing_at(range: Range) -> Iterator[None]:
    """Gives this place to the errors of work that knows none."""
    try:
        yield
    except DiagnosticError as failure:
        raise DiagnosticError(*(replace(d, range=range) for d in failure.diagnostics)) from None


@contextmanager
def reported(action: str, description: str) -> Iterator[None]:
    """Turns failed I/O into an error that says what could not be done, and to what."""
    try:
        yield
    except OSError as problem:
        raise error(f"Cannot {action}", f"{description}: {problem.strerror or problem}") from None


def did_you_mean(name: str, candidates: Iterable[str]) -> str:
    """Returns a sentence to append to a detail, with a leading space, if any name is close."""
    # Every command loads this module, and only a mistake needs difflib.
    from difflib import get_close_matches

    close = get_close_matches(name, list(candidates), n=1, cutoff=0.7)
    return f' Did you mean "{close[0]}"?' if close else ""
