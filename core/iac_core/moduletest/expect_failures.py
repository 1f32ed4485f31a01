"""Implements `expect_failures`, and the rule that in a test a failed `check` block is an error."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from iac_core.diagnostics import Diagnostic, Diagnostics, Severity
from iac_core.moduletest.blocks import ExpectedFailure
from iac_core.state.model import CheckResult


class Failures:
    """Tells which diagnostics are those of failed conditions. An undecided `check` has failed."""

    def __init__(self, checks: Iterable[CheckResult]) -> None:
        self._by_address: dict[tuple[str, str], tuple[CheckResult, str]] = {}
        self._by_message: dict[str, list[tuple[CheckResult, str]]] = {}
        self._undecided: dict[str, CheckResult] = {}
        for check in checks:
            for each in check.objects:
                if check.kind == "check" and each.status == "unknown":
                    self._undecided[each.address] = check
                for message in each.messages:
                    self._by_address[each.address, message] = check, each.address
                    self._by_message.setdefault(message, []).append((check, each.address))

    def owners(self, diagnostic: Diagnostic) -> list[tuple[CheckResult, str]]:
        """Returns the check and the object that a diagnostic is about.

        A check's data source fails under an address of its own.
        """
        if owner := self._by_address.get((diagnostic.address, diagnostic.detail)):
            return [owner]
        if not diagnostic.is_error and (check := self._undecided.get(diagnostic.address)):
            return [(check, diagnostic.address)]
        return self._by_message.get(f"{diagnostic.summary}: {diagnostic.detail}", [])

    def is_of_check(self, diagnostic: Diagnostic) -> bool:
        return any(check.kind == "check" for check, _ in self.owners(diagnostic))

    def names(self, diagnostic: Diagnostic) -> set[str]:
        """Returns the addresses by which `expect_failures` may name a diagnostic."""
        if not (diagnostic.is_error or self.is_of_check(diagnostic)):
            return set()
        return {name for check, at in self.owners(diagnostic) for name in (check.address, at)}


def unexpected(
    diagnostics: Iterable[Diagnostic],
    checks: Iterable[CheckResult],
    expected: Sequence[ExpectedFailure],
) -> Diagnostics:
    """Drops the expected failures, and adds an error for each one that did not come."""
    failures, wanted = Failures(checks), {each.address for each in expected}
    found, seen = Diagnostics(), set()
    for diagnostic in diagnostics:
        if names := failures.names(diagnostic) & wanted:
            seen |= names
        elif failures.is_of_check(diagnostic):
            found.add(replace(diagnostic, severity=Severity.ERROR))
        else:
            found.add(diagnostic)
    for each in expected:
        if each.address not in seen:
            detail = f"No condition of {each.address} failed, though expect_failures names it."
            found.error("Missing expected failure", detail, each.range)
    return found


def before_apply(
    diagnostics: Sequence[Diagnostic],
    checks: Iterable[CheckResult],
    expected: Sequence[ExpectedFailure],
) -> Diagnostics:
    """Filters a plan's diagnostics, since the apply has the last word on `check` blocks."""
    failures = Failures(checks)
    found = Diagnostics(each for each in diagnostics if not failures.is_of_check(each))
    failed = {name for each in found for name in failures.names(each)}
    for each in expected:
        if each.address in failed:
            found.warning(
                "Expected failure came too early",
                f"{each.address} failed while planning, so there was nothing to apply. To expect "
                "that, add `command = plan` to the run.",
                each.range,
            )
    return found
