import pytest

from iac_core.diagnostics import DiagnosticError
from iac_core.values.size import MAX_SIZE
from tests.support.hcl import refusal, value


def repeat(step, start, times):
    current = value(start)
    for _ in range(times):
        current = value(step, x=current)
    return current


@pytest.mark.parametrize(
    ("step", "start"),
    [
        ('"${x}${x}"', '"ab"'),
        ('"${x}${x}"', 'sensitive("ab")'),
        ('"%{for n in [1, 2]}${x}%{endfor}"', '"ab"'),
        ('join("", [x, x])', '"ab"'),
        ('format("%s%s", x, x)', '"ab"'),
        ("[x, x]", "1"),
        ("{ a = x, b = x }", "null"),
        ("[for n in [1, 2] : x]", "true"),
        ("{ for n in [1, 2] : n => x }", "[]"),
        ("concat(x, x)", '[format("%999s", "")]'),
        ("true ? null : [x, x]", "1"),
        ('try("${x}${x}", "")', '"ab"'),
        ('try(join("", [x, x]), "")', '"ab"'),
    ],
)
def test_a_value_that_keeps_doubling_is_refused_where_it_passes_the_limit(step, start):
    diagnostic = refusal(repeat, step, start, 28)
    assert (diagnostic.summary, str(diagnostic.range)) == ("Value is too large", "test.tf:1")


def test_doubling_inside_one_expression_is_refused_before_it_is_encoded():
    text = "[for x in [[x, x]] : " * 60 + "jsonencode(x)" + "]" * 60
    assert refusal(value, text, x=1).summary == "Value is too large"


@pytest.mark.parametrize(
    "text",
    [
        "[for a in r : [for b in r : [for c in r : r]]]",
        'formatlist("%999999s", r)',
        "setproduct(r, [r], r)",
    ],
)
def test_products_are_refused_while_they_are_made(text):
    assert refusal(value, text, r=value("range(1000)")).summary == "Value is too large"


def test_a_number_that_keeps_squaring_is_refused():
    with pytest.raises(DiagnosticError):
        repeat("x * x", "3", 20)


def test_text_of_exactly_the_limit_is_accepted():
    assert len(value('"${x}${x}"', x="a" * (MAX_SIZE // 2))) == MAX_SIZE
