"""This module says how an apply ended."""

from collections.abc import Iterable

from iac_core.api import Mask
from iac_core.plans.model import PlanMode
from iac_core.plans.results import ApplyResult, Ending, Outcome
from iac_tui.present.plan.kinds import Kind, kind_of
from iac_tui.present.plan.totals import count_kinds
from iac_tui.present.text.addresses import address_text
from iac_tui.present.text.lines import Line, Role, Span, separated

_DONE = {
    Kind.REPLACE: "replaced",
    Kind.DELETE: "destroyed",
    Kind.UPDATE: "updated",
    Kind.CREATE: "created",
    Kind.IMPORT: "imported",
    Kind.MOVE: "moved",
    Kind.FORGET: "forgotten",
    Kind.STATE_ONLY: "changed in sensitivity only",
    Kind.READ: "read",
    Kind.INVOKE: "invoked",
}
_TAINTED = "The object exists and is tainted: the next apply replaces it."


def duration(seconds: float) -> str:
    if seconds < 9.95:
        return f"{seconds:.1f}s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 60:
        return f"{minutes}m{rest:02}s" if minutes else f"{rest}s"
    return f"{minutes // 60}h{minutes % 60:02}m"


def apply_name(mode: PlanMode) -> str:
    return "Destroy" if mode is PlanMode.DESTROY else "Apply"


def result_title(result: ApplyResult, round_name: str = "") -> Line:
    name = round_name or apply_name(result.mode)
    endings = [outcome.ending for outcome in result.outcomes]
    if Ending.FAILED in endings or (result.failed and not result.stopped):
        verdict = Span(f"{name} FAILED", Role.ERROR)
    elif result.stopped:
        verdict = Span(f"{name} STOPPED", Role.ERROR)
    else:
        verdict = Span(f"{name} complete", Role.SUCCESS)
    done = count_kinds(o.change for o in result.outcomes if o.ending is Ending.DONE)
    counts = [Span(f"{count:,} {_DONE[kind]}", kind.role) for kind, count in done.items()]
    for ending, role in (Ending.FAILED, Role.ERROR), (Ending.SKIPPED, Role.WARNING):
        if ending in endings:
            counts.append(Span(f"{endings.count(ending):,} {ending.value}", role))
    summary = separated(counts, ", ") or (Span("no resource changed"),)
    return verdict, Span(f" after {duration(result.seconds)}: "), *summary, Span(".")


def result_lines(result: ApplyResult, secrets: Mask) -> list[Line]:
    """What is gone and was meant to come back is last, where it cannot scroll away."""
    return [result_title(result), *undone_lines(result, secrets), *missing_lines(result, secrets)]


def undone_lines(result: ApplyResult, secrets: Mask) -> list[Line]:
    intact = [outcome for outcome in result.outcomes if not outcome.not_recreated]
    failed, skipped = (
        [o for o in intact if o.ending is e] for e in (Ending.FAILED, Ending.SKIPPED)
    )
    return [
        *_section("Failed", Role.ERROR, failed, secrets),
        *_section("Skipped", Role.WARNING, skipped, secrets),
    ]


def missing_lines(result: ApplyResult, secrets: Mask) -> list[Line]:
    missing = [o for o in result.outcomes if o.ending is not Ending.DONE and o.not_recreated]
    return _section("Destroyed and not recreated", Role.ERROR, missing, secrets)


def _section(title: str, role: Role, outcomes: list[Outcome], secrets: Mask) -> list[Line]:
    heading = (Span(f"{title} ({len(outcomes):,})", role),)
    return [(), heading, *_outcome_lines(outcomes, secrets)] if outcomes else []


def _outcome_lines(outcomes: Iterable[Outcome], secrets: Mask) -> Iterable[Line]:
    for outcome in outcomes:
        kind = kind_of(outcome.change)
        name = Span(address_text(outcome.address, secrets))
        yield Span(f"  {kind.symbol} ", kind.role), name, Span(f"  {_story(outcome, secrets)}")
        if outcome.tainted:
            yield (Span(f"    {_TAINTED}", Role.WARNING),)


def _story(outcome: Outcome, secrets: Mask) -> str:
    if outcome.ending is Ending.FAILED:
        why = f"failed after {duration(outcome.seconds)}"
    elif outcome.blocked_by:
        why = f"blocked by {secrets.mask(outcome.blocked_by)}"
    else:
        why = "the run was stopped"
    if outcome.not_recreated:
        return f"destroyed, not recreated: {why}"
    if outcome.change.action.replaces and outcome.created and not outcome.destroyed:
        return f"created, but the old object is not destroyed: {why}"
    return why
