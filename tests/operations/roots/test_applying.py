"""An apply follows the roots' order, and applies only what was approved."""

import json

import pytest

from iac_core.api import Stop
from iac_core.diagnostics import DiagnosticError
from iac_core.events import RunStarted
from iac_core.plans.model import PlanMode
from tests.support.bench import thing
from tests.support.many_roots import actions_by_root, endings, from_root, output


def applied(repo):
    return [call["name"] for call in repo.world.calls("apply") if call["name"] != "other"]


def test_apply_follows_the_order_and_destroy_reverses_it(chain):
    chain.converge()
    chain.converge(mode=PlanMode.DESTROY)
    assert applied(chain) == ["net", "db", "app", "app", "db", "net"]


def test_a_second_destroy_has_nothing_to_do(chain):
    chain.converge()
    chain.converge(mode=PlanMode.DESTROY)
    again = chain.plan(mode=PlanMode.DESTROY)
    assert again.is_empty and not again.errored


def test_a_repository_that_never_came_up_has_nothing_to_destroy(chain):
    plan = chain.plan(mode=PlanMode.DESTROY)
    assert plan.is_empty and not plan.errored


def test_independent_roots_are_applied_together(chain):
    plan = chain.plan()
    chain.world.on("apply", gate="both")
    run = chain.roots.apply(plan)
    chain.world.wait_for("apply", count=2)
    chain.world.open_gate("both")
    assert set(endings(run.result()).values()) == {"done"}


def test_a_failure_skips_only_its_readers(chain):
    chain.world.on("apply", "net", fail="no")
    results = chain.apply(chain.plan())
    assert endings(results) == {
        "net": "failed",
        "other": "done",
        "db": "skipped net",
        "app": "skipped net",
    }


def test_a_failed_destroy_keeps_what_the_root_reads(chain):
    chain.converge()
    chain.world.on("apply", "db", fail="no")
    results = endings(chain.apply(chain.plan(mode=PlanMode.DESTROY)))
    assert (results["app"], results["db"], results["net"]) == ("done", "failed", "skipped db")


def test_holding_a_root_back_holds_its_readers(chain):
    results = chain.apply(chain.plan().holding({"db"}))
    assert endings(results) == {"net": "done", "other": "done", "db": "held", "app": "held db"}
    assert applied(chain) == ["net"]


def test_a_stop_starts_no_further_root_and_stores_what_was_in_flight(chain):
    plan = chain.plan()
    chain.world.on("apply", "net", gate="net")
    run = chain.roots.apply(plan)
    chain.world.wait_for("apply", "net")
    run.stop(Stop.GRACEFUL)
    chain.world.open_gate("net")
    run.result()
    assert applied(chain) == ["net"]
    assert "net" not in actions_by_root(chain.plan())


def test_nothing_is_applied_once_any_state_has_moved_on(chain):
    plan = chain.plan()
    chain.apply(chain.plan(only=["other"]))
    with pytest.raises(DiagnosticError, match="stale"):
        chain.apply(plan)
    assert applied(chain) == []


def test_nothing_is_applied_once_a_state_that_was_only_read_has_moved_on(repo):
    repo.write("net", output("zone", '"north"'))
    repo.write("app", thing("app", f"value = {from_root('net', 'zone')}"), reads=["net"])
    repo.apply(repo.plan(only=["net"]))
    plan = repo.plan(only=["app"])
    repo.write("net", output("zone", '"south"'))
    repo.apply(repo.plan(only=["net"]))
    with pytest.raises(DiagnosticError, match="stale"):
        repo.apply(plan)
    assert applied(repo) == []


def test_a_reader_is_refused_if_an_output_turns_out_other_than_planned(repo):
    repo.write("net", output("zone", '"north"'))
    repo.write("gate", thing("gate"), output("id", "scripted_thing.gate.id"), reads=["net"])
    app = thing("app", f"value = {from_root('net', 'zone')}", f"force = {from_root('gate', 'id')}")
    repo.write("app", app, reads=["net", "gate"])
    plan = repo.plan()
    repo.world.on("apply", "gate", gate="edited")
    run = repo.roots.apply(plan)
    repo.world.wait_for("apply", "gate")
    state = repo.top / "net/terraform.tfstate"
    state.write_text(state.read_text().replace("north", "south"))
    repo.world.open_gate("edited")
    (problem,) = run.result()["app"].value.diagnostics
    assert '"zone"' in problem.detail and applied(repo) == ["gate"]


def test_a_saved_plan_opens_whole_and_applies(chain, tmp_path):
    plan = chain.plan()
    chain.roots.save_plan(plan, tmp_path / "saved").result()
    assert (tmp_path / "saved").read_bytes().startswith(b"iac-tui plan 3\n")
    chain.roots = chain.open()
    opened = chain.roots.open_plan(tmp_path / "saved").result()
    documents = [json.loads(chain.roots.plan_json(each).result()) for each in (plan, opened)]
    assert documents[0] == documents[1] and list(documents[0]["roots"]) == list(plan.roots)
    assert set(endings(chain.apply(opened)).values()) == {"done"}
    assert chain.plan().is_empty


def test_a_root_with_nothing_to_do_is_not_started(chain):
    chain.write("idle", 'resource "terraform_data" "idle" {}')
    chain.converge()
    chain.write("other", thing("other", 'value = "new"'))
    run = chain.roots.apply(chain.plan())
    started = {each.root for each in run.events() if isinstance(each.event, RunStarted)}
    assert "other" in started and "idle" not in started
    assert set(endings(run.result()).values()) == {"done"}
