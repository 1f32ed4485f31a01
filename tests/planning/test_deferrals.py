"""A block that meets an unknown value waits for a later round."""

import json

import pytest

from iac_core.addresses.parsing import parse_instance
from iac_core.addresses.resources import UNKNOWN_KEY
from iac_core.api import PlanRequest
from iac_core.plans.model import PlanMode, PlanOptions
from iac_core.plans.rounds import next_round
from iac_core.plans.saved.file import decode_plan, encode_plan
from tests.support.bench import actions, errors, lifecycle, lookup, short, thing, warnings
from tests.support.configurations import block

IN_ROUNDS = PlanOptions(allow_deferral=True)
CREATES_FIRST = lifecycle("create_before_destroy = true")
KEYED = "for_each = toset([scripted_thing.seed.id])"


def seed(version=1, *lines):
    """Each version is a new object, with a new id."""
    return thing("seed", f'force = "{version}"', *lines)


def plan(bench, *blocks, options=IN_ROUNDS, **modules):
    if blocks:
        bench.write(*blocks, **modules)
    bench.world.forget_calls()
    return bench.root.plan(PlanRequest(options)).result()


def rounds(bench, *blocks, options=IN_ROUNDS, **modules):
    """Applies them all, and gives the plan of each."""
    plans = [plan(bench, *blocks, options=options, **modules)]
    while errors(bench.carry_out(plans[-1])) == [] and plans[-1].deferred:
        plans.append(plan(bench, options=next_round(plans[-1])))
    assert not plans[-1].deferred
    return plans


def later(plan):
    return {short(each.address): each.reason.value for each in plan.deferred}


def previews(plan):
    return {short(c.address): c.action.value for each in plan.deferred for c in each.changes}


@pytest.mark.parametrize(
    "repetition",
    [
        KEYED,
        "count = length(scripted_thing.seed.id) > 0 ? 1 : 0",
        lifecycle("enabled = length(scripted_thing.seed.id) > 0"),
    ],
)
def test_unknown_instances_defer_the_block_and_all_that_needs_it(bench, repetition):
    reader = thing("reader", "value = jsonencode(scripted_thing.keyed)")
    first, second = rounds(bench, seed(), thing("keyed", repetition), reader, thing("other"))
    assert actions(first) == {"seed": "create", "other": "create"}
    assert later(first) == {"keyed": "instance_count_unknown", "reader": "deferred_prereq"}
    assert {each.waits_for for each in first.deferred} == {("scripted_thing.seed.id",)}
    assert (first.options.round, second.options.round) == (1, 2)
    assert len(actions(second)) == 2
    assert plan(bench).is_empty


def test_without_deferral_the_error_names_the_value_and_the_flag(bench):
    local = block("locals", "ids = toset([scripted_thing.seed.id])")
    refused = plan(
        bench, seed(), local, thing("keyed", "for_each = local.ids"), options=PlanOptions()
    )
    (error,) = refused.diagnostics
    assert error.summary == "Invalid for_each argument"
    for part in ("scripted_thing.seed.id", "-allow-deferral", "-target=scripted_thing.seed"):
        assert part in error.detail


def test_a_preview_shows_what_is_known(bench):
    first = plan(bench, seed(), thing("keyed", KEYED, 'value = "known"', "force = each.key"))
    (change,) = first.deferred[0].changes
    assert str(change.address) == "scripted_thing.keyed[*]"
    assert change.after.items["value"] == "known"
    assert not isinstance(change.after.items["force"], str)


def test_a_module_with_unknown_instances_is_previewed_once(bench):
    child = 'variable "v" {}\n' + thing("inner", "value = var.v") + 'output "o" { value = var.v }'
    call = block('module "m"', 'source = "./child"', KEYED, "v = each.key")
    output = 'output "all" { value = module.m }\n'
    first, _ = rounds(bench, seed(), call, output, child=child)
    assert previews(first) == {"module.m[*].inner": "create"}
    assert later(first)["module.m.inner"] == "instance_count_unknown"
    assert later(first)["output.all"] == "deferred_prereq"
    assert len(bench.state().outputs["all"].value.items) == 1


def test_a_data_source_is_not_read_before_its_round(bench):
    first = plan(
        bench, seed(), thing("keyed", KEYED), lookup("d", "depends_on = [scripted_thing.keyed]")
    )
    assert later(first)["data.d"] == "deferred_prereq"
    assert not bench.world.calls("read_data")


