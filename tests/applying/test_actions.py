import json

import pytest

from iac_core.addresses.parsing import parse_action
from iac_core.api import PlanRequest
from iac_core.events import Logged, PlannedUnrefreshed
from iac_core.plans.model import PlanMode, PlanOptions
from iac_core.plans.rounds import next_round
from iac_core.plans.saved.file import decode_plan, encode_plan
from iac_core.values.model import Null
from tests.support.bench import Bench, actions, errors, lifecycle, short, thing, warnings
from tests.support.configurations import block


def action(name, *lines, meta=()):
    config = block("config", f'name = "{name}"', *lines)
    return block(f'action "scripted_notify" "{name}"', *meta, config)


def trigger(events, *names, condition=None):
    listed = ", ".join(f"action.scripted_notify.{name}" for name in names)
    lines = [f"events = [{events}]", f"actions = [{listed}]"]
    return block("action_trigger", *lines, *[f"condition = {condition}"] * bool(condition))


def on(events, *names, **more):
    return lifecycle(trigger(events, *names, **more))


def invocations(plan):
    return [short(each.address).replace("action.scripted_notify.", "") for each in plan.invocations]


def done(bench):
    calls = [each for each in bench.world.calls() if each["call"] in ("applied", "invoked")]
    return [f"{each.get('action', 'invoke')} {each['name']}" for each in calls]


def plan_with(bench, **options):
    return bench.run(bench.root.plan(PlanRequest(PlanOptions(**options))))


@pytest.mark.parametrize("protocol", [5, 6])
def test_an_action_is_validated_planned_and_invoked_with_its_progress(tmp_path, protocol):
    bench = Bench(tmp_path, protocol=protocol)
    try:
        tell = action("tell", "value = scripted_thing.a.id", 'say = ["one", "two"]')
        plan = bench.plan(tell, thing("a", on("after_create", "tell")))
        asked = [each["call"] for each in bench.world.calls(name="tell")]
        assert sorted(asked) == ["plan_action", "validate_action"]
        assert errors(bench.carry_out(plan)) == []
        assert bench.world.calls("invoke")[0]["config"]["value"] == "a-1"
        assert [each.line for each in bench.events if isinstance(each, Logged)] == ["one", "two"]
    finally:
        bench.close()


def test_actions_surround_both_halves_of_a_replacement_in_order(bench):
    blocks = [action(name) for name in "wxyz"]
    hooks = lifecycle(trigger("after_create", "z", "y"), trigger("before_create", "x", "w"))
    bench.apply(*blocks, thing("a", hooks))
    bench.world.on("invoke", delay=0.02)
    bench.apply(replace=["a"])
    assert done(bench) == ["invoke x", "invoke w", "delete a", "create a", "invoke z", "invoke y"]
    bench.apply(mode="destroy")
    assert done(bench) == ["delete a"]


def test_a_failed_before_action_blocks_the_change(bench):
    bench.world.on("invoke", "x", fail="no")
    result = bench.attempt(action("x"), action("y"), thing("a", on("before_create", "x", "y")))
    assert errors(result) == ["no"]
    assert done(bench) == []
    assert [each.ending.value for each in result.outcomes] == ["skipped", "failed", "skipped"]


def test_a_failed_after_action_taints_nothing_and_says_that_it_is_lost(bench):
    bench.world.on("invoke", "x", fail="no")
    user = thing("b", "value = scripted_thing.a.id")
    result = bench.attempt(action("x"), thing("a", on("after_create", "x")), user)
    assert (errors(result), warnings(result)) == (["no"], ["Action will not be triggered again"])
    assert done(bench) == ["create a", "create b"]
    assert bench.plan().is_empty


def test_an_action_that_a_finished_apply_did_not_reach_is_not_in_flight(bench):
    bench.world.on("invoke", "x", fail="no")
    result = bench.attempt(action("x"), action("y"), thing("a", on("after_create", "x", "y")))
    assert warnings(result) == ["Action will not be triggered again"] * 2
    assert bench.plan().diagnostics == ()


def test_an_action_is_lost_with_a_failed_postcondition_but_not_with_a_failed_create(bench):
    unmet = block("postcondition", 'condition = self.id == ""', 'error_message = "No."')
    checked = thing("a", lifecycle(trigger("after_create", "x"), unmet))
    bench.world.on("apply", "b", fail="no")
    result = bench.attempt(action("x"), checked, thing("b", on("after_create", "x")))
    (warning,) = (each for each in result.diagnostics if not each.is_error)
    assert warning.detail.startswith("scripted_thing.a has been changed")


def test_a_before_action_that_uses_its_resource_is_refused_by_the_plan(bench):
    plan = bench.plan(
        action("x", "value = scripted_thing.a.id"), thing("a", on("before_create", "x"))
    )
    assert errors(plan) == ["Dependency cycle"]


@pytest.mark.parametrize("fault", [{"crash": True}, {"returns": None}])
def test_an_action_whose_end_is_not_known_is_named_by_the_next_plan(bench, fault):
    bench.world.on("invoke", **fault)
    assert bench.attempt(action("x"), thing("a", on("after_create", "x"))).failed
    (warning,) = bench.plan().diagnostics
    assert "action.scripted_notify.x (after_create of scripted_thing.a)" in warning.detail
    (journal,) = (path for path in bench.folder.rglob("*journal*") if not path.is_symlink())
    assert json.loads(journal.read_bytes().splitlines()[0][9:])["journal"] == 2


