"""Each level of `Stop` ends what it promises to, and none loses a result."""

import json
import os
import signal

import pytest

from iac_core.api import LockInfo, StateLocked, Stop
from iac_core.diagnostics import DiagnosticError
from tests.support.bench import actions, errors, thing
from tests.support.states import wait_until

CHAIN = (
    thing("a"),
    thing("b", "value = scripted_thing.a.id"),
    thing("c", "value = scripted_thing.b.id"),
)
NO_ANSWER = "No answer before the run was stopped"


def stored(server):
    return [resource["name"] for resource in json.loads(server.state)["resources"]]


@pytest.fixture
def root(open_root, backend):
    return open_root("a", backend, *CHAIN)


@pytest.mark.parametrize(
    ("level", "said", "kept"),
    [
        (Stop.GRACEFUL, [], ["a", "b"]),
        (Stop.INTERRUPT, ["Stopped"], ["a"]),
        (Stop.KILL, ["Provider was stopped"], ["a"]),
    ],
    ids=lambda each: getattr(each, "name", ""),
)
def test_a_stopped_apply_saves_the_state_and_unlocks(root, world, server, level, said, kept):
    world.on("apply", "b", gate="b")
    applying = root.apply(root.plan().result())
    world.wait_for("apply", "b")
    if level is Stop.KILL:
        os.kill(world.calls("apply", "b")[0]["pid"], signal.SIGSTOP)
    applying.stop(level)
    if level is Stop.GRACEFUL:
        world.open_gate("b")
    result = applying.result(60)
    assert (result.stopped, errors(result), stored(server), server.lock) == (True, said, kept, b"")


def test_stopping_one_run_leaves_other_roots_and_later_runs_alone(root, open_root, world):
    other = open_root("other", thing("z"))
    world.on("plan", gate="go")
    stopped, untouched = root.plan(), other.plan()
    world.wait_for("plan", count=2)
    stopped.stop(Stop.INTERRUPT)
    assert stopped.result(60).errored
    world.open_gate("go")
    assert not untouched.result(60).errored and not root.plan().result(60).errored


def test_a_wait_for_a_lock_gives_way_to_a_stop(open_root, server, backend):
    root = open_root("a", backend, thing("a"), lock_timeout=120)
    theirs = server.lock = LockInfo.new("OperationTypeApply", "elsewhere").encode()
    planning = root.plan()
    server.wait_for("LOCK")
    planning.stop()
    with pytest.raises(StateLocked):
        planning.result(60)
    assert server.lock == theirs


def test_a_stalled_read_gives_way_and_the_lock_is_released(root, server):
    server.stall("GET")
    planning = root.plan()
    server.wait_for("GET")
    planning.stop()
    with pytest.raises(DiagnosticError, match=NO_ANSWER):
        planning.result(60)
    assert not server.lock


def test_a_stalled_lock_gives_way_and_is_released_if_it_is_granted_later(root, server):
    server.stall("LOCK")
    planning = root.plan()
    server.wait_for("LOCK")
    planning.stop()
    with pytest.raises(DiagnosticError, match=NO_ANSWER):
        planning.result(60)
    server.resume()
    server.wait_for("UNLOCK")
    wait_until(lambda: not server.lock)


def test_a_stalled_write_gives_way_and_its_results_are_recovered(root, world, server):
    world.on("apply", "c", gate="c")
    applying = root.apply(root.plan().result())
    world.wait_for("apply", "c")
    server.faults["POST"] = 503
    server.stall("POST")
    world.open_gate("c")
    server.wait_for("POST")
    applying.stop(Stop.KILL)
    result = applying.result(60)
    assert result.failed and "c" not in stored(server) and not server.lock
    server.resume()
    server.faults.clear()
    assert actions(root.plan().result(60)) == {}
    assert (stored(server), list(world.objects())) == (["a", "b", "c"], ["a-1", "b-1", "c-1"])


def test_a_stalled_unlock_gives_way_and_names_the_lock_that_is_left(root, server):
    plan = root.plan().result()
    server.stall("UNLOCK")
    applying = root.apply(plan)
    server.wait_for("UNLOCK")
    applying.stop(Stop.KILL)
    result = applying.result(60)
    assert stored(server) == ["a", "b", "c"]
    (problem,) = result.diagnostics
    assert problem.is_error and LockInfo.decode(server.lock).id in problem.detail
