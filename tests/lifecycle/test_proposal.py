import random

import pytest

from iac_core.lifecycle.compatibility import result_problems
from iac_core.lifecycle.plan_validity import plan_problems
from iac_core.lifecycle.proposed_state import planned_read, proposed_new
from iac_core.schema.model import Attribute, BlockSchema, Nesting
from iac_core.values.model import Unknown, null
from iac_core.values.types import DYNAMIC, STRING
from tests.support.schemas import COMPUTED, RULE, holder, make, rule

LATER = Unknown(STRING)
BOTH_SYNTAXES = pytest.mark.parametrize("as_attribute", [False, True])


def test_only_computed_attributes_left_unset_keep_their_prior_values():
    prior = rule(name="a", id="1", zone="x")
    assert proposed_new(RULE, prior, rule()) == rule(id="1", zone="x")
    assert proposed_new(RULE, prior, rule(zone=LATER)) == rule(id="1", zone=LATER)


def test_a_new_object_is_its_configuration():
    assert proposed_new(RULE, null(RULE.type), rule(name="a")) == rule(name="a")


@BOTH_SYNTAXES
@pytest.mark.parametrize(
    ("nesting", "prior", "config", "proposed"),
    [
        (Nesting.SINGLE, rule(name="a", id="1"), rule(name="b"), rule(name="b", id="1")),
        (Nesting.SINGLE, rule(name="a", id="1"), None, None),
        (
            Nesting.LIST,
            [rule(name="a", id="1")],
            [rule(name="b"), rule(name="a")],
            [rule(name="b", id="1"), rule(name="a")],
        ),
        (
            Nesting.MAP,
            {"k": rule(id="1"), "gone": rule(id="2")},
            {"k": rule(), "new": rule()},
            {"k": rule(id="1"), "new": rule()},
        ),
        (
            Nesting.SET,
            [rule(name="a", id="1", zone="x"), rule(name="b", id="2", zone="x")],
            [rule(name="a"), rule(name="b", zone="y"), rule(name=LATER)],
            [rule(name="a", id="1", zone="x"), rule(name="b", zone="y"), rule(name=LATER)],
        ),
    ],
)
def test_nested_objects_are_paired_by_position_key_or_content(
    nesting, prior, config, proposed, as_attribute
):
    block = holder(nesting, as_attribute=as_attribute)
    result = proposed_new(block, make(block, rule=prior), make(block, rule=config))
    assert result == make(block, rule=proposed)


def test_a_prior_member_of_a_set_is_taken_once():
    block = holder(Nesting.SET)
    prior = make(block, rule=[rule(id="1", zone="x")])
    result = proposed_new(block, prior, make(block, rule=[rule(zone="x"), rule()]))
    assert result == make(block, rule=[rule(id="1", zone="x"), rule()])


def test_removing_a_nested_attribute_that_was_configured_is_an_edit():
    block = holder(Nesting.SINGLE, as_attribute=True, computed=True)
    configured, computed = make(block, rule=rule(name="a")), make(block, rule=rule(id="1"))
    assert proposed_new(block, configured, make(block)) == make(block)
    assert proposed_new(block, computed, make(block)) == computed


def test_blocks_with_dynamic_attributes_may_differ_in_type():
    block = holder(
        Nesting.LIST, BlockSchema({"v": Attribute(DYNAMIC, optional=True), "id": COMPUTED})
    )
    unset = null(STRING)
    prior = make(block, rule=[{"v": "a", "id": "1"}])
    config = make(block, rule=[{"v": 1, "id": unset}, {"v": True, "id": unset}])
    expected = make(block, rule=[{"v": 1, "id": "1"}, {"v": True, "id": unset}])
    assert proposed_new(block, prior, config) == expected


def test_a_deferred_read_leaves_what_it_computes_unknown():
    block = holder(Nesting.LIST)
    result = planned_read(block, make(block, rule=[rule(name="a", zone="x")]))
    assert result == make(block, rule=[rule(name="a", zone="x", id=LATER)])


@BOTH_SYNTAXES
@pytest.mark.parametrize("nesting", [Nesting.LIST, Nesting.SET, Nesting.MAP])
def test_an_applied_configuration_proposes_no_change(nesting, as_attribute):
    chance = random.Random(7)
    block = holder(nesting, as_attribute=as_attribute)

    def whole(rules):
        return make(
            block, rule={r.items["name"]: r for r in rules} if nesting is Nesting.MAP else rules
        )

    for size in (0, 1, 2, 5, 300):
        zones = {f"n{chance.random()}": chance.choice([None, "x", "y"]) for _ in range(size)}
        config = whole([rule(name=n, zone=z) for n, z in zones.items()])
        plan = whole([rule(name=n, zone=z or LATER, id=LATER) for n, z in zones.items()])
        state = whole(
            [rule(name=n, zone=z or "z", id=str(chance.random())) for n, z in zones.items()]
        )
        assert plan_problems(block, null(block.type), config, plan) == []
        assert result_problems(block, plan, state) == []
        assert proposed_new(block, state, config) == state
