"""Makes the step from one round of a plan to the next."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from iac_core.addresses.resources import InstanceAddress
from iac_core.plans.model import Action, Deferred, Plan, PlanOptions
from iac_core.plans.results import Ending, Outcome


def next_round(applied: Plan) -> PlanOptions:
    """Gives the options for the round after a plan that has been applied without a failure.

    A replacement that was asked for or triggered is carried over only if it is still to be made.
    """
    options = applied.options
    done = {change.address.instance for change in applied.changes if change.action.replaces}
    done.update(c.address.instance for c in applied.changes if c.action is Action.CREATE)
    triggered = {**dict(options.triggered)}
    triggered.update(pair for each in applied.deferred for pair in each.triggered)
    return replace(
        options,
        replace=tuple(address for address in options.replace if address not in done),
        triggered=tuple(pair for pair in triggered.items() if pair[0] not in done),
        earlier_rounds=(*options.earlier_rounds, waiting(applied.deferred)),
    )


def replacements_left(applied: Plan, outcomes: Sequence[Outcome]) -> list[InstanceAddress]:
    """Gives the replacements that only the next round would make, if the rounds stop here."""
    made = {each.address.instance for each in outcomes if each.created or each.destroyed}
    changed = made | {each.address.instance for each in outcomes if each.ending is Ending.DONE}
    due = [*applied.options.replace, *dict(applied.options.triggered)]
    due += [at for each in applied.deferred for at, cause in each.triggered if cause in changed]
    return [address for address in dict.fromkeys(due) if address not in made]


def waiting(deferred: Iterable[Deferred]) -> frozenset[str]:
    """Sums up what a round defers. A round that defers just what an earlier one did is no step."""
    return frozenset(f"{each.address} {each.reason.value}" for each in deferred)
