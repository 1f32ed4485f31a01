"""Lets a create wait for the plain destroys of its own type and provider.

A rename with no `moved` block destroys and creates the same real object, and no dependency joins
the two. Were they to run at once, the destroy could remove what the create has just made.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from iac_core.addresses.providers import ProviderSource
from iac_core.applying.destroy_order import is_late
from iac_core.applying.steps import Step, Steps, Task
from iac_core.events import Operation
from iac_core.graphs import cycle_groups, dependents, reachable
from iac_core.plans.model import Action
from iac_core.state.model import State

_ResourceType: TypeAlias = tuple[ProviderSource, str]
"""Two configurations of one provider may reach the same objects, so they are not told apart."""
_ByType: TypeAlias = Mapping[_ResourceType, Sequence[int]]


def destroy_first(steps: Steps, prior: State) -> None:
    """Makes creates wait for destroys, or for fewer where that avoids a cycle.

    The steps must be in order.
    """
    creates: dict[_ResourceType, list[int]] = defaultdict(list)
    destroys: dict[_ResourceType, list[int]] = defaultdict(list)
    for position, step in enumerate(steps.all):
        if change := step.change:
            type = change.provider.source, change.address.instance.resource.type
            if step.operation is Operation.CREATE:
                creates[type].append(position)
            elif change.action is Action.DELETE and not is_late(step, prior):
                destroys[type].append(position)
    if creates.keys().isdisjoint(destroys):
        return
    caught = _caught_in_cycles(steps.all, creates, destroys)
    held_up: set[int] = set()
    if caught:
        held_up = reachable(caught, dependents([step.waits for step in steps.all]).__getitem__)
    for type, waiting in creates.items():
        awaited = destroys.get(type, [])
        _wait(steps, [create for create in waiting if create not in caught], awaited)
        free = [destroy for destroy in awaited if destroy not in held_up]
        _wait(steps, [create for create in waiting if create in caught], free)


def _caught_in_cycles(steps: Sequence[Step], creates: _ByType, destroys: _ByType) -> set[int]:
    """Returns the creates that would wait for themselves if they waited for all such destroys."""
    waits: list[Sequence[int]] = [step.waits for step in steps]
    joins: dict[int, int] = {}
    for type, awaited in destroys.items():
        for create in creates.get(type, ()):
            joins[create] = len(waits)
            waits[create] = [*waits[create], len(waits)]
        waits.append(awaited)
    return {node for group in cycle_groups(waits) for node in group if joins.get(node) in group}


def _wait(steps: Steps, creates: Sequence[int], destroys: Sequence[int]) -> None:
    if creates and destroys:
        node = steps.all[destroys[0]].node
        join = steps.add(Step(Task.JOIN, node, list(destroys), orders_only=True))
        for create in creates:
            steps.all[create].waits.append(join)
