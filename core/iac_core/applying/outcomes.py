"""Sums up the steps of an apply by the change that they belong to."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from iac_core.addresses.resources import ObjectAddress
from iac_core.applying.attempt import Attempt
from iac_core.applying.steps import Step, Task
from iac_core.evaluation.scheduler import Scheduler
from iac_core.events import Operation, Status
from iac_core.plans.model import Action, Change
from iac_core.plans.results import Ending, Outcome
from iac_core.state.model import State


def outcomes(
    changes: Sequence[Change],
    steps: Sequence[Step],
    scheduler: Scheduler,
    attempts: Mapping[int, Attempt],
    state: State,
) -> Iterator[Outcome]:
    positions: dict[ObjectAddress, list[int]] = defaultdict(list)
    for position, step in enumerate(steps):
        if step.change and step.task is Task.OPERATE:
            positions[step.change.address].append(position)
    for change in changes:
        if change.action is Action.NO_OP and not change.importing and not change.moved_from:
            continue
        own = positions.get(change.address, [])
        statuses = {scheduler.statuses[position] for position in own}
        ending = Ending.SKIPPED if Status.SKIPPED in statuses else Ending.DONE
        blockers = [steps[scheduler.blockers[p]] for p in own if p in scheduler.blockers]
        made = [attempts[position] for position in own if position in attempts]
        effects = {attempt.step.operation for attempt in made if attempt.took_effect}
        stored = state.objects.get(change.address) if Operation.CREATE in effects else None
        yield Outcome(
            change,
            Ending.FAILED if Status.FAILED in statuses else ending,
            sum(attempt.seconds for attempt in made),
            str(blockers[0].address or blockers[0].node.label) if blockers else "",
            created=Operation.CREATE in effects,
            destroyed=Operation.DELETE in effects,
            delete_seconds=sum(a.seconds for a in made if a.step.operation is Operation.DELETE),
            tainted=stored is not None and stored.tainted,
        )
