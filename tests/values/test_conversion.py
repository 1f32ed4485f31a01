import pytest

from iac_core.hcl.eval.type_constraints import type_constraint
from iac_core.values.convert import convert
from iac_core.values.errors import ConversionError
from iac_core.values.unify import unify
from tests.fuzzers.expressions.answers import describe
from tests.support.expressions import value_of
from tests.support.hcl import expression


def type_named(text):
    return type_constraint(expression(text)).type


@pytest.mark.parametrize(
    ("value", "target", "result"),
    [
        ("1.50", "string", '"1.5"'),
        ('"1e3"', "number", "1000"),
        ('"0"', "bool", "false"),
        ("null", "list(string)", "null(list(string))"),
        ('[1, "a", true]', "list(any)", 'list(string)["1", "a", "true"]'),
        ("[2, 1, 2]", "set(string)", 'set(string)["1", "2"]'),
        ("{ a = 1, b = 2 }", "object({ a = string })", '{"a": "1"}'),
        ("{}", "object({ a = optional(bool) })", '{"a": null(bool)}'),
        (
            "{ a = [], b = [1] }",
            "map(any)",
            'map(list(number)){"a": list(number)[], "b": list(number)[1]}',
        ),
        ("[sensitive(1)]", "list(string)", 'list(string)[sensitive("1")]'),
        ("[sensitive(1)]", "set(number)", "sensitive(set(number)[1])"),
        ("[sensitive(null), 1]", "set(number)", "set(number)[1, null(number)]"),
        ('toset(["a", local.unknown])', "list(string)", "unknown(list(string))"),
        ("upper(local.unknown)", "number", "unknown(number, not null)"),
    ],
)
def test_a_value_takes_the_type_and_keeps_its_marks(value, target, result):
    assert describe(convert(value_of(value), type_named(target))) == result


@pytest.mark.parametrize(
    ("value", "target", "words"),
    [
        ("true", "number", "a number is required"),
        ('{ a = [1, "hunter2"] }', "object({ a = list(number) })", r"at a\[1\], a number"),
        ('"hunter2"', "bool", '"true" or "false"'),
        ("{}", "object({ a = bool, b = bool })", '"a" and "b" are required'),
        ("[1]", "tuple([number, number])", "length 2"),
        ("[1, []]", "list(any)", "one type"),
        ('sensitive({ hunter2 = "x" })', "map(number)", "in one of its parts"),
    ],
)
def test_a_failure_names_the_place_and_quotes_no_value(value, target, words):
    with pytest.raises(ConversionError, match=words) as caught:
        convert(value_of(value), type_named(target))
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("types", "common"),
    [
        (["number", "string", "bool"], "string"),
        (["number", "bool"], None),
        (["list(number)", "set(string)"], "list(number)"),
        (["tuple([number])", "tuple([string, string])"], "list(string)"),
        (["object({ a = number })", "object({ a = string })"], "object({ a = string })"),
        (["object({ a = number })", "object({ b = string })"], "map(string)"),
        (["object({})", "tuple([])"], None),
    ],
)
def test_types_unify_to_one_that_all_convert_to(types, common):
    assert unify(map(type_named, types)) is (common and type_named(common))
