from msgspec.structs import replace

from iac_core.addresses.parsing import parse_target
from iac_core.api import PlanRequest
from iac_core.plans.model import PlanOptions
from tests.support.bench import actions, errors, short, thing, warnings
from tests.support.configurations import block


def moved(old, new):
    return block("moved", f"from = scripted_thing.{old}", f"to = scripted_thing.{new}")


def moves(plan):
    return {short(c.moved_from): short(c.address) for c in plan.changes if c.moved_from}


def test_moves_rewrite_the_state_in_chain_and_nesting_order(bench):
    bench.write(block('module "old"', 'source = "./m"'), m=thing("a"))
    bench.apply()
    bench.write(
        block('module "new"', 'source = "./m"'),
        block("moved", "from = module.old", "to = module.new"),
        m=thing("c", label="a") + moved("b", "c") + moved("a", "b"),
    )
    plan = bench.plan()
    assert (moves(plan), actions(plan)) == ({"module.old.a": "module.new.c"}, {})


def test_an_occupied_destination_blocks_a_move(bench):
    bench.apply(thing("a"), thing("b"))
    plan = bench.plan(thing("b"), moved("a", "b"))
    assert (moves(plan), actions(plan), len(warnings(plan))) == ({}, {"a": "delete"}, 1)


def test_adding_or_removing_count_implies_a_move(bench):
    bench.apply(thing("a"), thing("b", "count = 1"))
    plan = bench.plan(thing("a", "count = 1"), thing("b"))
    assert (moves(plan), actions(plan)) == ({"a": "a[0]", "b[0]": "b"}, {})


def test_a_move_across_types_asks_the_provider(either):
    either.apply(block('resource "scripted_other" "a"', 'name = "a"'))
    across = block("moved", "from = scripted_other.a", "to = scripted_thing.a")
    plan = either.plan(thing("a"), across)
    assert [call["source_type"] for call in either.world.calls("move")] == ["scripted_other"]
    either.carry_out(plan)
    assert either.attributes("a")["id"] == "a-1"


def test_excluding_both_ends_holds_a_move_back(bench):
    bench.apply(thing("a"))
    bench.apply(thing("b", label="a"), moved("a", "b"), thing("c"), excludes=["a", "b"])
    assert set(bench.stored()) == {"a", "c"}
    assert moves(bench.plan()) == {"a": "b"}


def test_a_move_cannot_be_half_left_out(bench):
    bench.apply(thing("a"))
    bench.write(thing("b", label="a"), moved("a", "b"))
    both = PlanOptions(excludes=tuple(parse_target(f"scripted_thing.{name}") for name in "ab"))
    strict = bench.run(bench.root.plan(PlanRequest(replace(both, strict_moves=True))))
    for plan in (bench.plan(excludes=["b"]), bench.plan(targets=["b"]), strict):
        assert errors(plan) == ["Moved instances are left out"]


def test_a_removed_block_forgets_without_deleting(bench):
    bench.apply(thing("a"))
    bench.apply(block("removed", "from = scripted_thing.a", block("lifecycle", "destroy = false")))
    assert (bench.stored(), list(bench.world.objects())) == ({}, ["a-1"])


def test_a_refresh_only_plan_lists_the_move_of_an_object_that_it_skips(bench):
    uses = "value = scripted_thing.base.id"
    bench.apply(thing("base"), thing("a", uses))
    blocks = thing("base"), thing("b", uses, label="a"), moved("a", "b")
    plan = bench.plan(*blocks, mode="refresh-only", excludes=["base"])
    assert [(short(c.moved_from), short(c.address)) for c in plan.drift] == [("a", "b")]
    assert bench.world.calls("refresh") == []
