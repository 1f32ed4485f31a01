import pytest

from iac_core.diagnostics import DiagnosticError
from iac_core.hcl.eval.evaluate import constant
from iac_core.values.model import (
    NULL,
    SENSITIVE,
    UNKNOWN,
    Marked,
    Refinement,
    TupleValue,
    Unknown,
    same,
)
from iac_core.values.refinements import not_null
from iac_core.values.types import BOOL, NUMBER, STRING, list_of
from tests.support.hcl import expression, refusal, value

NAMES = {
    "none": NULL,
    "later": UNKNOWN,
    "flag": Unknown(BOOL),
    "text": Unknown(STRING),
    "names": Unknown(list_of(STRING)),
}


@pytest.mark.parametrize(
    ("text", "equivalent"),
    [
        # A side that settles the answer excuses the other, but keeps its marks.
        ("false && none.a", "false"),
        ("none.a || true", "true"),
        ("flag && false", "false"),
        ("true && null", "false"),
        ("false && sensitive(true)", "sensitive(false)"),
        # An untaken branch gives its type and its marks, even if it fails.
        ('true ? 1 : "a${none.a}"', '"1"'),
        ("true ? [1] : [none.a, 2]", "tolist([1])"),
        ("true ? 1 : upper(none.a)", "1"),
        ("true ? null : 1", "tonumber(null)"),
        ('true ? "a" : sensitive("b")', 'sensitive("a")'),
        ("true ? 1 : sensitive(0) / 0", "1"),
        # What is true of both branches is known.
        ("flag ? 1 : 1", "1"),
        ("(flag ? 1 : 2) < 3", "true"),
        ("(flag ? 1 : 2) >= 3", "false"),
        ('"id-${text}" == "other"', "false"),
        ("later + 1 == null", "false"),
        ("[for k, v in { b = 1, a = 2 } : k]", '["a", "b"]'),
        ('[for k, v in toset(["b", "a"]) : k]', '["a", "b"]'),
        ("{ for v in [1, 2, 3] : v % 2 => v... }", "{ 0 = [2], 1 = [1, 3] }"),
        ("[for v in [1] : [[for v in [2] : v], v]]", "[[[2], 1]]"),
        ("[for v in sensitive([1]) : v]", "sensitive([1])"),
        ("[for v in [1] : v if sensitive(false)]", "sensitive([])"),
        ('{ (sensitive("a")) = 1 }', "sensitive({ a = 1 })"),
        ("toset([{ a = 1 }])[*].a", "tolist([1])"),
        ("none[*]", "[]"),
        ("{ a = 1 }[*].a", "[1]"),
        ("[1][sensitive(0)]", "sensitive(1)"),
        ('[7]["0"]', "7"),
        ("max(sensitive([1, 2])...)", "sensitive(2)"),
        ("try(none.a, nothing(), 3)", "3"),
        ("[can(none.a), can(1)]", "[false, true]"),
    ],
)
def test_known_results(text, equivalent):
    assert same(value(text, **NAMES), value(equivalent))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("flag && none.a", not_null(BOOL)),
        ("flag ? none.a : 1", UNKNOWN),
        ("flag ? 1 : 3", Unknown(NUMBER, Refinement(True, lower=(1, True), upper=(3, True)))),
        ('"id-${text}"', Unknown(STRING, Refinement(True, prefix="id-"))),
        ('"%{ for n in names }a%{ endfor }"', not_null(STRING)),
        ("[for v in [1] : v if flag]", UNKNOWN),
        ("[for v in [1] : text]", TupleValue([Unknown(STRING)])),
        ("{ (text) = 1 }", UNKNOWN),
        ("names[9]", Unknown(STRING)),
        ("names[*]", not_null(list_of(STRING))),
        ("text[*]", UNKNOWN),
        ("sensitive(later).a", Marked(UNKNOWN, SENSITIVE)),
        ("try([text], 1)", UNKNOWN),
        ("can([text])", Unknown(BOOL)),
    ],
)
def test_unknown_results(text, expected):
    assert same(value(text, **NAMES), expected)


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("true && none.a", ".a", "is null"),
        ("false && 1", "1", "a bool is required"),
        ("false || null", "null", "not null"),
        ("1 + true", "true", "a number is required"),
        ("0 / 0", "0 / 0", "no result"),
        (
            "true ? { a = 1 } : { a = [] }",
            "{ a = 1 } : { a = [] }",
            ".a in the true result is a number",
        ),
        ("{ name = 1 }.nmae", ".nmae", 'Did you mean "name"'),
        ("[{ id = 1 }].id", ".id", "[*].id"),
        ("[1, 2][1 + 1]", "[1 + 1]", "from 0 to 1"),
        ("toset([1])[0]", "[0]", "tolist()"),
        ("{ text.a = 1 }", "text.a", "parentheses"),
        ('{ for v in [1, 2, 3] : "k" => v }', '"k"', "write ... after"),
        ("[for v in [] : v if 1]", "1", "a bool is required"),
        ("[for v in none : v]", "none", "not null"),
        ('"a${[]}"', "[]", "a string is required"),
        ("upper([])", "[]", "upper() failed"),
        ("max(1 ...)", "1", "can be expanded"),
        ("try(none.a, [][0])", "try(none.a, [][0])", "it is empty"),
    ],
)
def test_a_mistake_is_reported_once_at_its_place(text, place, words):
    diagnostic = refusal(value, text, **NAMES)
    assert diagnostic.range.text == place
    assert words in diagnostic.detail


def test_separate_mistakes_are_reported_together():
    with pytest.raises(DiagnosticError) as caught:
        value("[none.a, -true]", **NAMES)
    assert [d.range.text for d in caught.value.diagnostics] == [".a", "true"]


def test_a_mistake_shows_the_values_involved():
    site = value("{ ports = [80] }")
    diagnostic = refusal(value, "[for i in [0, 4, 5] : site.ports[i]]", site=site)
    assert diagnostic.values == (
        ("the key in the loop on line 1", "1"),
        ("site.ports", "a tuple with 1 element"),
        ("i", "4"),
    )


@pytest.mark.parametrize(
    "text",
    [
        "{}[word]",
        "table.hunter",
        'table["hunter"]',
        "[table][*].hunter",
        "word + 1",
        "{ for v in [1, 2] : word => v }",
        "{ for v in words : v => 1 }",
        "[for v in words : {}[v]]",
        "[for v in words : [for w in [v] : -w]]",
        "[for v in words : tonumber(v)]",
        "[for v in words : cidrhost(v, 1)]",
        "[for v in words : try({}[v], regex(v, 1))]",
        "[for k, v in table : {}[k]]",
        "rows[*].hunter",
        "true ? table : { other = [] }",
    ],
)
def test_no_message_holds_a_secret(text):
    secrets = {
        "word": '"hunter2"',
        "words": '["hunter2", "hunter2"]',
        "table": "{ hunter2 = 1 }",
        "rows": "[{ hunter2 = 1 }]",
    }
    names = {name: value(f"sensitive({literal})") for name, literal in secrets.items()}
    diagnostic = refusal(value, text, **names)
    assert "hunter2" not in f"{diagnostic.summary} {diagnostic.detail} {diagnostic.values}"


@pytest.mark.parametrize("text", ["a", 'upper("a")', "try(1)"])
def test_a_constant_uses_no_names_or_functions(text):
    assert refusal(constant, expression(text)).summary.endswith("not allowed")
