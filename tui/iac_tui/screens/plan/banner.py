"""What the reader should know about this plan before reading it."""

from collections.abc import Sequence

from iac_core.addresses.resources import ObjectAddress
from iac_tui.present.addresses import some_of
from iac_tui.present.lines import Line, Role, Span, counted
from iac_tui.present.review import Review
from iac_tui.runs.choices import Choices
from iac_tui.runs.stages import Reviewing


def banner_lines(stage: Reviewing, choices: Choices) -> list[Line]:
    review, lines = stage.review, list[Line]()
    if review.plan.errored:
        lines.append((Span("✗ This plan FAILED, and is incomplete.", Role.ERROR),))
    elif review.plan.is_empty:
        lines.append((Span("✓ No changes to apply.", Role.SUCCESS),))
    held = [change.address for change in review.held]
    if chosen := [address for address in held if address in choices.holds]:
        line: Line = Span("Held back: ", Role.WARNING), Span(_names(review, chosen))
        if others := [address for address in held if address not in choices.holds]:
            line += Span(", and so also: ", Role.WARNING), Span(_names(review, others))
        lines.append(line)
    if differences := stage.differences:
        if altered := len(differences.altered) + len(differences.outputs):
            text = f"{counted(altered, 'change')} new or different since the previous plan"
            lines.append((Span("● ", Role.ACCENT), Span(text)))
        unlisted = set(held)
        if gone := [address for address in differences.gone if address not in unlisted]:
            lines.append((Span("● ", Role.ACCENT), Span(f"No longer: {_names(review, gone)}")))
    return lines


def _names(review: Review, addresses: Sequence[ObjectAddress]) -> str:
    return some_of([review.name(address) for address in addresses])
