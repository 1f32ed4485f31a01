"""Puts the Markdown together: what is destroyed and why come first, and the diffs last."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

from msgspec.structs import replace

from iac_core.addresses.resources import ObjectAddress
from iac_core.api import Mask
from iac_core.plans.model import Change
from iac_core.plans.roots import RepositoryPlan, RootEnding
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.markdown.destroyed import destroyed_part
from iac_tui.present.markdown.diffs import diffs_part
from iac_tui.present.markdown.fitting import Part, clipped, code, fitted, listing
from iac_tui.present.plan.confirmation import confirmation_lines
from iac_tui.present.plan.destination import destination_of, protected_names, where_lines
from iac_tui.present.plan.details import check_lines
from iac_tui.present.plan.kinds import Kind, kind_of
from iac_tui.present.plan.many_roots import root_counts, total_lines
from iac_tui.present.plan.policy import verdict_lines
from iac_tui.present.plan.repository_review import RepositoryReview
from iac_tui.present.plan.review import Review
from iac_tui.present.plan.rounds import round_name
from iac_tui.present.plan.totals import sentence
from iac_tui.present.root_endings import ending_lines
from iac_tui.present.text.addresses import some_of
from iac_tui.present.text.lines import Line, Span, counted, indented, plain, safe

if TYPE_CHECKING:
    from iac_core.api import Cause

Causes: TypeAlias = "Mapping[str, Mapping[ObjectAddress, Cause]] | str"
"""These are the causes in each root, or else the reason why they are not known."""

_NONE: Causes = {}
_LONGEST_NAME = 100


def plan_markdown(review: Review, causes: Causes = _NONE) -> str:
    root = destination_of(review.plan).root
    names = _name(root) if root else "", round_name(review.plan), plain(sentence(review.totals))
    return _document(" · ".join(filter(None, names)), [review], [], causes)


def roots_markdown(plan: RepositoryPlan, secrets: Mask, causes: Causes = _NONE) -> str:
    reviews = [
        Review(root.value, secrets, root=name)
        for name, root in plan.roots.items()
        if root.value and root.ending is not RootEnding.HELD
    ]
    return _round_markdown(plan, secrets, reviews, causes)


def review_markdown(review: RepositoryReview, causes: Causes) -> str:
    if review.lone:
        return plan_markdown(review.lone, causes)
    return _round_markdown(review.plan, review.secrets, review.going.values(), causes)


def _round_markdown(
    plan: RepositoryPlan, secrets: Mask, reviews: Iterable[Review], causes: Causes
) -> str:
    """A root with nothing to show has only its line in the list of roots."""
    shown = [each for each in reviews if each.is_worth_reading or each.plan.deferred]
    changing = [_name(each.root) for each in shown if not each.plan.is_empty]
    names = ", ".join(changing) if 0 < len(changing) <= 3 else counted(len(plan.roots), "root")
    quiet = {name for name, own in plan.plans.items() if own.is_empty}
    roots = dict(sorted(plan.roots.items(), key=lambda pair: pair[0] in quiet))
    table = [plain(line)[2:] for line in ending_lines(roots, root_counts(plan))]
    title = f"{names} · {plain(total_lines(plan)[0])}"
    return _document(title, shown, table, causes, _failure_lines(plan, secrets))


def _failure_lines(plan: RepositoryPlan, secrets: Mask) -> list[str]:
    """Says why each root that has no plan at all has failed."""
    found = [
        replace(secrets.mask_diagnostic(each), address=name)
        for name, root in plan.roots.items()
        if root.failure and root.ending is RootEnding.FAILED
        for each in root.failure.diagnostics
    ]
    return list(map(plain, diagnostics_lines(found)))


def _name(root: str) -> str:
    return code(clipped(safe(root), _LONGEST_NAME))


def _document(
    title: str,
    reviews: Sequence[Review],
    table: list[str],
    causes: Causes,
    failures: Sequence[str] = (),
) -> str:
    def per_root(heading: str, lines_of: Callable[[Review], Sequence[Line]]) -> Part:
        lines: list[Line] = []
        for review in sorted(reviews, key=lambda r: not (r.plan.errored or r.plan.is_blocked)):
            own = lines_of(review)
            named = own and review.root
            lines += [(Span(f"In {review.root}"),), *indented(own, "  ")] if named else own
        return listing(heading, list(map(plain, lines)))

    def head(_: int) -> str:
        return "\n\n".join([f"### {title}", *_notices(reviews)])

    changing = [r.plan for r in reviews if r.plan.destination and not r.plan.is_empty]
    destroyed, diffs = destroyed_part(reviews), diffs_part(reviews)
    why = listing("Root causes", _cause_lines(reviews, causes))
    policy = per_root("Policy", lambda r: verdict_lines(r.plan.verdicts, r.secrets))
    errors = per_root("Errors and warnings", _diagnostics)
    checks = per_root("Failed checks", _checks)
    failed = listing("Not planned", list(failures))
    roots = listing("Roots", table)
    where = listing("Where", list(map(plain, where_lines(changing, folders=False))))
    notes = per_root("Also in this plan", lambda r: confirmation_lines(r, destroyed=False)[2:])
    return fitted(
        [head, failed, destroyed, why, policy, errors, checks, roots, where, notes, diffs],
        [destroyed, failed, policy, errors, checks, roots, where, why, notes, diffs],
    )


def _notices(reviews: Sequence[Review]) -> Iterator[str]:
    if any(review.plan.is_blocked for review in reviews):
        yield "**Blocked by policy.** This plan cannot be applied."
    if names := protected_names(review.plan for review in reviews):
        yield f"**Protected:** {some_of(list(map(_name, names)), 3)}"


def _diagnostics(review: Review) -> list[Line]:
    found = sorted(review.plan.diagnostics, key=lambda each: not each.is_error)
    return diagnostics_lines(map(review.secrets.mask_diagnostic, found))


def _checks(review: Review) -> list[Line]:
    return [line for check in review.failed_checks for line in check_lines(review, check)]


def _cause_lines(reviews: Sequence[Review], causes: Causes) -> list[str]:
    """The causes that destroy most come first."""
    if isinstance(causes, str):
        return [safe(f"They could not be worked out here: {causes}")]
    effects: dict[str, list[tuple[Review, Change]]] = {}
    for review in reviews:
        for change in review.changes:
            if cause := causes.get(review.root, {}).get(change.address):
                root = cause.root or review.root
                said = review.secrets.mask(f"{root}: {cause}" if root else str(cause))
                effects.setdefault(said, []).append((review, change))
    lines = []
    for said, led_to in sorted(effects.items(), key=lambda pair: _weight(pair[1])):
        kinds = Counter(kind_of(change) for _, change in led_to)
        counts = ", ".join(f"{kinds[kind]:,} to {kind.word}" for kind in Kind if kinds[kind])
        led_to.sort(key=lambda pair: kind_of(pair[1]).rank)
        names = [f"{r.root}{':' * bool(r.root)}{r.name(c.address)}" for r, c in led_to]
        lines += [safe(said), safe(f"  {counts}: {some_of(names, 2)}")]
    return lines


def _weight(effects: Sequence[tuple[Review, Change]]) -> tuple[int, int]:
    return -sum(change.action.destroys for _, change in effects), -len(effects)