def test_an_unknown_provider_configuration_defers_its_objects_unrefreshed(bench):
    provider = block('provider "scripted"', 'alias = "in"', "label = scripted_thing.seed.id")
    inside = thing("inside", "provider = scripted.in")
    rounds(bench, seed(), provider, inside)
    first = plan(bench, seed(2, CREATES_FIRST), provider, inside)
    assert later(first)["inside"] == "provider_config_unknown"
    assert [call["name"] for call in bench.world.calls("refresh")] == ["seed"]


def test_a_provider_configuration_that_no_apply_settles_is_planned_at_once(bench):
    provider = block('provider "scripted"', "label = timestamp()")
    (only,) = rounds(bench, provider, thing("a"))
    assert actions(only) == {"a": "create"}


def test_the_keys_of_a_provider_can_wait_for_a_round(bench):
    keys = "toset([scripted_thing.seed.id])"
    provider = block(
        'provider "scripted"', 'alias = "each"', f"for_each = {keys}", "label = each.key"
    )
    user = thing("user", "provider = scripted.each[scripted_thing.seed.id]")
    refused = plan(bench, seed(), provider, user, options=PlanOptions())
    assert "-allow-deferral" in refused.diagnostics[0].detail
    first, second = rounds(bench)
    assert (later(first)["user"], actions(second)) == (
        "provider_config_unknown",
        {"user": "create"},
    )


@pytest.mark.parametrize("call", ["plan", "read_data", "refresh"])
def test_a_provider_that_answers_deferred_is_believed(bench, call):
    late = lookup("late") if call == "read_data" else thing("late")
    if call == "refresh":
        bench.apply(late)
    bench.world.on(call, name="late", defer=True)
    first = plan(bench, late, thing("definition"))
    assert bench.world.calls(call, "late")[0]["capabilities"]["deferral_allowed"]
    assert list(later(first).values()) == ["absent_prereq"]
    assert actions(first) == {"definition": "create"}
    bench.carry_out(first)
    assert errors(plan(bench, options=next_round(first))) == ["Provider deferred its work"]


def test_an_unknown_import_id_defers_the_import(bench):
    imported = block("import", "to = scripted_thing.copy", "id = scripted_thing.seed.id")
    first, second = rounds(bench, seed(), imported, thing("copy", 'force = "1"', label="seed"))
    assert later(first) == {"copy": "resource_config_unknown"}
    assert [short(c.address) for c in second.changes if c.importing] == ["copy"]


def test_keys_that_no_apply_reveals_are_an_error(bench):
    refused = plan(bench, thing("other"), thing("keyed", "for_each = toset([uuid()])"))
    assert "No apply can make it known" in refused.diagnostics[0].detail


def test_keys_that_change_with_every_apply_end_the_rounds(bench):
    first = plan(bench, thing("seed", "force = uuid()"), thing("keyed", KEYED))
    bench.carry_out(first)
    (error,) = plan(bench, options=next_round(first)).diagnostics
    assert "would never end" in error.detail


def test_the_stored_objects_of_a_deferred_block_are_not_touched(bench):
    rounds(bench, seed(1, CREATES_FIRST), thing("keyed", KEYED))
    before = {name: each for name, each in bench.stored().items() if name != "seed"}
    first = plan(bench, seed(2, CREATES_FIRST), thing("keyed", KEYED))
    assert {each.address: each.stored for each in first.deferred}["scripted_thing.keyed"] == 1
    bench.carry_out(first)
    assert before.items() <= bench.stored().items()


def test_an_old_object_that_creates_first_outlives_the_deferred_objects_that_use_it(bench):
    rounds(bench, seed(1, CREATES_FIRST), thing("keyed", KEYED))
    first = plan(bench, seed(2, CREATES_FIRST), thing("keyed", KEYED))
    bench.carry_out(first)
    assert "seed (deposed)" in bench.stored()
    bench.slow_down()
    bench.carry_out(plan(bench, options=next_round(first)))
    assert bench.ran_in_order("delete keyed", "delete seed")
    assert len(bench.world.objects()) == 2


def test_a_replacement_that_the_round_needs_goes_ahead_with_a_warning(bench):
    rounds(bench, seed(), thing("keyed", KEYED))
    first, _ = rounds(bench, seed(2), thing("keyed", KEYED))
    assert warnings(first) == ["Replacement comes before the deferred objects that use it"]


