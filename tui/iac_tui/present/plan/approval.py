"""An approval covers a whole round. It says where each part goes, and what happens there."""

from iac_core.plans.roots import RootEnding
from iac_tui.present.plan.confirmation import confirmation_lines
from iac_tui.present.plan.markdown import fenced, plan_markdown
from iac_tui.present.plan.repository_review import RepositoryReview
from iac_tui.present.plan.review import Review
from iac_tui.present.plan.totals import badges, sentence
from iac_tui.present.root_status import ended_status
from iac_tui.present.text.lines import Line, Role, Span, counted, indented, plain, safe

_LEFT_OUT = {RootEnding.LATER: "Later roots", RootEnding.HELD: "Roots held back"}


def approval_title(review: RepositoryReview) -> str:
    what = f"Apply {review.round_name.lower()}".rstrip()
    if review.lone:
        return f"{what} to workspace {review.lone.plan.workspace}?"
    return f"{what} to {counted(len(_changing(review)), 'root')}?"


def approval_lines(review: RepositoryReview) -> list[Line]:
    """Every destination is named before any detail, so that none is out of sight below."""
    changing, lines = _changing(review), [sentence(review.totals)]
    if places := [line for each in changing for line in destination_lines(each)]:
        lines += [(), *places]
    for each in changing:
        _, *details = confirmation_lines(each)
        if details and each.root:
            lines += [(), (Span(f"In {each.root}", Role.ACCENT),), *indented(details[1:], "  ")]
        else:
            lines += details
    return lines + _left_out_lines(review, len(review.going) - len(changing))


def destination_lines(review: Review) -> list[Line]:
    """Says where one root's changes go. The title does that for a lone root."""
    if not review.root:
        return []
    plan = review.plan
    facts = {"State": plan.backend, "Workspace": plan.workspace * (plan.workspace != "default")}
    return [
        (Span(review.root, Role.HEADING), Span("  "), *badges(review.totals)),
        *(
            (Span(f"  {label:<11}", Role.MUTED), Span(review.secrets.mask(fact)))
            for label, fact in facts.items()
            if fact
        ),
    ]


def approval_risk(review: RepositoryReview) -> str:
    """Says how much the round destroys, if anything. A replacement destroys too."""
    count = review.totals.destroys
    return f"{counted(count, 'resource')} will be destroyed." if count else ""


def review_markdown(review: RepositoryReview) -> str:
    """Gives the approval's own words, and then each root's plan."""
    if review.lone:
        return plan_markdown(review.lone)
    parts = [f"{fenced(map(plain, approval_lines(review)), 'text')}\n"]
    for name, own in review.going.items():
        if own.is_worth_reading:
            parts += [f"---\n\n{fenced([safe(name)], 'text')}\n", plan_markdown(own)]
    return "\n".join(parts)


def _changing(review: RepositoryReview) -> list[Review]:
    return [each for each in review.going.values() if not each.plan.is_empty or each.plan.deferred]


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
