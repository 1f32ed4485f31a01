"""An object is refreshed without waiting for what it depends on, and the plan is the same."""

import pytest

from tests.support.bench import actions, errors, lookup, thing, warnings

CHAIN = (thing("a"), thing("b", "value = scripted_thing.a.id"))
LEASE = 'ephemeral "scripted_lease" "tunnel" { name = "tunnel" }\n'


def calls(bench, *kinds):
    return [f"{c['call']} {c['name']}" for c in bench.world.calls() if c["call"] in kinds]


def planned_once_b_is_read(bench, gated_call, gated_name, **options):
    bench.world.on(gated_call, gated_name, gate="read")
    planning = bench.start_planning(**options)
    bench.world.wait_for("refresh", "b")
    bench.world.open_gate("read")
    return planning.result(60)


@pytest.mark.parametrize("mode", ["normal", "refresh-only", "destroy"])
def test_an_object_is_read_once_and_before_what_it_depends_on_has_answered(bench, mode):
    bench.apply(*CHAIN)
    bench.world.edit("b-1", value="edited")
    plan = planned_once_b_is_read(bench, "refresh", "a", mode=mode)
    assert sorted(calls(bench, "refresh")) == ["refresh a", "refresh b"]
    assert [str(change.address) for change in plan.drift] == ["scripted_thing.b"]


@pytest.mark.parametrize(
    ("opener", "call", "named"),
    [
        (lookup("tunnel"), "read_data", "data.scripted_thing.tunnel"),
        (LEASE, "open", "ephemeral.scripted_lease.tunnel"),
        ('module "m" { source = "./m" }\n', "read_data", "module.m"),
    ],
)
def test_all_that_depends_on_puts_after_a_read_waits_for_it(bench, opener, call, named):
    bench.write(opener, thing("a", f"depends_on = [{named}]"), CHAIN[1], m=lookup("tunnel"))
    bench.apply()
    bench.world.on(call, "tunnel", delay=0.1)
    bench.plan()
    assert calls(bench, call, "refresh") == [f"{call} tunnel", "refresh a", "refresh b"]


def test_an_early_read_that_fails_is_tried_again_in_its_turn(bench):
    bench.apply(*CHAIN)
    bench.world.on("refresh", "b", fail="too early", times=1)
    plan = planned_once_b_is_read(bench, "refresh", "a")
    assert errors(plan) == [] and calls(bench, "refresh").count("refresh b") == 2


def test_an_error_is_reported_once_and_only_if_the_objects_turn_comes(bench):
    bench.apply(*CHAIN)
    bench.world.on("refresh", "b", fail="b is broken")
    assert errors(bench.plan()) == ["b is broken"]
    bench.world.on("refresh", "a", fail="a is broken")
    assert errors(bench.plan()) == ["a is broken"]


def test_a_warning_from_an_early_read_is_kept(bench):
    bench.apply(*CHAIN)
    bench.world.on("refresh", "b", warn="old API")
    assert warnings(planned_once_b_is_read(bench, "refresh", "a")) == ["old API"]


def test_an_object_that_seems_gone_before_a_data_source_has_run_is_read_again(bench):
    bench.apply(lookup("a"), thing("b", "value = data.scripted_thing.a.name"))
    bench.world.on("refresh", "b", returns=None, times=1)
    assert actions(planned_once_b_is_read(bench, "read_data", "a")) == {}


def test_what_the_plan_leaves_out_is_not_read(bench):
    bench.apply(*CHAIN, thing("c", "count = 2", "value = scripted_thing.a.id"))
    bench.plan(targets=["c[0]"])
    assert sorted(calls(bench, "refresh")) == ["refresh a", "refresh c"]
    bench.plan(refresh=False)
    assert calls(bench, "refresh") == []
