"""The banner says what the reader should know about a plan before reading it."""

from collections.abc import Iterator, Mapping, Sequence

from iac_core.addresses.resources import ObjectAddress
from iac_core.plans.roots import RootEnding
from iac_tui.present.plan.kinds import LATER
from iac_tui.present.plan.repository_review import RepositoryReview
from iac_tui.present.plan.review import Review
from iac_tui.present.plan.rounds import later_summary
from iac_tui.present.results import result_title
from iac_tui.present.text.addresses import some_of
from iac_tui.present.text.lines import Line, Role, Span, counted
from iac_tui.session.differences import Differences
from iac_tui.session.open_roots import NOT_REFRESHED
from iac_tui.session.root_choices import RootChoices
from iac_tui.session.stages import Applied, Refreshing, Reviewing

_FROM_STATE = "This diff is from the stored state, and may change."
_NEWS = Span("● ", Role.ACCENT)


def banner_lines(stage: Reviewing, choices: RootChoices, previous: Applied | None) -> list[Line]:
    review, lines = stage.review, list[Line]()
    if isinstance(stage, Refreshing):
        lines.append(_not_refreshed(stage))
    if previous:
        lines += _previous_round(previous)
    if review.plan.errored and review.lone:
        lines.append((Span("✗ This plan FAILED, and is incomplete.", Role.ERROR),))
    elif review.plan.errored:
        failed = some_of(review.ended(RootEnding.FAILED) or ["some roots"], 2)
        remedy = Span(" Fix that, or hold it back to apply the rest.")
        lines.append((Span(f"✗ The plan of {failed} FAILED.", Role.ERROR), remedy))
    elif blocked := review.blocked:
        roots = f" in {some_of([each.root for each in blocked], 2)}" * (not review.lone)
        remedy = Span(" Fix that, or hold it back to apply the rest.")
        lines.append((Span(f"✗ Blocked by policy{roots}.", Role.ERROR), remedy))
    elif review.plan.is_empty and not isinstance(stage, Refreshing):
        lines.append((Span("✓ No changes to apply.", Role.SUCCESS),))
    for name, own in review.going.items():
        if own.plan.deferred:
            lines.append((LATER, Span(f"{name}{': ' * bool(name)}{later_summary(own.plan)}")))
    lines += _held_lines(review, choices)
    if differences := stage.differences:
        lines += _news(review, differences, is_first=stage.is_first)
    return lines


def _not_refreshed(stage: Refreshing) -> Line:
    more = f"{counted(stage.unplanned, 'more root')} to come"
    rest = f"This diff may still change, with {more}." if stage.unplanned else _FROM_STATE
    return Span(f"◌ {NOT_REFRESHED}. ", Role.WARNING), Span(rest)


def _held_lines(review: RepositoryReview, choices: RootChoices) -> Iterator[Line]:
    roots = review.ended(RootEnding.HELD)
    chosen, others, in_use = [n for n in roots if n in review.held], list[str](), list[str]()
    others += [name for name in roots if name not in review.held]
    for name, own in review.going.items():
        for address in (change.address for change in own.held):
            is_chosen = address in choices[name].holds
            group = chosen if is_chosen else in_use if address in own.in_use else others
            group.append(_name(own, address))
    if chosen:
        line: Line = Span("Held back: ", Role.WARNING), Span(_names(chosen))
        if others:
            line += Span(", and with it: ", Role.WARNING), Span(_names(others))
        yield line
        if in_use:
            yield Span("Still in use, so not destroyed: ", Role.WARNING), Span(_names(in_use))


def _previous_round(applied: Applied) -> Iterator[Line]:
    """The round's result has left the screen. Its warnings are printed in full on exit."""
    yield Span("✓ ", Role.SUCCESS), *result_title(applied.result, applied.review.round_name)
    if warnings := list(dict.fromkeys(each.summary for each in applied.result.diagnostics)):
        yield Span("! Warning: ", Role.WARNING), Span(some_of(warnings, 1))


def _news(
    roots: RepositoryReview, found: Mapping[str, Differences], *, is_first: bool
) -> Iterator[Line]:
    """What a hold takes out of the plan is no news."""
    altered, gone = 0, list[str]()
    for name, review in roots.roots.items():
        if not (differences := found.get(name)):
            continue
        listed = {output.name for output in review.outputs}
        altered += len(differences.altered) + len(differences.outputs & listed)
        held = {change.address for change in review.held}
        if review.plan.errored:
            continue
        gone += [_name(review, address) for address in differences.gone if address not in held]
        if not held:
            outputs = sorted(differences.outputs - listed)
            gone += [f"{name}{':' * bool(name)}output.{output}" for output in outputs]
    when = "after the refresh" if is_first else "since the previous plan"
    if altered:
        yield _NEWS, Span(f"{counted(altered, 'change')} new or different {when}")
    if gone:
        label = f"No change {when}" if is_first else "No longer planned"
        yield _NEWS, Span(f"{label}: {some_of(gone, 2)}")


def _name(review: Review, address: ObjectAddress) -> str:
    return f"{review.root}{':' * bool(review.root)}{review.name(address)}"


def _names(names: Sequence[str]) -> str:
    """The tree marks each of them, so one name will do."""
    return names[0] + (f" and {len(names) - 1:,} more" if len(names) > 1 else "")
