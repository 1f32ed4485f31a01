"""The roots of one runtime share its budget, and otherwise never wait for each other."""

import os
from itertools import accumulate

import pytest

from iac_core.api import LockInfo, Runtime
from iac_core.diagnostics import DiagnosticError
from iac_core.events import RunStarted
from tests.support.bench import actions, thing
from tests.support.states import wait_until

one_root_at_once = pytest.mark.parametrize("roots_at_once", [1])


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def test_two_roots_apply_at_once_each_to_its_own_state(open_root, world):
    roots = [open_root(name, thing(name)) for name in "ab"]
    world.on("apply", gate="both")
    runs = [root.apply(root.plan().result()) for root in roots]
    world.wait_for("apply", count=2)
    world.open_gate("both")
    assert not any(run.result().failed for run in runs)
    stored = [list(map(str, root.state.read().result().objects)) for root in roots]
    assert stored == [["scripted_thing.a"], ["scripted_thing.b"]]


def test_each_event_names_its_root_and_its_run(open_root):
    a, b = (open_root(name, thing(name)) for name in "ab")
    runs = [("a", a.plan()), ("b", b.plan()), ("a", a.plan())]
    assert len({run.id for _, run in runs}) == 3
    for name, run in runs:
        events = list(run.events())
        assert events[0].event == RunStarted("default") and len(events) > 1
        assert {(each.root, each.run) for each in events} == {(name, run.id)}


@pytest.mark.parametrize("roots_at_once", [1, 4])
def test_a_root_plans_while_another_waits_for_a_lock(open_root, server, backend):
    waiter, free = open_root("a", backend, thing("a"), lock_timeout=120), open_root("b", thing("b"))
    server.lock = LockInfo.new("OperationTypeApply", "elsewhere").encode()
    waiting = waiter.plan()
    server.wait_for("LOCK")
    assert actions(free.plan().result(60)) == {"b": "create"}
    assert not waiting.done
    server.lock = b""
    assert actions(waiting.result(60)) == {"a": "create"}
    assert not server.lock


@pytest.mark.parametrize("method", ["LOCK", "GET", "UNLOCK"])
def test_a_root_plans_while_anothers_backend_stalls(open_root, server, backend, method):
    stalled, free = open_root("a", backend, thing("a")), open_root("b", thing("b"))
    server.stall(method)
    waiting = stalled.plan()
    server.wait_for(method)
    assert actions(free.plan().result(60)) == {"b": "create"}
    assert not waiting.done
    server.resume()
    assert actions(waiting.result(60)) == {"a": "create"}


def test_a_root_plans_while_another_waits_for_a_file(open_root, tmp_path):
    reader, free = open_root("a", thing("a")), open_root("b", thing("b"))
    reader.documents.save_plan(reader.plan().result(), tmp_path / "saved").result()
    os.mkfifo(tmp_path / "pipe")
    opening = reader.documents.open_plan(tmp_path / "pipe")
    with (tmp_path / "pipe").open("wb") as pipe:
        assert actions(free.plan().result(60)) == {"b": "create"}
        pipe.write((tmp_path / "saved").read_bytes())
    assert actions(opening.result(60)) == {"a": "create"}


@one_root_at_once
def test_a_root_past_the_budget_waits_and_then_ends_the_idle_providers(open_root, world):
    a, b = (open_root(name, thing(name)) for name in "ab")
    world.on("plan", "a", gate="a")
    first, second = a.plan(), b.plan()
    world.wait_for("plan", "a")
    assert second.take_events() == []
    world.open_gate("a")
    assert [actions(run.result()) for run in (first, second)] == [{"a": "create"}, {"b": "create"}]
    old, new = (world.calls("plan", name)[0]["pid"] for name in "ab")
    wait_until(lambda: not is_alive(old))
    assert is_alive(new)
    assert not a.apply(first.result()).result().failed


@one_root_at_once
def test_a_run_that_waits_for_the_budget_gives_way_to_a_stop(open_root, world):
    a, b = (open_root(name, thing(name)) for name in "ab")
    world.on("plan", "a", gate="a")
    first, second = a.plan(), b.plan()
    world.wait_for("plan", "a")
    second.stop()
    with pytest.raises(DiagnosticError, match="The run was stopped"):
        second.result(60)
    world.open_gate("a")
    assert not first.result().errored and not b.plan().result(60).errored


def test_the_runtimes_parallelism_limits_all_roots_together(open_root, world):
    with Runtime(parallelism=3) as runtime:
        roots = [open_root(name, thing(name, "count = 4"), within=runtime) for name in "ab"]
        plans = [root.plan().result() for root in roots]
        world.on("apply", gate="all", delay=0.05)
        runs = [root.apply(plan) for root, plan in zip(roots, plans, strict=True)]
        world.wait_for("apply", count=3)
        world.open_gate("all")
    assert not any(run.result().failed for run in runs)
    steps = ({"apply": 1, "applied": -1}.get(call["call"], 0) for call in world.calls())
    assert max(accumulate(steps)) == 3


@one_root_at_once
def test_an_operation_that_only_needs_schemas_waits_for_the_budget_too(open_root, world):
    a, b = (open_root(name, thing(name)) for name in "ab")
    plan = b.plan().result()
    world.on("plan", "a", gate="a")
    planning = a.plan()
    world.wait_for("plan", "a")
    showing = b.documents.plan_json(plan)
    has_ended = showing.wait(1)
    world.open_gate("a")
    assert not has_ended and not planning.result().errored
    assert b"scripted_thing.b" in showing.result(60)
