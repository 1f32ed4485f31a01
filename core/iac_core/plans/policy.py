"""Defines what the policy commands of `iac-tui.toml` have said about a plan."""

from collections.abc import Iterable

from msgspec import Struct

from iac_core.diagnostics import Code, Diagnostic, Severity

BLOCKED = Diagnostic(
    Severity.ERROR,
    "Blocked by policy",
    "This plan cannot be applied. Fix what the policies have found, and plan again.",
    code=Code.POLICY,
)


class Finding(Struct, frozen=True):
    """Holds one thing that a policy has said, with its secrets masked."""

    policy: str
    message: str
    blocks: bool
    """A failure blocks the apply, and a warning does not."""
    addresses: tuple[str, ...] = ()
    """The message names these instances, which are among the plan's changes."""

    @property
    def diagnostic(self) -> Diagnostic:
        severity, verb = (Severity.ERROR, "failed") if self.blocks else (Severity.WARNING, "warns")
        summary = f'Policy "{self.policy}" {verb}'
        return Diagnostic(severity, summary, self.message, code=Code.POLICY)


class PolicyVerdict(Struct, frozen=True):
    """Holds the result of one policy command."""

    policy: str
    findings: tuple[Finding, ...] = ()

    @property
    def blocks(self) -> bool:
        return any(finding.blocks for finding in self.findings)


def failures(verdicts: Iterable[PolicyVerdict]) -> list[Diagnostic]:
    return [each.diagnostic for verdict in verdicts for each in verdict.findings if each.blocks]
