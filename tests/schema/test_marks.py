import pytest

from iac_core.schema.marks import misplaced_ephemerals, null_write_only, sensitive_paths
from iac_core.schema.model import Attribute, BlockSchema, Nesting
from iac_core.values.marks import mark, mark_paths, marked_paths
from iac_core.values.model import EPHEMERAL
from iac_core.values.paths import path_text
from iac_core.values.types import STRING
from tests.support.schemas import GIVEN, holder, make

LOGIN = BlockSchema(
    {
        "user": GIVEN,
        "token": Attribute(STRING, optional=True, sensitive=True),
        "password": Attribute(STRING, optional=True, write_only=True),
    }
)
ANN = make(LOGIN, user="ann", password="p")


@pytest.mark.parametrize("as_attribute", [False, True])
@pytest.mark.parametrize(
    ("nesting", "given", "expected"),
    [
        (Nesting.SINGLE, ANN, ["rule.token"]),
        (Nesting.SINGLE, None, []),
        (Nesting.LIST, [ANN], ["rule[0].token"]),
        (Nesting.MAP, {"k": ANN}, ['rule["k"].token']),
        (Nesting.SET, [ANN], ["rule"]),
        (Nesting.SET, [], []),
    ],
)
def test_sensitive_attributes_are_marked_even_when_null(nesting, given, expected, as_attribute):
    block = holder(nesting, LOGIN, as_attribute=as_attribute)
    value = make(block, rule=given)
    marked = mark_paths(value, sensitive_paths(block, value))
    assert list(map(path_text, marked_paths(marked))) == expected


def test_write_only_attributes_are_nulled_at_any_depth():
    block = holder(Nesting.LIST, LOGIN, as_attribute=True)
    expected = make(block, rule=[make(LOGIN, user="ann")])
    assert null_write_only(block, make(block, rule=[ANN])) == expected


def test_only_write_only_attributes_may_be_ephemeral():
    block = holder(Nesting.LIST, LOGIN)
    passing = mark("x", EPHEMERAL)
    value = make(block, rule=[make(LOGIN, user=passing, password=passing)])
    assert list(map(path_text, misplaced_ephemerals(block, value))) == ["rule[0].user"]
