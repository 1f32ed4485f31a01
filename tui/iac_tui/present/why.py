"""An explanation as lines: back from a change to its causes, and forward to what it leads to."""

from collections import Counter

from msgspec import Struct

from iac_core.diagnostics import Range
from iac_core.explain.model import CauseKind, Explanation, Trail
from iac_core.masking.secrets import Secrets
from iac_tui.present.addresses import address_text
from iac_tui.present.lines import Line, Role, Span

_KINDS = {
    CauseKind.EDIT: "an edit",
    CauseKind.VARIABLE: "a variable",
    CauseKind.DRIFT: "drift",
    CauseKind.DATA: "a data source",
    CauseKind.PROVIDER: "the provider",
    CauseKind.FUNCTION: "a function",
    CauseKind.REQUEST: "your request",
    CauseKind.EARLIER_RUN: "an earlier run",
}


class WhyLine(Struct, frozen=True):
    line: Line
    range: Range | None = None


def why_lines(explanation: Explanation, secrets: Secrets) -> list[WhyLine]:
    lines = [line for trail in explanation.trails for line in _trail(explanation, trail, secrets)]
    if not lines:
        lines = [WhyLine((Span("Nothing changes here.", Role.MUTED),))]
    blocks = Counter(address.instance.config for address in explanation.leads_to)
    if blocks:
        lines.append(WhyLine((Span("Leads to", Role.HEADING),)))
    for address in explanation.leads_to:
        if count := blocks.pop(address.instance.config, 0):
            name = address_text(address, secrets) if count == 1 else str(address.instance.config)
            lines.append(
                WhyLine((Span(f"  → {name}"), Span(f" ×{count}" * (count > 1), Role.MUTED)))
            )
    return lines


def _trail(explanation: Explanation, trail: Trail, secrets: Secrets) -> list[WhyLine]:
    cause, own = trail.cause, f"{explanation.address}."
    heading = (
        Span(secrets.mask(str(cause)), Role.HEADING),
        Span(f"  ({_KINDS[cause.kind]})", Role.MUTED),
    )
    lines = [WhyLine(heading)]
    for link in trail:
        label = Span(
            f"{'  ' if link is trail else '  ← '}{secrets.mask(link.label.removeprefix(own))}"
        )
        note = Span(f" {secrets.mask(link.note)}" * bool(link.note), Role.UPDATE)
        place = Span(f"  {link.range}" * bool(link.range), Role.MUTED)
        lines.append(WhyLine((label, note, place), link.range))
    return [*lines, WhyLine(())]