def test_what_a_deferred_object_uses_is_not_destroyed_before_it(bench):
    user = thing("user", "value = scripted_thing.old.id", "force = scripted_thing.base.id")
    bench.apply(thing("old"), thing("base", 'force = "1"'), user)
    moved_on = thing("user", KEYED, "force = scripted_thing.base.id")
    follower = thing("follower", "value = scripted_thing.base.id")
    first, second = rounds(bench, seed(), thing("base", 'force = "2"'), moved_on, follower)
    assert actions(first) == {"seed": "create"}
    assert (later(first)["old"], later(first)["base"]) == ("still_in_use", "still_in_use")
    assert actions(second)["old"] == "delete"


def test_an_instance_whose_destroy_is_deferred_stays_hidden_from_expressions(bench):
    user = "value = scripted_thing.pool[1].id"
    total = thing("total", "value = length(scripted_thing.pool)")
    bench.apply(thing("pool", "count = 2"), thing("user", user), total)
    first = plan(bench, seed(), thing("pool", "count = 1"), thing("user", KEYED), total)
    assert errors(bench.carry_out(first)) == []
    assert "pool[1]" in bench.stored()
    assert bench.attributes("total")["value"] == "1"


def test_an_orphan_in_a_deferred_module_waits(bench):
    fixed = block('module "m"', 'source = "./child"', 'for_each = toset(["a"])')
    rounds(bench, fixed, child=thing("gone"))
    unknown = block('module "m"', 'source = "./child"', KEYED)
    first = plan(bench, seed(), unknown, child=thing("new"))
    assert actions(first) == {"seed": "create"}
    assert previews(first)['module.m["a"].gone'] == "delete"


def test_outputs_and_checks_keep_their_stored_values_until_their_round(bench):
    output = 'output "n" { value = length(scripted_thing.keyed) }\n'
    condition = block(
        "assert", "condition = length(scripted_thing.keyed) == 1", 'error_message = "No."'
    )
    rest = thing("keyed", KEYED), output, block('check "one"', condition)
    rounds(bench, seed(), *rest)
    before = bench.state()
    first = plan(bench, seed(2), *rest)
    bench.carry_out(first)
    assert first.outputs == ()
    assert (bench.state().outputs, bench.state().checks) == (before.outputs, before.checks)


def test_a_move_of_a_deferred_block_is_made_in_the_first_round(bench):
    bench.apply(thing("old", label="kept"))
    moved = block("moved", "from = scripted_thing.old", "to = scripted_thing.new")
    kept = thing("new", "value = length(scripted_thing.keyed)", label="kept")
    first, second = rounds(bench, seed(), thing("keyed", KEYED), moved, kept)
    assert [short(c.moved_from) for c in first.changes if c.moved_from] == ["old"]
    assert actions(second)["new"] == "update"


def test_each_replacement_is_made_once_in_its_own_round(bench):
    def blocks(version):
        trigger = lifecycle("replace_triggered_by = [scripted_thing.seed]")
        waiting = "depends_on = [scripted_thing.keyed]"
        return (
            *(seed(version), thing("keyed", KEYED), thing("now"), thing("asked", waiting)),
            thing("triggered", waiting, trigger),
        )

    rounds(bench, *blocks(1))
    asked = tuple(parse_instance(f"scripted_thing.{name}") for name in ("now", "asked"))
    options = PlanOptions(allow_deferral=True, replace=asked)
    first, second = rounds(bench, *blocks(2), options=options)
    assert actions(first).keys() == {"seed", "now"}
    assert {name for name in actions(second) if "[" not in name} == {"asked", "triggered"}
    assert "Nothing to replace" not in warnings(first) + warnings(second)


def test_a_destroy_takes_one_round(bench):
    rounds(bench, seed(), thing("keyed", KEYED))
    options = PlanOptions(PlanMode.DESTROY, allow_deferral=True)
    rounds(bench, seed(2), thing("keyed", KEYED), options=options)
    assert not bench.world.objects()


def test_a_plan_with_deferrals_is_saved_as_version_2_and_is_incomplete_in_json(bench):
    first = plan(bench, seed(), thing("keyed", KEYED))
    data = encode_plan(first)
    assert data.startswith(b"iac-tui plan 2\n")
    (deferred,) = decode_plan(data, "saved").deferred
    assert deferred.changes[0].address.instance.key is UNKNOWN_KEY
    assert deferred == first.deferred[0]
    document = json.loads(bench.root.documents.plan_json(first).result())
    (entry,) = document["deferred_changes"]
    assert (document["complete"], entry["reason"]) == (False, "instance_count_unknown")
    assert entry["resource_change"]["address"] == "scripted_thing.keyed[*]"
    assert encode_plan(plan(bench, seed())).startswith(b"iac-tui plan 1\n")
