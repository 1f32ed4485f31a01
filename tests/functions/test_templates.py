import pytest

from iac_core.diagnostics import DiagnosticError
from tests.support.expressions import value_of


def render(folder, template, variables="{}"):
    (folder / "t.tftpl").write_text(template)
    return value_of(f'templatefile("t.tftpl", {variables})', folder)


def test_a_template_may_call_itself(tmp_path):
    countdown = (
        '${n}%{ for m in range(min(n, 1)) } ${templatefile("t.tftpl", { n = n - 1 })}%{ endfor }'
    )
    assert render(tmp_path, countdown, "{ n = 60 }") == " ".join(map(str, range(60, -1, -1)))


def test_a_conditional_may_end_the_recursion(tmp_path):
    countdown = '${n}%{ if n > 0 }${templatefile("t.tftpl", { n = n - 1 })}%{ endif }'
    assert render(tmp_path, countdown, "{ n = 3 }") == "3210"


@pytest.mark.parametrize(
    "template",
    [
        '${templatefile("t.tftpl", {})}',
        '${core::templatefile("t.tftpl", {})}${templatefile("t.tftpl", {})}',
        '${try(templatefile("t.tftpl", {}), templatefile("t.tftpl", {}))}',
        '${templatestring(file("t.tftpl"), {})}',
    ],
)
def test_endless_recursion_is_refused_in_a_short_message(template, tmp_path):
    with pytest.raises(DiagnosticError, match="recursion") as caught:
        render(tmp_path, template)
    assert len(str(caught.value)) < 400
    assert render(tmp_path, "still fine") == "still fine"


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("a\n%{ if false }${nmae}%{ endif }", r't.tftpl:2.*Did you mean "name"'),
        ("a\nb\n${name + 1}", "t.tftpl:3"),
        ("${", "t.tftpl:1"),
    ],
)
def test_an_error_names_the_line_of_the_template(template, words, tmp_path):
    with pytest.raises(DiagnosticError, match=words):
        render(tmp_path, template, '{ name = "x" }')