def test_secrets_reach_the_provider_but_no_plan_or_event(bench):
    lease = block('ephemeral "scripted_lease" "l"', 'name = "l"')
    lines = ["password = ephemeral.scripted_lease.l.token", 'value = sensitive("pin")']
    said = 'say = ["token-of-${"l"} and pin"]'
    plan = bench.plan(lease, action("x", *lines, said), thing("a", on("after_create", "x")))
    saved = decode_plan(encode_plan(plan), "plan")
    assert isinstance(saved.invocations[0].after.items["password"], Null)
    assert errors(bench.carry_out(saved)) == []
    assert bench.world.calls("invoke")[0]["config"]["password"] == "token-of-l"
    (line,) = (each.line for each in bench.events if isinstance(each, Logged))
    assert "token-of-l" not in line and "pin" not in line and " and " in line


def test_an_ephemeral_value_needs_a_write_only_argument(bench):
    lease = block('ephemeral "scripted_lease" "l"', 'name = "l"')
    plan = bench.plan(lease, action("x", "value = ephemeral.scripted_lease.l.token"))
    assert errors(plan) == ["Ephemeral value would be stored"]


def test_only_a_plan_with_invocations_is_saved_in_the_newer_format(bench):
    plan = bench.plan(action("x"), thing("a", on("after_create", "x")))
    assert encode_plan(plan).startswith(b"iac-tui plan 2\n")
    bench.carry_out(plan)
    assert encode_plan(bench.plan()).startswith(b"iac-tui plan 1\n")


def test_arguments_that_changed_after_the_plan_are_not_invoked(bench):
    bench.write_files({"text": "approved"})
    plan = bench.plan(action("x", 'value = file("text")'), thing("a", on("before_create", "x")))
    (bench.folder / "text").write_text("other")
    assert errors(bench.carry_out(plan)) == ["The approved plan is no longer valid"]
    assert done(bench) == []


def test_a_target_brings_its_actions_and_what_they_use(bench):
    blocks = [action("x", "value = scripted_thing.b.id"), thing("b"), thing("c")]
    plan = bench.plan(*blocks, thing("a", on("after_create", "x")), targets=["a"])
    assert (actions(plan).keys(), invocations(plan)) == ({"a", "b"}, ["x (after_create of a)"])
    assert invocations(bench.plan(targets=["b"])) == []
    assert actions(bench.plan(excludes=["b"])) == {"c": "create"}


def test_holding_one_instance_back_keeps_the_actions_of_the_others(bench):
    keys = 'for_each = toset(["p", "q"])'
    x = action("x", "value = scripted_thing.a[each.key].id", meta=[keys])
    plan = bench.plan(x, thing("a", keys, on("after_create", "x[each.key]")), excludes=['a["p"]'])
    assert invocations(plan) == ['x["q"] (after_create of a["q"])']
    assert errors(bench.carry_out(plan)) == []


@pytest.mark.parametrize(
    ("meta", "name", "condition"),
    [
        (["count = length(scripted_thing.b.id)"], "x[0]", None),
        ([], "x", 'scripted_thing.b.id != ""'),
    ],
)
def test_a_change_waits_for_the_round_of_its_action(bench, meta, name, condition):
    hooked = thing("a", on("after_create", name, condition=condition))
    bench.write(action("x", meta=meta), thing("b"), hooked)
    assert errors(bench.plan())
    first = plan_with(bench, allow_deferral=True)
    assert (actions(first), invocations(first)) == ({"b": "create"}, [])
    assert "scripted_thing.a" in [each.address for each in first.deferred]
    assert errors(bench.carry_out(first)) == []
    bench.carry_out(bench.run(bench.root.plan(PlanRequest(next_round(first)))))
    assert done(bench) == ["create a", "invoke x"]


def test_an_action_that_waits_for_its_own_trigger_is_refused(bench):
    x = action("x", meta=["count = length(scripted_thing.a.id)"])
    bench.write(x, thing("a", on("after_create", "x[0]")))
    assert errors(plan_with(bench, allow_deferral=True)) == ["Action cannot wait for a later round"]


def test_invoke_runs_only_that_action_on_stored_values(bench):
    x = action("x", "value = scripted_thing.a.id")
    bench.write(x, action("y"), thing("a", on("after_update", "y")))
    options = {"mode": PlanMode.REFRESH_ONLY, "invoke": parse_action("action.scripted_notify.x")}
    assert errors(plan_with(bench, **options)) == ["Partially applied configuration"]
    bench.apply()
    bench.write(x, action("y"), thing("a", 'value = "new"', on("after_update", "y")), thing("b"))
    bench.carry_out(decode_plan(encode_plan(plan_with(bench, **options)), "plan"))
    assert done(bench) == ["invoke x"]
    assert bench.world.calls("invoke")[0]["config"]["value"] == "a-1"


def test_the_plan_from_the_stored_state_shows_its_actions(bench):
    bench.apply(thing("slow"))
    bench.write(action("x"), thing("slow"), thing("a", on("after_create", "x")))
    bench.world.on("refresh", gate="reads")
    run = bench.root.plan(PlanRequest(show_unrefreshed=True))
    early = next(e.event.plan for e in run.events() if isinstance(e.event, PlannedUnrefreshed))
    bench.world.open_gate("reads")
    assert invocations(early) == invocations(run.result(60)) == ["x (after_create of a)"]


def test_why_an_action_runs_is_why_its_resource_changes(bench):
    plan = bench.plan(action("x"), thing("a", on("after_create", "x")))
    why, of_resource = (
        bench.run(bench.root.explain(plan, each.address))
        for each in (plan.invocations[0], plan.changes[0])
    )
    assert why.trails[0].cause == of_resource.trails[0].cause
    assert why.trails[0].first.note == "triggered by after_create"
