import base64
import gzip

import pytest

from iac_core.diagnostics import DiagnosticError
from tests.support.expressions import value_of


def message(expression, folder):
    with pytest.raises(DiagnosticError) as caught:
        value_of(expression, folder)
    return " ".join(f"{each.detail} {each.values}" for each in caught.value.diagnostics)


@pytest.mark.parametrize(
    "form",
    [
        "file(@)",
        "filesha1(@)",
        "lookup({}, @)",
        "cidrhost(@, 1)",
        "parseint(@, 2)",
        'uuidv5(@, "a")',
        'timeadd(@, "1h")',
        'timeadd("2030-01-01T00:00:00Z", @)',
        'textencodebase64("a", @)',
        'regex("(${@}", "")',
        'replace("", "/(${@}/", "")',
        'yamldecode("*${@}")',
        'yamldecode("!!int ${@}")',
        'csvdecode("${@},${@}")',
        "transpose({ (@) = null })",
        "transpose({ (@) = [[]] })",
        'templatestring("$${${@}}", {})',
        'templatestring("$${file(a)}", { a = @ })',
        "templatefile(@, {})",
    ],
)
def test_a_message_quotes_an_argument_unless_it_is_secret(form, tmp_path):
    assert "hunter2" in message(form.replace("@", '"hunter2"'), tmp_path)
    assert "hunter2" not in message(form.replace("@", 'sensitive("hunter2")'), tmp_path)
    assert "fleeting" not in message(form.replace("@", "var.ephemeral"), tmp_path)


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("range(1025)", "at most 1024"),
        ("range(0, 1e300)", "at most 1024"),
        ("range(0, 1, 0)", "at most 1024"),
        ("setproduct(range(1000), range(1000), range(1000))", "limit of 1,000,000"),
        ('format("%9999999999999999999999s", "a")', "limit of 1,000,000"),
        ('format("%.99999999f", 1)', "limit of 1,000,000"),
        ('format(replace(format("%999s", ""), " ", "%999999[1]s"), "")', "limit of 134,217,728"),
        (
            'timeadd("2030-01-01T00:00:00Z", "${replace(format("%99s", ""), " ", "000s")}x")',
            "duration",
        ),
        ('indent(1e15, "a\\nb")', "limit of 134,217,728"),
        ('replace(format("%999999s", ""), " ", format("%999999s", ""))', "limit of 134,217,728"),
        ('join(format("%999999s", ""), range(1000))', "limit of 134,217,728"),
        ('parseint(format("%09999d", 1), 10)', "limit of 2,000"),
        ('yamldecode(replace(format("%150s", ""), " ", "["))', "limit of 100 levels"),
        ('jsondecode(replace(format("%999999s", ""), " ", "["))', "limit of 1,000 levels"),
        ('fileset(".", replace(format("%40s", ""), " ", "{a,b}"))', "limit of 10,000"),
    ],
)
def test_what_would_explode_is_refused_with_its_limit(expression, words, tmp_path):
    assert words in message(expression, tmp_path)


def test_yaml_aliases_cannot_multiply_without_limit(tmp_path):
    lines = ["a0: &a0 [1]", *(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]" for n in range(60))]
    (tmp_path / "laughs.yaml").write_text("\n".join(lines))
    assert "limit of 1,000,000" in message('yamldecode(file("laughs.yaml"))', tmp_path)


def test_a_cut_off_gzip_stream_is_refused(tmp_path):
    cut = base64.b64encode(gzip.compress(b"hello")[:-3]).decode()
    assert "gzip" in message(f'base64gunzip("{cut}")', tmp_path)


@pytest.mark.parametrize(
    "form", ["@", "sensitive([@])", "{ (@) = 1 }", "jsonencode(@)", 'try(regex(".", @), 0)']
)
def test_bytes_that_are_not_text_do_not_leave_their_expression(form, tmp_path):
    assert "not UTF-8" in message(form.replace("@", 'urldecode("%ff")'), tmp_path)


def test_a_message_about_such_bytes_can_be_printed(tmp_path):
    assert message('file(urldecode("%ff"))', tmp_path).encode()
