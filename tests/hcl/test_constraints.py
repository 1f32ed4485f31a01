import pytest

from iac_core.hcl.eval.type_constraints import type_constraint
from iac_core.values.model import Unknown, same
from iac_core.values.types import NUMBER
from tests.support.hcl import expression, refusal, value


def constraint(text):
    return type_constraint(expression(text))


@pytest.mark.parametrize(
    ("type", "given", "expected"),
    [
        ("list", '[1, "a"]', 'tolist(["1", "a"])'),
        ("tuple([string, any])", "[1, 2]", '["1", 2]'),
        ("object({ a = optional(number) })", "{ b = 1 }", "{ a = tonumber(null) }"),
        ('object({ a = optional(number, "1") })', "{ a = null }", "{ a = 1 }"),
        ("object({ a = optional(number, 1) })", "sensitive({})", "sensitive({ a = 1 })"),
        (
            "object({ a = optional(object({ b = optional(number, 1) }), {}) })",
            "{}",
            "{a = {b = 1}}",
        ),
        ("set(object({ a = optional(number, 1) }))", "[{}, { a = 1 }]", "toset([{ a = 1 }])"),
        ("map(object({ a = optional(any, 1) }))", "tomap({ k = {} })", "tomap({ k = { a = 1 } })"),
        ("tuple([any, object({ a = optional(bool, true) })])", "[{}, {}]", "[{}, { a = true }]"),
    ],
)
def test_defaults_are_filled_in_before_conversion(type, given, expected):
    assert same(constraint(type).apply(value(given)), value(expected))


def test_an_unknown_attribute_with_a_default_will_not_be_null():
    given = value("{ a = n }", n=Unknown(NUMBER))
    filled = constraint("object({ a = optional(number, 1) })").apply(given)
    assert value("v.a == null", v=filled) is False


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("strng", 'Did you mean "string"'),
        ('"string"', "without quotes"),
        ("set", "set(string)"),
        ("list(list)", "list(string)"),
        ("string()", "no parentheses"),
        ("optional(string)", "an attribute's type"),
        ('object({ "a" = string })', "without quotes"),
        ("object({ a = string, a = bool })", "twice"),
        ('object({ a = optional(number, "x") })', "does not fit"),
        ("object({ a = optional(number, var.x) })", "constant"),
    ],
)
def test_a_wrong_type_is_explained(text, words):
    assert words in refusal(constraint, text).detail
