"""An approval covers a whole round. It says where each part goes, and what happens there."""

from iac_core.plans.roots import RootEnding
from iac_tui.present.plan.confirmation import confirmation_lines
from iac_tui.present.plan.destination import destination_of, protected_names, where_lines
from iac_tui.present.plan.policy import verdict_lines
from iac_tui.present.plan.repository_review import RepositoryReview
from iac_tui.present.plan.review import Review
from iac_tui.present.plan.totals import fitting_badges, sentence
from iac_tui.present.root_status import ended_status
from iac_tui.present.text.addresses import some_of
from iac_tui.present.text.lines import Line, Role, Span, counted, indented

_LEFT_OUT = {RootEnding.LATER: "Later roots", RootEnding.HELD: "Roots held back"}

_ROOM_FOR_TOTALS = 44


def approval_title(review: RepositoryReview) -> str:
    what = f"Apply {review.round_name.lower()}".rstrip()
    if review.lone:
        place = destination_of(review.lone.plan)
        workspace = f", workspace {place.workspace}" * (place.workspace != "default")
        return f"{what} to {place.root}{workspace}?"
    return f"{what} to {counted(len(_changing(review)), 'root')}?"


def approval_lines(review: RepositoryReview) -> list[Line]:
    """Every destination is named before any detail, so that none is out of sight below."""
    changing, lines = _changing(review), [sentence(review.totals)]
    if len(changing) > 1 and (destroyed := _destroyed(changing)):
        lines.append((Span("Destroys ", Role.DELETE), Span(some_of(destroyed, 3))))
    notes = (
        [] if review.lone else [fitting_badges(each.totals, _ROOM_FOR_TOTALS) for each in changing]
    )
    if places := where_lines([each.plan for each in changing], notes):
        lines += [(), *places]
    for each in changing:
        _, *details = confirmation_lines(each)
        if verdicts := verdict_lines((v for v in each.plan.verdicts if v.findings), each.secrets):
            details += [(), (Span("Policy", Role.HEADING),), *indented(verdicts, "  ")]
        if details and each.root:
            lines += [(), (Span(f"In {each.root}", Role.ACCENT),), *indented(details[1:], "  ")]
        else:
            lines += details
    if passed := {verdict.policy: None for each in changing for verdict in each.plan.verdicts}:
        lines += [(), (Span("✓ ", Role.SUCCESS), Span(f"Policies passed: {', '.join(passed)}"))]
    return lines + _left_out_lines(review, len(review.going) - len(changing))


def names_to_type(review: RepositoryReview) -> list[str]:
    return protected_names(each.plan for each in review.going.values())


def approval_risk(review: RepositoryReview) -> str:
    """Says how much the round destroys, if anything. A replacement destroys too."""
    count = review.totals.destroys
    return f"{counted(count, 'resource')} will be destroyed." if count else ""


def _changing(review: RepositoryReview) -> list[Review]:
    return [each for each in review.going.values() if not each.plan.is_empty or each.plan.deferred]


def _destroyed(changing: list[Review]) -> list[str]:
    """The destinations of several roots push the whole list of these off a small screen."""
    return [
        f"{each.root}:{each.name(change.address)}"
        for each in changing
        for change in each.changes
        if change.action.destroys
    ]


def _left_out_lines(review: RepositoryReview, unchanged: int) -> list[Line]:
    lines: list[Line] = []
    for ending, title in _LEFT_OUT.items():
        if names := review.ended(ending):
            aside = Span("  not part of this approval", Role.MUTED)
            lines += [(), (Span(f"{title} ({len(names):,})", Role.HEADING), aside)]
            for name in names:
                reason = ended_status(review.plan.roots[name], "").reason
                lines.append((Span(f"    {name}"), Span(f"  {reason}", Role.MUTED)))
    if unchanged:
        lines += [(), (Span(f"No changes in {counted(unchanged, 'other root')}.", Role.MUTED),)]
    return lines
