"""Where OpenTofu passes something over in silence, the plan is the same and a warning says so."""

import pytest

from tests.support.bench import actions, errors, lifecycle, thing, warnings
from tests.support.configurations import block

SKIPPED = "Destroy provisioner is skipped"
LOST = "Triggered replacement will not be planned again"
DRAIN = block('provisioner "local-exec"', "when = destroy", 'command = "true"')
FIRST = lifecycle("create_before_destroy = true")
FOLLOWS = lifecycle("replace_triggered_by = [scripted_thing.a]")


def said(outcome, summary):
    return " ".join(d.detail for d in outcome.diagnostics if d.summary == summary)


def test_a_destroy_provisioner_that_runs_is_not_warned_of(bench):
    assert warnings(bench.plan(thing("a", DRAIN))) == []
    bench.apply()
    assert warnings(bench.plan(replace=["a"])) == warnings(bench.plan(mode="destroy")) == []


def test_a_provisioner_that_inherited_create_before_destroy_skips_is_warned_of(bench):
    bench.apply(thing("a", DRAIN), thing("b", "value = scripted_thing.a.name", FIRST))
    assert warnings(bench.plan()) == []
    plan = bench.plan(replace=["a"])
    assert "created first" in said(plan, SKIPPED)
    bench.world.on("apply", "a", action="delete", fail="Busy")
    bench.carry_out(plan)
    assert "it is deposed" in said(bench.plan(), SKIPPED)


@pytest.mark.parametrize("mode", ["normal", "destroy"])
def test_the_skipped_provisioner_of_a_tainted_object_is_warned_of(bench, mode):
    bench.world.on("apply", "a", action="create", fail="Half made", partial=True)
    bench.attempt(thing("a", DRAIN))
    assert "untaint" in said(bench.plan(mode=mode), SKIPPED)


def test_the_skipped_provisioner_of_an_object_deleted_elsewhere_is_warned_of(bench):
    bench.apply(thing("a", DRAIN))
    bench.world.remove("a-1")
    assert "deleted outside" in said(bench.plan(), SKIPPED)


@pytest.mark.parametrize(("failing", "is_lost"), [("a", False), ("b", True)])
def test_a_failed_apply_names_the_replacements_whose_triggers_are_spent(bench, failing, is_lost):
    follower = thing(
        "b", lifecycle("replace_triggered_by = [scripted_thing.a]", "create_before_destroy = true")
    )
    bench.apply(thing("a"), follower)
    plan = bench.plan(thing("a", 'value = "new"'), follower)
    bench.world.on("apply", failing, fail="Refused")
    result = bench.carry_out(plan)
    assert ("-replace=scripted_thing.b" in said(result, LOST)) == is_lost
    assert ("b" not in actions(bench.plan())) == is_lost


@pytest.mark.parametrize("options", [{"targets": ["a"]}, {"excludes": ["b"]}])
def test_a_partial_plan_names_the_replacements_that_it_loses(bench, options):
    follower = thing(
        "b", "count = 2", lifecycle("replace_triggered_by = [scripted_thing.a[count.index]]")
    )
    bench.apply(thing("a", "count = 2", 'value = "0"'), follower)
    plan = bench.plan(thing("a", "count = 2", "value = count.index"), follower, **options)
    assert said(plan, LOST).endswith("plan with -replace='scripted_thing.b[1]'")
    assert warnings(bench.plan()) == []


def test_a_trigger_that_is_created_again_is_warned_of(bench):
    bench.apply(thing("a"), thing("b", FOLLOWS))
    bench.world.remove("a-1")
    plan = bench.plan()
    assert actions(plan) == {"a": "create"}
    assert "-replace=scripted_thing.b" in said(plan, LOST)
    assert warnings(bench.plan(replace=["b"])) == []


def test_a_trigger_that_is_new_or_grows_is_not_warned_of(bench):
    assert warnings(bench.plan(thing("a"), thing("b", FOLLOWS))) == []
    bench.apply(thing("b"))
    assert warnings(bench.plan(thing("a", "count = 1"), thing("b", FOLLOWS))) == []
    bench.apply()
    assert warnings(bench.plan(thing("a", "count = 2"), thing("b", FOLLOWS))) == []


def test_a_misspelt_attribute_of_a_trigger_is_warned_of(bench):
    follower = thing("b", lifecycle("replace_triggered_by = [scripted_thing.a.valeu]"))
    plan = bench.plan(thing("a"), follower)
    assert errors(plan) == []
    assert '"valeu"' in said(plan, "Trigger can never fire")
    assert [d.summary for d in bench.run(bench.root.validate())] == ["Trigger can never fire"]


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("wbe", 'Did you mean "scripted_thing.web"?'),
        ("web", "as in scripted_thing.web[0]"),
        ("web[7]", "as in scripted_thing.web[0]"),
        ("inner", 'Did you mean "module.m.scripted_thing.inner"?'),
    ],
)
def test_a_replace_that_matches_nothing_is_warned_of(bench, name, advice):
    call = block('module "m"', 'source = "./m"')
    bench.write(thing("web", "count = 1"), call, m=thing("inner"))
    bench.apply()
    assert advice in said(bench.plan(replace=[name]), "Nothing to replace")


def test_a_partial_plan_warns_of_destroying_what_it_leaves_in_use(bench):
    bench.apply(thing("a"), thing("b", "value = scripted_thing.a.id"), thing("c"))
    plan = bench.plan(thing("b"), excludes=["b"])
    assert actions(plan) == {"a": "delete", "c": "delete"}
    assert "depend on scripted_thing.a, which" in said(
        plan, "Destroying an object that may be in use"
    )
