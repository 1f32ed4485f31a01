import pytest

from iac_core.events import (
    NodeChanged,
    NodeKind,
    ObjectChanged,
    ObjectsFound,
    Operation,
    Phase,
    Status,
)
from iac_tui.session.forecast import Forecast, critical_path
from tests.support.walks import change, node, ran, walk_of


def take(walk, *events):
    for event in events:
        walk.take(event)
    return +walk.counts


def test_a_plan_counts_a_block_as_one_until_its_objects_are_found():
    walk = walk_of(
        node(NodeKind.RESOURCE, "t.a"), node(NodeKind.LOCAL, "local.x"), phase=Phase.PLAN
    )
    first, second = (change(f"t.a[{index}]").address for index in range(2))
    assert take(walk, *ran(0, 0)) == {Status.RUNNING: 1}
    assert take(walk, ObjectsFound(0, [first, second])) == {Status.QUEUED: 2}
    assert take(walk, ObjectChanged(0, first, Operation.REFRESH, Status.DONE, 1)) == {
        Status.QUEUED: 2
    }
    planned = ObjectChanged(0, first, Operation.PLAN, Status.DONE, 2)
    counts = take(walk, planned, NodeChanged(0, Status.FAILED, 3))
    assert counts == {Status.DONE: 1, Status.SKIPPED: 1}


def test_a_node_waits_for_the_work_behind_joins_and_values():
    walk = walk_of(
        change("t.a"),
        change("t.b"),
        node(NodeKind.JOIN, "t", 0, 1),
        node(NodeKind.LOCAL, "local.x", 2),
        change("t.c", 3),
    )
    take(walk, *ran(0, 0, 1))
    assert walk.awaited(4, 5) == [1]


@pytest.mark.parametrize(
    ("estimates", "slots", "left"),
    [
        ((None, None, None), 10, None),
        ((10, 20, 5), 10, 26),
        ((10, 20, 5), 1, 31),
        ((10, None, 2), 10, 12),
    ],
)
def test_time_left_is_the_longest_chain_or_the_work_for_each_slot(estimates, slots, left):
    a, b, c = estimates
    walk = walk_of(
        change("t.a", estimate=a), change("t.b", 0, estimate=b), change("t.c", estimate=c)
    )
    take(walk, *ran(0, 0))
    assert Forecast(walk, slots).remaining(4) == left


def test_no_time_is_promised_while_an_operation_is_far_overdue():
    walk = walk_of(change("t.a", estimate=1))
    take(walk, *ran(0, 0))
    assert [Forecast(walk, 1).remaining(now) for now in (2, 60)] == [0, None]


def test_the_critical_path_goes_through_whatever_ended_last():
    walk = walk_of(change("t.quick"), change("t.slow"), change("t.both", 0, 1), change("t.aside"))
    take(walk, *ran(0, 0, 1), *ran(3, 0, 2), *ran(1, 0, 5), *ran(2, 5, 6))
    assert critical_path(walk) == [1, 2]
