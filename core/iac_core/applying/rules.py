"""Makes some steps of an apply wait for others, and finds the cycles that this may close."""

from collections.abc import Sequence

from msgspec import Struct

from iac_core.applying.steps import Steps, Task
from iac_core.diagnostics import error
from iac_core.graphs import in_order, shortest_loops


class Rule(Struct, frozen=True):
    first: Sequence[int]
    then: Sequence[int]
    droppable: bool = False


def impose(steps: Steps, rule: Rule) -> None:
    first = rule.first
    if len(rule.then) > 1:
        first = steps.join(steps.all[first[0]].node, first)
    for position in rule.then:
        steps.all[position].waits += first


def impose_where_possible(steps: Steps, rules: Sequence[Rule]) -> bool:
    """Imposes each rule that leaves the steps in order, and tells whether all of them did."""
    if _try(steps, rules):
        return True
    for rule in rules:
        _try(steps, [rule])
    return False


def _try(steps: Steps, rules: Sequence[Rule]) -> bool:
    before = {p: len(steps.all[p].waits) for rule in rules for p in rule.then}
    for rule in rules:
        impose(steps, rule)
    if _is_ordered(steps):
        return True
    for position, length in before.items():
        del steps.all[position].waits[length:]
    return False


def _is_ordered(steps: Steps) -> bool:
    return in_order([step.waits for step in steps.all]) is not None


def check_order(steps: Steps, remedy: str) -> None:
    if _is_ordered(steps):
        return
    loop = [steps.all[at] for at in shortest_loops([step.waits for step in steps.all])[0]]
    names = [
        f"{step.operation.value} {step.address}" if step.operation else step.node.label
        for step in loop
        if step.task is not Task.JOIN
    ]
    raise error(
        "Dependency cycle",
        f"Each of these operations must wait for the next: {' → '.join([*names, names[0]])}. "
        + remedy,
        next((step.node.range for step in loop if step.node.range), None),
    )
