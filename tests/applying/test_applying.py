import pytest

from iac_core.plans.results import Ending
from tests.support.bench import actions, errors, thing
from tests.support.configurations import block
from tests.support.scripted import UNKNOWN


def test_each_change_is_planned_again_with_the_values_now_known(bench):
    plan = bench.plan(thing("a"), thing("b", "value = scripted_thing.a.id"))
    assert bench.world.calls("plan", "b")[0]["config"]["value"] == UNKNOWN
    bench.carry_out(plan)
    assert bench.world.calls("plan", "b")[0]["config"]["value"] == "a-1"


def test_what_the_approved_plan_knew_must_still_hold(bench):
    (bench.folder / "note").write_text("planned")
    plan = bench.plan(thing("a", 'value = file("note")'))
    (bench.folder / "note").write_text("later")
    assert errors(bench.carry_out(plan)) == ["The approved plan is no longer valid"]
    assert bench.world.changes() == []


def test_an_update_may_not_grow_into_a_replacement(bench):
    bench.apply(thing("a"))
    plan = bench.plan(thing("a", 'value = "new"'))
    bench.world.on("plan", replace=("value",))
    assert errors(bench.carry_out(plan)) == ["The approved plan is no longer valid"]
    assert bench.world.changes() == []


def test_an_update_may_shrink_to_nothing(bench):
    bench.apply(thing("a"), thing("b", "tags = { zone = scripted_thing.a.zone }"))
    plan = bench.plan(replace=["a"])
    assert actions(plan)["b"] == "update"
    assert not bench.carry_out(plan).failed
    assert bench.world.calls("apply", "b") == []


def test_a_partial_object_is_saved_and_tainted_only_after_a_create(either):
    either.apply(thing("old"))
    either.world.on("apply", fail="Half done", partial=True)
    either.attempt(thing("old", 'value = "changed"'), thing("new"))
    assert {n: stored.tainted for n, stored in either.stored().items()} == {
        "old": False,
        "new": True,
    }
    assert either.attributes("old")["value"] == "changed"


@pytest.mark.parametrize("then", [thing("a", 'value = "second"'), ""], ids=["update", "delete"])
def test_an_error_with_no_object_keeps_the_prior_one(bench, then):
    bench.apply(thing("a", 'value = "first"'))
    bench.world.on("apply", fail="Refused", returns=None)
    assert errors(bench.attempt(then)) == ["Refused"]
    assert bench.attributes("a")["value"] == "first"


def test_an_unknown_left_after_apply_is_an_error_and_is_stored_as_null(bench):
    bench.world.on("apply", returns={"result": UNKNOWN})
    assert errors(bench.attempt(thing("a"))) == [
        "Provider produced inconsistent result after apply"
    ]
    assert bench.attributes("a")["result"] is None
    assert bench.stored()["a"].tainted


def test_a_failure_skips_its_dependents_and_nothing_else(bench):
    bench.world.on("apply", "a", fail="Refused")
    result = bench.attempt(thing("a"), thing("b", "value = scripted_thing.a.id"), thing("c"))
    assert [(outcome.ending, outcome.blocked_by) for outcome in result.outcomes] == [
        (Ending.FAILED, ""),
        (Ending.SKIPPED, "scripted_thing.a"),
        (Ending.DONE, ""),
    ]


@pytest.mark.parametrize("secret", ['sensitive("abc")', "self.output"])
def test_a_provisioner_with_a_secret_shows_none_of_its_output(bench, secret):
    command = block('provisioner "local-exec"', f'command = "echo ${{{secret}}} | rev"')
    bench.apply(block('resource "terraform_data" "a"', 'input = sensitive("hunter2")', command))
    said = [event.line for event in bench.events if hasattr(event, "line")]
    assert len(said) == 1 and "withheld" in said[0]
