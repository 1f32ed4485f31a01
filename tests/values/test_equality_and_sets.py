import pytest

from iac_core.values.equality import equals
from iac_core.values.refinements import safe_prefix
from tests.fuzzers.expressions.answers import describe
from tests.support.expressions import value_of

UNKNOWN = "unknown(bool, not null)"


@pytest.mark.parametrize(
    ("a", "b", "answer"),
    [
        ("true", "1", "false"),
        ("[true]", "[1]", "false"),
        ('"1"', "1", "false"),
        ("null", "tostring(null)", "true"),
        ("[1]", "tolist([1])", "false"),
        ("pow(10, -1)", "0.1", "true"),
        ("[sensitive(1)]", "[1]", "sensitive(true)"),
        ("local.unknown", "null", UNKNOWN),
        ("upper(local.unknown)", "null", "false"),
        ('"a-${local.unknown}"', '"b"', "false"),
        ("[1, local.unknown]", '[2, "a"]', "false"),
        ("[1, local.unknown]", '[1, "a"]', UNKNOWN),
    ],
)
def test_equality_needs_one_type_and_answers_as_soon_as_it_can(a, b, answer):
    assert describe(equals(value_of(a), value_of(b))) == answer
    assert describe(equals(value_of(b), value_of(a))) == answer


@pytest.mark.parametrize(
    ("members", "order"),
    [
        ('["b", "é", "B", "b"]', '["B", "b", "é"]'),
        ("[10, null, 9.5, -1, 10]", "[-1, 9.5, 10, null(number)]"),
        ("[true, false]", "[false, true]"),
        ("[[9], [10], [9]]", "[[10], [9]]"),
        ('[local.unknown, "a", local.unknown]', '["a", unknown(string), unknown(string)]'),
    ],
)
def test_a_set_is_distinct_and_in_the_order_of_opentofu(members, order):
    assert describe(value_of(f"toset({members})")).endswith(f"){order}")


@pytest.mark.parametrize(
    ("text", "prefix"),
    [("", ""), ("id-", "id-"), ("cafe", "caf"), ("a🇫", "a"), ("a\nbc", "a\nb"), ("a\nb-", "a")],
)
def test_a_known_prefix_leaves_out_what_the_rest_could_change(text, prefix):
    assert safe_prefix(text) == prefix
