import json

import pytest

from iac_core.api import InitRequest
from tests.support.bench import Bench, actions, errors, lifecycle, thing
from tests.support.configurations import block

BLAME = "fault in the provider"


def ignoring(*paths):
    return lifecycle(f"ignore_changes = [{', '.join(paths)}]")


def test_an_object_is_upgraded_and_then_refreshed(tmp_path, request):
    bench = Bench(tmp_path)
    request.addfinalizer(bench.close)
    bench.apply(thing("a"))
    bench.world.publish("2.0.0", schema_version=3)
    bench.run(bench.root.init(InitRequest((str(bench.world.plugin_dir),), upgrade=True)))
    bench.plan()
    assert bench.world.calls("refresh")[0]["state"]["zone"] == "upgraded from 0"
    plan = bench.plan(refresh=False)
    assert bench.world.calls("refresh") == []
    bench.carry_out(plan)
    assert bench.stored()["a"].schema_version == 3
    assert bench.attributes("a")["zone"] == "upgraded from 0"


def test_an_object_from_a_later_provider_is_refused(bench):
    bench.apply(thing("a"))
    file = bench.folder / "terraform.tfstate"
    state = json.loads(file.read_text())
    state["resources"][0]["instances"][0]["schema_version"] = 9
    file.write_text(json.dumps(state))
    assert errors(bench.plan()) == ["Object is newer than its provider"]


def test_ignore_changes_copies_prior_values_into_the_configuration(bench):
    bench.apply(thing("a", 'value = "first"', ignoring("value")))
    assert bench.attributes("a")["value"] == "first"
    assert actions(bench.plan(thing("a", 'value = "second"', ignoring("value")))) == {}
    assert bench.world.calls("plan")[0]["config"]["value"] == "first"


def test_an_ignored_map_key_keeps_its_presence_or_absence(bench):
    keys = ignoring('tags["kept"]', 'tags["absent"]')
    bench.apply(thing("a", 'tags = { kept = "1" }', keys))
    bench.apply(thing("a", 'tags = { absent = "2", other = "3" }', keys))
    assert bench.attributes("a")["tags"] == {"kept": "1", "other": "3"}


def test_ignoring_all_leaves_out_what_only_the_provider_sets(bench):
    bench.apply(thing("a", 'value = "first"'))
    bench.plan(thing("a", lifecycle("ignore_changes = all")))
    config = bench.world.calls("plan")[0]["config"]
    assert (config["value"], config["zone"], config["id"]) == ("first", "default", None)


def test_a_replacement_is_planned_again_from_the_original_configuration(bench):
    bench.apply(thing("a", 'value = "first"'))
    bench.plan(thing("a", 'value = "second"', 'force = "new"', ignoring("value")))
    asked = [(bool(call["prior"]), call["config"]["value"]) for call in bench.world.calls("plan")]
    assert asked == [(True, "first"), (False, "second")]


@pytest.mark.parametrize(
    ("path", "action"),
    [
        ("zone", "update"),
        ("value", "delete-then-create"),
        ("result", "delete-then-create"),
        ("password", "delete-then-create"),
    ],
    ids=["unchanged", "changed", "unknown", "write-only"],
)
def test_a_path_forces_replacement_only_if_it_may_have_changed(either, path, action):
    either.apply(thing("a"))
    either.world.on("plan", replace=(path,))
    assert actions(either.plan(thing("a", 'value = "new"'))) == {"a": action}


def test_a_tainted_object_is_planned_as_a_create_and_shown_as_a_replacement(bench):
    bench.world.on("apply", fail="Half made", partial=True, times=1)
    bench.attempt(thing("a"))
    (change,) = bench.plan().changes
    assert (change.action.value, change.reason.name) == ("delete-then-create", "TAINTED")
    assert [call["prior"] for call in bench.world.calls("plan")] == [None]


def test_replace_triggered_by_sees_only_its_own_module_instance(bench):
    inside = block('variable "v"') + thing("a", "value = var.v")
    inside += thing("b", lifecycle("replace_triggered_by = [scripted_thing.a]"))
    for value in ("0", "count.index"):
        bench.write(block('module "m"', 'source = "./m"', "count = 2", f"v = {value}"), m=inside)
        plan = bench.plan()
        bench.carry_out(plan)
    assert actions(plan) == {"module.m[1].a": "update", "module.m[1].b": "delete-then-create"}


@pytest.mark.parametrize("call", ["plan", "apply"])
def test_an_inconsistent_plan_or_result_blames_the_provider(either, call):
    either.world.on(call, returns={"value": "other"})
    plan = either.plan(thing("a", 'value = "wanted"'))
    (diagnostic,) = (plan if call == "plan" else either.carry_out(plan)).diagnostics
    assert diagnostic.is_error and BLAME in diagnostic.detail


@pytest.mark.parametrize("call", ["plan", "apply"])
def test_the_inconsistencies_of_a_legacy_provider_are_tolerated(benches, call):
    bench = benches(protocol=5, legacy=True)
    bench.world.on(call, returns={"value": "other"})
    bench.apply(thing("a", 'value = "wanted"'))
    assert bench.attributes("a")["value"] == "other"


def test_even_a_legacy_provider_must_keep_to_its_types(benches):
    bench = benches(protocol=5, legacy=True)
    bench.world.on("plan", returns={"value": ["a", "list"]})
    assert bench.plan(thing("a")).errored


def test_ignore_changes_is_applied_again_to_a_legacy_plan(benches):
    bench = benches(protocol=5, legacy=True)
    bench.apply(thing("a", 'value = "first"', ignoring("value")))
    bench.world.on("plan", returns={"value": "other"})
    assert actions(bench.plan()) == {}


def test_private_bytes_pass_through_refresh_plan_and_apply(either):
    either.apply(thing("a"))
    either.apply(thing("a", 'value = "new"'))
    assert either.world.calls("apply")[0]["private"] == "apply,refresh,plan"
    assert either.stored()["a"].private == b"apply"


@pytest.mark.parametrize("protocol", [5, 6])
def test_identity_passes_through_and_never_crosses_a_replacement(benches, protocol):
    bench = benches(protocol=protocol, identity_version=1)
    bench.apply(thing("a"))
    plan = bench.plan(thing("a", 'value = "new"'))
    seen = bench.world.calls("refresh") + bench.world.calls("plan")
    bench.carry_out(plan)
    assert [call["identity"] for call in seen + bench.world.calls("apply")] == [{"id": "a-1"}] * 3
    bench.apply(replace=["a"])
    assert [call["identity"] for call in bench.world.calls("apply")] == [{"id": "a-1"}, None]
    stored = bench.stored()["a"]
    assert (json.loads(stored.identity), stored.identity_version) == ({"id": "a-2"}, 1)


def test_fields_that_we_do_not_know_survive_an_update(bench):
    bench.apply(thing("a"))
    file = bench.folder / "terraform.tfstate"
    file.write_text(file.read_text().replace('"schema_version"', '"novel":1,"schema_version"'))
    bench.apply(thing("a", 'value = "new"'))
    assert bench.stored()["a"].extra == {"novel": b"1"}
