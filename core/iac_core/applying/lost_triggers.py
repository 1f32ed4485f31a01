"""Finds the triggered replacements that an unfinished apply has left behind for good."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from iac_core.addresses.resources import ConfigAddress, ObjectAddress
from iac_core.diagnostics import Diagnostic
from iac_core.lifecycle.lost_replacements import lost_replacement
from iac_core.plans.model import Change
from iac_core.plans.results import Ending, Outcome
from iac_core.state.model import State
from iac_core.state.objects import peek
from iac_core.values.model import same


def lost_triggers(outcomes: Sequence[Outcome], prior: State, state: State) -> Iterator[Diagnostic]:
    """Yields one warning for each block. `state` is the one that the apply leaves."""
    undone = [outcome.change for outcome in outcomes if _is_left_undone(outcome, state)]
    if not undone:
        return
    spent = {outcome.address for outcome in outcomes if is_spent(outcome, prior, state)}
    lost: dict[ConfigAddress, list[Change]] = defaultdict(list)
    for change in undone:
        if ObjectAddress(change.causes[0]) in spent:
            lost[change.address.instance.config].append(change)
    for block, changes in lost.items():
        cause = f"{changes[0].causes[0]} has changed, but this apply did not replace {block}."
        yield lost_replacement((c.address.instance for c in changes), cause, changes[0].range)


def _is_left_undone(outcome: Outcome, state: State) -> bool:
    """Tells whether the old object stands, and only a trigger calls for its replacement."""
    change = outcome.change
    if not change.causes or not change.action.replaces or change.replace_paths:
        return False
    return not (outcome.created or outcome.destroyed or _is_tainted(change.address, state))


def is_spent(outcome: Outcome, prior: State, state: State) -> bool:
    """Tells whether the change, as a trigger, has happened and may not be planned again."""
    before, after = prior.objects.get(outcome.address), state.objects.get(outcome.address)
    if outcome.ending is Ending.FAILED and before and after:
        return not after.tainted and (outcome.created or not same(peek(before), peek(after)))
    return outcome.ending is Ending.DONE or outcome.created or outcome.destroyed


def _is_tainted(address: ObjectAddress, state: State) -> bool:
    """Tells whether an object is tainted, so that the next plan replaces it in any case."""
    return address in state.objects and state.objects[address].tainted
