"""These lines give what the policies have said about a plan."""

from collections.abc import Iterable, Iterator

from iac_core.api import Mask
from iac_core.plans.policy import Finding, PolicyVerdict
from iac_tui.present.text.lines import Line, Role, Span


def finding_spans(finding: Finding, secrets: Mask, before: str = "") -> Iterator[Span]:
    """Each span is a line of its own."""
    mark, role = ("✗", Role.ERROR) if finding.blocks else ("!", Role.WARNING)
    first, *others = secrets.mask(finding.message).splitlines() or [""]
    yield Span(f"{mark} {before}{finding.policy}: {first.expandtabs(4)}", role)
    yield from (Span(f"  {text.expandtabs(4)}") for text in others)


def verdict_lines(verdicts: Iterable[PolicyVerdict], secrets: Mask) -> list[Line]:
    lines: list[Line] = []
    for verdict in sorted(verdicts, key=lambda each: not each.blocks):
        if not verdict.blocks:
            lines.append((Span("✓ ", Role.SUCCESS), Span(f"{verdict.policy} passed")))
        lines += [(span,) for each in verdict.findings for span in finding_spans(each, secrets)]
    return lines
