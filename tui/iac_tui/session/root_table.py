"""The table of roots says of each what it is doing, or else how its latest plan or apply ended."""

from msgspec import Struct
from msgspec.structs import replace

from iac_core.diagnostics import Diagnostic
from iac_core.events import Phase, Status
from iac_core.plans.model import Plan
from iac_core.plans.results import ApplyResult, Ending
from iac_core.plans.roots import RootEnding, RootResult
from iac_tui.present.graph.statuses import MARKS
from iac_tui.present.plan.destination import destination_of
from iac_tui.present.plan.review import Review
from iac_tui.present.plan.totals import Totals, count_kinds
from iac_tui.present.root_status import RootStatus, ended_status
from iac_tui.session import stages
from iac_tui.session.progress import Progress
from iac_tui.session.session import Session

_DOING = {Phase.INIT: "initialising", Phase.APPLY: "applying"}


class RootRow(Struct, frozen=True):
    status: RootStatus
    totals: Totals | None
    seconds: float | None
    diagnostics: tuple[Diagnostic, ...]
    is_protected: bool


def root_status(session: Session, name: str) -> RootStatus:
    workflow, progress = session.workflow, session.workflow.progress_of(name)
    review = _review(session, name)
    if result := _result(session, name):
        return ended_status(result, _done(result, review))
    if progress.status is Status.RUNNING:
        walk = progress.walk
        count = f"{walk.finished:,}/{walk.counts.total():,}" if walk else ""
        return RootStatus(MARKS[Status.RUNNING], _DOING.get(workflow.phase, "planning"), count)
    if progress.status is Status.QUEUED:
        return RootStatus(MARKS[Status.QUEUED], "queued")
    if name in session.planner.choices.finished:
        return RootStatus(MARKS[Status.DONE], "applied", "in an earlier round")
    left = "not applied" if workflow.phase is Phase.APPLY else "not planned"
    return RootStatus(MARKS[Status.WAITING], "waiting" if workflow.busy else left)


def root_row(session: Session, name: str) -> RootRow:
    progress, result = session.workflow.progress_of(name), _result(session, name)
    review, said = _review(session, name), tuple(progress.diagnostics)
    totals, stage = review.totals if review else None, session.workflow.stage
    if result and isinstance(result.value, ApplyResult):
        done = (each.change for each in result.value.outcomes if each.ending is Ending.DONE)
        totals, said = Totals(count_kinds(done)), result.value.diagnostics
    elif result and isinstance(stage, stages.Applied):
        # Nothing of its plan was carried out.
        totals, said = None, tuple(result.failure.diagnostics) if result.failure else ()
    elif review and isinstance(stage, stages.Reviewing):
        said = review.plan.diagnostics
    elif result and result.failure:
        said = tuple(result.failure.diagnostics)
    elif result and isinstance(result.value, Plan):
        totals = totals or _planned_totals(progress, result.value)
    if totals and totals.errored:
        totals = replace(totals, outputs=0)
    is_protected = bool(review and destination_of(review.plan).protected)
    return RootRow(
        root_status(session, name), totals, _seconds(progress, stage), said, is_protected
    )


def _planned_totals(progress: Progress, plan: Plan) -> Totals:
    """A root shows its counts as soon as it has ended, and they are worked out only once."""
    progress.totals = progress.totals or Review(plan).totals
    return progress.totals


def _review(session: Session, name: str) -> Review | None:
    stage = session.workflow.settled_stage
    return stage.review.roots.get(name) if isinstance(stage, stages.WITH_REVIEW) else None


def _result(session: Session, name: str) -> RootResult[object] | None:
    workflow, stage = session.workflow, session.workflow.stage
    if isinstance(stage, stages.Applied):
        return stage.roots.get(name)
    if isinstance(stage, stages.Reviewing) and not workflow.busy:
        return stage.review.plan.roots.get(name)
    if isinstance(stage, stages.Applying) and name not in stage.planned:
        return stage.review.plan.roots.get(name)
    return workflow.progress_of(name).result


def _done(result: RootResult[object], review: Review | None) -> str:
    if result.ending is not RootEnding.DONE:
        return ""
    if isinstance(result.value, Plan):
        return "no changes" if result.value.is_empty else "planned"
    if isinstance(result.value, ApplyResult):
        return "no changes" if review and review.plan.is_empty else "applied"
    return "initialised"


def _seconds(progress: Progress, stage: stages.Stage) -> float | None:
    """An apply's time stands in for its plan's."""
    is_apply = isinstance(stage, stages.Applying | stages.Applied)
    phases = [phase for phase in progress.phases if (phase is Phase.APPLY) == is_apply]
    return sum(map(progress.seconds, phases)) if phases else None
