"""The banner says what the reader should know about a plan before reading it."""

from collections.abc import Iterator, Sequence

from iac_core.addresses.resources import ObjectAddress
from iac_tui.present.plan.kinds import LATER
from iac_tui.present.plan.review import Review
from iac_tui.present.plan.rounds import later_summary, round_name
from iac_tui.present.results import result_title
from iac_tui.present.text.addresses import some_of
from iac_tui.present.text.lines import Line, Role, Span, counted
from iac_tui.session.choices import Choices
from iac_tui.session.differences import Differences
from iac_tui.session.stages import Applied, Reviewing

_NEWS = Span("● ", Role.ACCENT)


def banner_lines(stage: Reviewing, choices: Choices, previous: Applied | None) -> list[Line]:
    review, lines = stage.review, list[Line]()
    if previous:
        lines += _previous_round(previous)
    if review.plan.errored:
        lines.append((Span("✗ This plan FAILED, and is incomplete.", Role.ERROR),))
    elif review.plan.is_empty:
        lines.append((Span("✓ No changes to apply.", Role.SUCCESS),))
    if review.plan.deferred:
        lines.append((LATER, Span(later_summary(review.plan))))
    held = [change.address for change in review.held]
    if chosen := [address for address in held if address in choices.holds]:
        line: Line = Span("Held back: ", Role.WARNING), Span(_names(review, chosen))
        if others := [a for a in held if a not in choices.holds and a not in review.in_use]:
            line += Span(", and so also: ", Role.WARNING), Span(_names(review, others))
        lines.append(line)
        if in_use := [address for address in held if address in review.in_use]:
            said = Span("Still in use, so not destroyed: ", Role.WARNING)
            lines.append((said, Span(_names(review, in_use))))
    if differences := stage.differences:
        lines += _news(review, differences)
    return lines


def _previous_round(applied: Applied) -> Iterator[Line]:
    """The round's result has left the screen. Its warnings are printed in full on exit."""
    yield Span("✓ ", Role.SUCCESS), *result_title(applied.result, round_name(applied.review.plan))
    if warnings := list(dict.fromkeys(each.summary for each in applied.result.diagnostics)):
        yield Span("! It warned: ", Role.WARNING), Span(some_of(warnings, 1))


def _news(review: Review, differences: Differences) -> Iterator[Line]:
    """What a hold takes out of the plan is no news."""
    listed = {output.name for output in review.outputs}
    if altered := len(differences.altered) + len(differences.outputs & listed):
        yield _NEWS, Span(f"{counted(altered, 'change')} new or different since the previous plan")
    held = {change.address for change in review.held}
    gone = [review.name(address) for address in differences.gone if address not in held]
    if not held:
        gone += [f"output.{name}" for name in sorted(differences.outputs - listed)]
    if gone:
        yield _NEWS, Span(f"No longer: {some_of(gone, 2)}")


def _names(review: Review, addresses: Sequence[ObjectAddress]) -> str:
    """The tree marks each of them, so one name will do."""
    more = f" and {len(addresses) - 1:,} more" if len(addresses) > 1 else ""
    return review.name(addresses[0]) + more
