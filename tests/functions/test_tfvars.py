import pytest

from iac_core.functions.tfvars import decode_tfvars, encode_expr, encode_tfvars
from iac_core.hcl.eval.context import FunctionError
from iac_core.hcl.write.values import value_text
from tests.support.expressions import value_of


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ('[1.5, "a\\n$${b}", null, {}, [], true]', '[1.5, "a\\n$${b}", null, {}, [], true]'),
        ('{ a = 1, "b c" = 2 }', '{\n  a     = 1\n  "b c" = 2\n}'),
        (
            "{ a = 1, bbb = { c = 2 }, dd = 3 }",
            "{\n  a = 1\n  bbb = {\n    c = 2\n  }\n  dd = 3\n}",
        ),
        ("[{ a = 1 }, { a = 2 }]", "[{\n  a = 1\n  }, {\n  a = 2\n}]"),
        ('{ "for" = 1 }', '{\n  "for" = 1\n}'),
    ],
)
def test_a_value_is_written_as_tofu_fmt_leaves_it_and_reads_back(expression, text):
    value = value_of(expression)
    assert encode_expr([value]) == text
    assert value_of(text) == value


def test_later_lines_take_the_indentation_of_their_place():
    assert value_text(value_of("{ a = 1 }"), 4) == "{\n      a = 1\n    }"


def test_variables_survive_a_round_trip():
    value = value_of('{ name = "é", on = [true] }')
    assert encode_tfvars([value]) == 'name = "é"\non   = [true]\n'
    assert decode_tfvars([encode_tfvars([value])]) == value


@pytest.mark.parametrize(
    ("function", "argument"),
    [
        (encode_tfvars, "[1]"),
        (encode_tfvars, '{ "a b" = 1 }'),
        (decode_tfvars, '"a = var.b"'),
        (decode_tfvars, '"a {}"'),
        (decode_tfvars, '"a ="'),
    ],
)
def test_what_is_not_a_set_of_variables_is_refused(function, argument):
    with pytest.raises(FunctionError):
        function([value_of(argument)])
