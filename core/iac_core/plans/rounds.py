"""Makes the step from one round of a plan to the next."""

from collections.abc import Iterable

from msgspec.structs import replace

from iac_core.plans.model import Action, Deferred, Plan, PlanOptions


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


def waiting(deferred: Iterable[Deferred]) -> frozenset[str]:
    """Sums up what a round defers. A round that defers just what an earlier one did is no step."""
    return frozenset(f"{each.address} {each.reason.value}" for each in deferred)
