"""What a round must hand to the next, and what it must keep to itself."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from iac_core.addresses.resources import UNKNOWN_KEY
from iac_core.plans.json.reader import plan_from_json
from iac_core.plans.model import PlanMode, PlanOptions
from iac_core.plans.rounds import next_round
from iac_core.plans.saved.file import decode_plan, encode_plan
from iac_core.values.marks import marked_paths
from tests.planning.test_deferrals import CREATES_FIRST, KEYED, later, plan, previews, rounds, seed
from tests.support.bench import actions, errors, lifecycle, lookup, thing, warnings
from tests.support.configurations import block

INSIDE = thing("inside", "provider = scripted.in")


def provider(label):
    return block('provider "scripted"', 'alias = "in"', f"label = {label}")


def test_a_preview_keeps_no_ephemeral_value(bench):
    variable = block('variable "e"', "ephemeral = true", 'default = "fleeting"')
    inside = thing("inside", "provider = scripted.in", "password = upper(var.e)")
    first = plan(bench, seed(), variable, provider("scripted_thing.seed.id"), inside)
    assert previews(first) == {"inside": "create"}
    assert b"FLEETING" not in encode_plan(first) + bench.root.documents.plan_json(first).result()


def test_a_preview_keeps_the_marks_of_the_stored_object(bench):
    label = provider("scripted_thing.seed.id")
    rounds(bench, seed(), label, thing("inside", "provider = scripted.in", 'zone = sensitive("z")'))
    (change,) = [c for each in plan(bench, seed(2), label, INSIDE).deferred for c in each.changes]
    assert ("zone",) in marked_paths(change.after)


def test_a_deferred_orphan_hides_what_its_schema_calls_sensitive(bench):
    label = provider("scripted_thing.seed.id")
    rounds(bench, seed(), label, thing("inside", "provider = scripted.in", 'secret = "s"'))
    path = bench.folder / "terraform.tfstate"
    state = json.loads(path.read_text())
    for resource in state["resources"]:
        resource["instances"][0]["sensitive_attributes"] = []
    path.write_text(json.dumps(state))
    (change,) = [c for each in plan(bench, seed(2), label).deferred for c in each.changes]
    assert ("secret",) in marked_paths(change.before)


def test_a_deferred_object_is_destroyed_before_what_it_uses_though_that_has_moved(bench):
    bench.apply(thing("old", label="base"), thing("user", "value = scripted_thing.old.id"))
    moved = block("moved", "from = scripted_thing.old", "to = scripted_thing.new")
    bench.carry_out(plan(bench, seed(), moved, thing("new", label="base"), thing("user", KEYED)))
    bench.slow_down()
    bench.apply(seed())
    assert bench.ran_in_order("delete user", "delete base")


def test_an_object_deposed_in_one_round_is_destroyed_before_what_it_used_in_the_next(bench):
    old = seed(1, CREATES_FIRST, "value = scripted_thing.base.id")
    rounds(bench, thing("base"), old, thing("keyed", KEYED))
    first = plan(bench, seed(2, CREATES_FIRST), thing("keyed", KEYED))
    bench.carry_out(first)
    bench.slow_down()
    bench.carry_out(plan(bench, options=next_round(first)))
    assert bench.ran_in_order("delete keyed", "delete seed", "delete base")


def test_a_read_waits_with_the_destroy_that_it_depends_on(bench):
    rest = (
        lookup("d", "depends_on = [scripted_thing.pool]"),
        thing("reader", 'force = coalesce(data.scripted_thing.d.id, "none")'),
    )
    bench.apply(
        thing("pool", "count = 2"), thing("user", "value = scripted_thing.pool[1].id"), *rest
    )
    first, second = rounds(bench, seed(), thing("pool", "count = 1"), thing("user", KEYED), *rest)
    assert actions(first) == {"seed": "create"}
    assert actions(second)["reader"] == "delete-then-create"


def test_a_destroy_that_the_keys_wait_for_goes_ahead_with_a_warning(bench):
    rest = (
        lookup("d", "depends_on = [scripted_thing.pool]", label="pool"),
        thing("user", "count = data.scripted_thing.d.id == null ? 0 : 1"),
    )
    rounds(bench, thing("pool", "count = 2"), *rest)
    first, _ = rounds(bench, thing("pool", "count = 1"), *rest)
    assert warnings(first) == ["Destroy comes before the deferred objects that use it"]
    assert plan(bench).is_empty


ALWAYS = thing("always", "force = uuid()")


@pytest.mark.parametrize(
    ("label", "blocks"),
    [
        ("scripted_thing.always.id", [ALWAYS]),
        ("scripted_thing.stamped.result", [thing("stamped", "value = uuid()")]),
        ("scripted_thing.next.id", [ALWAYS, thing("next", "force = scripted_thing.always.id")]),
        (
            "scripted_thing.next.id",
            [ALWAYS, thing("next", lifecycle("replace_triggered_by = [scripted_thing.always]"))],
        ),
        ("data.scripted_thing.d.id", [ALWAYS, lookup("d", "depends_on = [scripted_thing.always]")]),
    ],
)
def test_a_provider_that_waits_for_a_change_of_every_apply_is_planned_at_once(bench, label, blocks):
    bench.apply(*blocks, provider(label), INSIDE)
    first = plan(bench)
    assert (errors(first), first.deferred) == ([], ())
    assert [call["name"] for call in bench.world.calls("refresh")].count("inside") == 1
    assert actions(first) == actions(plan(bench, options=PlanOptions()))


def test_a_provider_that_is_planned_with_an_unknown_is_not_offered_deferral(bench):
    plan(bench, seed(), provider("timestamp()"), INSIDE)
    offered = {c["name"]: c["capabilities"]["deferral_allowed"] for c in bench.world.calls("plan")}
    assert offered == {"seed": True, "inside": False}


def test_a_provider_still_waits_for_the_part_of_its_configuration_that_settles(bench):
    label = provider('"${scripted_thing.always.id}${scripted_thing.seed.id}"')
    bench.apply(ALWAYS, seed(), label, INSIDE)
    first, _ = rounds(bench, ALWAYS, seed(2), label, INSIDE)
    assert {each.waits_for for each in first.deferred if each.argument} == {
        ("scripted_thing.seed.id",)
    }


def test_a_configuration_with_nothing_unknown_makes_the_same_calls(bench):
    bench.apply(seed(), thing("a"), lookup("d"), thing("gone"))
    bench.write(seed(2), thing("a", "value = scripted_thing.seed.id"), lookup("d"))
    seen = []
    for allowed in (False, True):
        plan(bench, options=PlanOptions(allow_deferral=allowed))
        calls = [call for call in bench.world.calls() if call["call"] != "schema"]
        seen.append(
            (sorted(f"{c['call']} {c['name']}" for c in calls), len({c["pid"] for c in calls}))
        )
    assert seen[0] == seen[1]


def test_an_import_with_unknown_keys_waits_for_them(bench):
    imported = block("import", KEYED, "to = scripted_thing.copy[each.key]", "id = each.key")
    _, second = rounds(bench, seed(), thing("copy", KEYED, 'force = "1"', label="seed"), imported)
    assert [c.importing.id for c in second.changes if c.importing] == ["seed-1"]


@pytest.mark.parametrize("call", ["import", "open"])
def test_a_provider_may_defer_an_import_or_an_ephemeral_resource(bench, call):
    bench.world.put({"id": "x", "name": "late"})
    bench.world.on(call, defer=True, times=1)
    first, second = rounds(
        bench,
        seed(),
        block('ephemeral "scripted_lease" "l"', 'name = "l"'),
        thing("late", "password = ephemeral.scripted_lease.l.token"),
        block("import", "to = scripted_thing.late", 'id = "x"'),
    )
    assert "late" in later(first)
    assert first.prior_state.objects == {}
    assert [c.importing.id for c in second.changes if c.importing] == ["x"]


def test_each_level_of_unknown_modules_takes_a_round_and_json_gives_the_previews_back(bench):
    def call(name):
        return seed() + block(f'module "{name}"', f'source = "../{name}"', KEYED)

    root = call("outer").replace("../", "./")
    plans = rounds(bench, root, outer=call("inner"), inner=thing("leaf", 'for_each = {"[*]" = 1}'))
    assert [each.options.round for each in plans] == [1, 2, 3]
    text = bench.root.documents.plan_json(plans[0]).result()
    assert json.loads(text)["applyable"]
    read = plan_from_json(text, "plan.json")
    assert previews(read) == previews(plans[0])
    leaf = read.deferred[0].changes[0].address.instance
    assert [key is UNKNOWN_KEY for key in leaf.keys] == [True, True, False]


def test_a_provider_with_late_keys_destroys_its_objects(bench):
    each = block('provider "scripted"', 'alias = "each"', KEYED, "label = each.key")
    options = PlanOptions(allow_deferral=True, refresh=False)
    user = thing("user", "provider = scripted.each[scripted_thing.seed.id]")
    rounds(bench, seed(), each, user, options=options)
    rounds(bench, options=replace(options, mode=PlanMode.DESTROY))
    assert not bench.world.objects()


def test_a_saved_plan_of_version_2_still_opens():
    sample = Path(__file__).parent.parent / "plans/version-2.plan"
    saved = decode_plan(sample.read_bytes(), sample.name)
    assert later(saved) == {
        "keyed": "instance_count_unknown",
        "seed": "still_in_use",
        "follower": "deferred_prereq",
    }
    assert previews(saved)["keyed[*]"] == "create"
    assert [str(at) for at, _ in next_round(saved).triggered] == ["scripted_thing.follower"]
