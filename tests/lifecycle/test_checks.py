import pytest

from iac_core.lifecycle.compatibility import result_problems
from iac_core.lifecycle.legacy_sdk import normalise_legacy
from iac_core.lifecycle.plan_validity import plan_problems
from iac_core.schema.model import Attribute, BlockSchema, Nesting
from iac_core.values.model import Refinement, Unknown, null
from iac_core.values.paths import path_text
from iac_core.values.types import DYNAMIC, STRING, list_of, map_of, set_of
from tests.support.schemas import RULE, holder, make, rule

LATER = Unknown(STRING)
AN_ARN = Unknown(STRING, Refinement(not_null=True, prefix="arn:"))


def places(problems):
    return [path_text(path) for path, _ in problems]


@pytest.mark.parametrize(
    ("config", "planned", "wrong"),
    [
        (rule(name="new"), rule(name="new", id=LATER, zone="any"), []),
        (rule(name="new"), rule(name="old"), []),
        (rule(name=AN_ARN), rule(name=LATER), []),
        (rule(name="new"), rule(name="other"), ["name"]),
        (rule(name="new"), rule(), ["name"]),
        (rule(name="new"), rule(name=LATER), ["name"]),
        (rule(name=LATER), rule(name="guess"), ["name"]),
        (rule(), rule(name="old"), ["name"]),
        (rule(zone="x"), rule(zone="y"), ["zone"]),
        (rule(), null(RULE.type), [""]),
    ],
)
def test_a_plan_holds_configured_prior_or_computed_values(config, planned, wrong):
    assert places(plan_problems(RULE, rule(name="old"), config, planned)) == wrong


def test_a_write_only_attribute_is_planned_as_null():
    block = BlockSchema({"key": Attribute(STRING, optional=True, write_only=True)})
    assert plan_problems(block, null(block.type), make(block, key="k"), make(block)) == []


@pytest.mark.parametrize("as_attribute", [False, True])
@pytest.mark.parametrize(
    ("nesting", "config", "planned", "wrong"),
    [
        (Nesting.SINGLE, rule(name="a"), rule(name="b"), ["rule.name"]),
        (Nesting.SINGLE, None, rule(), ["rule"]),
        (Nesting.LIST, [rule(name="a")], [rule(name="b")], ["rule[0].name"]),
        (Nesting.LIST, [rule()], [rule(), rule()], ["rule"]),
        (Nesting.LIST, [], None, ["rule"]),
        (Nesting.LIST, [rule()], Unknown(DYNAMIC), ["rule"]),
        (Nesting.LIST, Unknown(DYNAMIC), [rule()], ["rule"]),
        (Nesting.MAP, {"a": rule()}, {"b": rule()}, ["rule"]),
        (Nesting.SET, [rule(name="a")], [rule(name="a", id=LATER)], []),
    ],
)
def test_a_plan_keeps_the_shape_of_nested_objects(nesting, config, planned, wrong, as_attribute):
    block = holder(nesting, as_attribute=as_attribute)
    found = plan_problems(block, make(block), make(block, rule=config), make(block, rule=planned))
    assert places(found) == wrong


@pytest.mark.parametrize(
    ("type", "planned", "actual", "wrong"),
    [
        (STRING, LATER, "a", []),
        (STRING, LATER, None, []),
        (STRING, AN_ARN, "arn:a", []),
        (STRING, AN_ARN, "a", ["v"]),
        (STRING, AN_ARN, None, ["v"]),
        (STRING, "a", "b", ["v"]),
        (STRING, "a", LATER, ["v"]),
        (STRING, None, "", ["v"]),
        (DYNAMIC, 1, True, ["v"]),
        (DYNAMIC, [Unknown(DYNAMIC), 1], [{"a": 1}, 1], []),
        (list_of(STRING), [LATER, "a"], ["b", "b"], ["v[1]"]),
        (list_of(STRING), [LATER], [], ["v"]),
        (set_of(STRING), [LATER, "a"], ["a"], []),
        (set_of(STRING), [LATER, "a"], ["a", "b"], []),
        (set_of(STRING), [LATER, "a"], ["b", "c"], ["v"]),
        (set_of(STRING), [LATER], ["a", "b"], ["v"]),
        (set_of(STRING), [AN_ARN, AN_ARN], ["arn:a", "b"], ["v"]),
    ],
)
def test_a_result_keeps_all_that_the_plan_knew(type, planned, actual, wrong):
    block = BlockSchema({"v": Attribute(type, optional=True)})
    assert places(result_problems(block, make(block, v=planned), make(block, v=actual))) == wrong


@pytest.mark.parametrize(
    ("nesting", "planned", "actual", "wrong"),
    [
        (Nesting.LIST, [], None, []),
        (Nesting.LIST, Unknown(DYNAMIC), [rule()], []),
        (Nesting.LIST, [rule()], [], ["rule"]),
        (Nesting.LIST, [rule(name="a")], [rule(name="b")], ["rule[0].name"]),
        (Nesting.SINGLE, Unknown(DYNAMIC), None, []),
        (Nesting.SINGLE, rule(), None, ["rule"]),
        (Nesting.SET, [rule(id=LATER), rule(id=LATER)], [rule(id="1")], []),
        (Nesting.SET, [rule(name="a", id=LATER)], [rule(name="b", id="1")], ["rule"]),
    ],
)
def test_a_result_keeps_the_planned_blocks(nesting, planned, actual, wrong):
    block = holder(nesting)
    found = result_problems(block, make(block, rule=planned), make(block, rule=actual))
    assert places(found) == wrong


@pytest.mark.parametrize("type", [map_of(STRING), DYNAMIC])
def test_a_problem_quotes_neither_a_value_nor_a_key(type):
    block = BlockSchema({"v": Attribute(type, optional=True)})
    one, other = make(block, v={"secret": "secret1"}), make(block, v={"secret": "secret2"})
    found = result_problems(block, one, other) + plan_problems(block, make(block), one, other)
    assert len(found) == 2
    assert "secret" not in repr(found)


@pytest.mark.parametrize("nesting", [Nesting.LIST, Nesting.SET])
def test_legacy_blocks_are_never_null_or_unknown(nesting):
    inner = holder(nesting)
    block = holder(Nesting.LIST, inner)
    given = make(block, rule=[{"rule": None}, {"rule": Unknown(DYNAMIC)}])
    stub = rule(name=LATER, id=LATER, zone=LATER)
    assert normalise_legacy(block, given) == make(block, rule=[{"rule": []}, {"rule": [stub]}])
