import os
import signal
import subprocess
import sys
from itertools import accumulate

import pytest

from iac_core.api import PlanRequest, Stop
from iac_core.diagnostics import DiagnosticError
from iac_core.plans.results import Ending
from tests.support.bench import actions, errors, thing, warnings
from tests.support.command import iac_tui
from tests.support.configurations import block

CHAIN = (thing("a"), thing("b", "value = scripted_thing.a.id"))


def limit(bench, parallelism):
    bench.reopen(parallelism=parallelism)


def test_no_more_operations_run_at_once_than_the_limit(bench):
    limit(bench, 3)
    bench.world.on("apply", gate="all")
    applying = bench.start_applying(bench.plan(thing("a", "count = 8")))
    bench.world.wait_for("apply", count=3)
    bench.world.open_gate("all")
    assert not applying.result().failed
    steps = ({"apply": 1, "applied": -1}.get(call["call"], 0) for call in bench.world.calls())
    assert max(accumulate(steps)) == 3


def test_the_longest_chain_starts_first(bench):
    limit(bench, 1)
    chain = [thing(b, f"value = scripted_thing.{a}.id") for a, b in ("xy", "yz")]
    bench.apply(thing("a", "count = 3"), thing("x"), *chain)
    assert bench.world.changes()[0] == "create x"


def test_a_soft_stop_lets_what_is_running_finish_and_starts_nothing(bench):
    bench.world.on("apply", "a", gate="a")
    applying = bench.start_applying(bench.plan(*CHAIN))
    bench.world.wait_for("apply", "a")
    bench.runtime.stop()
    bench.world.open_gate("a")
    result = applying.result()
    assert result.stopped
    assert [outcome.ending for outcome in result.outcomes] == [Ending.DONE, Ending.SKIPPED]
    assert (list(bench.stored()), bench.world.calls("stop")) == (["a"], [])


def test_a_hard_stop_ends_the_calls_in_flight_and_the_next_run_works(either):
    either.world.on("apply", "b", gate="never", times=1)
    applying = either.start_applying(either.plan(*CHAIN))
    either.world.wait_for("apply", "b")
    either.runtime.stop(Stop.INTERRUPT)
    result = applying.result(timeout=60)
    assert (result.stopped, errors(result), list(either.stored())) == (True, ["Stopped"], ["a"])
    either.apply()
    assert list(either.stored()) == ["a", "b"]


def test_a_second_hard_stop_ends_a_provider_that_ignores_the_first(bench):
    bench.world.on("apply", "b", gate="never", times=1)
    applying = bench.start_applying(bench.plan(*CHAIN))
    bench.world.wait_for("apply", "b")
    os.kill(bench.world.calls("apply", "b")[0]["pid"], signal.SIGSTOP)
    bench.runtime.stop(Stop.KILL)
    assert errors(applying.result(timeout=60)) == ["Provider was stopped"]
    assert (list(bench.stored()), warnings(bench.plan())) == (["a"], ["Operation was interrupted"])


def test_a_hard_stop_kills_a_provisioner_and_leaves_its_object_tainted(bench):
    os.mkfifo(bench.folder / "started")
    waiting = block('provisioner "local-exec"', 'command = "echo > started; sleep 300"')
    applying = bench.start_applying(bench.plan(thing("a", waiting)))
    (bench.folder / "started").read_text()
    bench.runtime.stop(Stop.INTERRUPT)
    assert applying.result(timeout=60).stopped
    assert bench.stored()["a"].tainted


def test_a_stopped_plan_cannot_be_applied(bench):
    bench.write(*CHAIN)
    bench.world.on("plan", "a", gate="a")
    planning = bench.start_planning()
    bench.world.wait_for("plan", "a")
    bench.runtime.stop()
    bench.world.open_gate("a")
    assert errors(planning.result()) == ["Planning was stopped"]


def test_a_saved_plan_applies_in_a_later_process_as_it_was_made(bench):
    variable = block('variable "v"', 'default = "planned"')
    plan = bench.plan(variable, thing("a", "value = var.v"))
    bench.run(bench.root.documents.save_plan(plan, bench.folder / "saved"))
    (bench.folder / "main.tf").write_text(thing("other"))
    command = [os.path.join(os.path.dirname(sys.executable), "iac-tui"), "apply", "saved"]
    environ = os.environ | {"TF_VAR_v": "later"}
    subprocess.run(command, cwd=bench.folder, env=environ, capture_output=True, check=True)
    assert bench.world.get("a-1")["value"] == "planned"


def test_a_plan_is_refused_once_the_state_has_moved_on(bench):
    plan = bench.plan(thing("a"))
    bench.apply()
    with pytest.raises(DiagnosticError, match="stale"):
        bench.carry_out(plan)
    assert list(bench.world.objects()) == ["a-1"]


def test_a_plan_that_reuses_the_refresh_asks_only_about_the_edit(bench):
    bench.apply(*CHAIN)
    first = bench.plan()
    bench.world.edit("a-1", value="drifted")
    plan = bench.plan(CHAIN[0], thing("b", 'value = "edited"'), reuse=True)
    assert {(call["call"], call["name"]) for call in bench.world.calls()} == {
        ("validate", "b"),
        ("plan", "b"),
    }
    assert actions(plan) == {"b": "update"}
    assert plan.reused_refresh and first.refreshed_at <= plan.refreshed_at
    assert actions(bench.plan()) == {"a": "update", "b": "update"}


def test_an_import_that_found_nothing_looks_again(bench):
    importing = block("import", "to = scripted_thing.a", 'id = "a"')
    assert bench.plan(thing("a"), importing).errored
    bench.world.edit("a")
    assert not bench.plan(reuse=True).errored


def test_a_plan_that_follows_an_edit_takes_no_lock(bench):
    bench.apply(thing("a"))
    bench.plan()
    bench.world.on("plan", "b", gate="b")
    planning = bench.start_planning(thing("a"), thing("b"), reuse=True)
    bench.world.wait_for("plan", "b")
    assert iac_tui(bench.folder, "taint", "scripted_thing.a").code == 0
    bench.world.open_gate("b")
    with pytest.raises(DiagnosticError, match="stale"):
        bench.carry_out(planning.result())


def test_a_lock_that_is_kept_for_an_apply_says_so(bench):
    bench.write(thing("a"))
    plan = bench.run(bench.root.plan(PlanRequest(keep_lock=True)))
    assert "OperationTypeApply" in iac_tui(bench.folder, "plan").text
    bench.carry_out(plan)


def test_a_refresh_is_not_reused_across_an_apply_or_a_new_provider_configuration(bench):
    bench.apply(thing("a"))
    assert not bench.plan(reuse=True).reused_refresh
    elsewhere = block('provider "scripted"', 'label = "elsewhere"')
    assert not bench.plan(thing("a"), elsewhere, reuse=True).reused_refresh
    assert [call["label"] for call in bench.world.calls("refresh")] == ["elsewhere"]
