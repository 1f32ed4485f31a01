import pytest

from iac_core.config.inputs import Inputs, variable_files
from iac_core.config.variable_flag import VariableFlag
from iac_core.config.variable_values import final_value
from iac_core.diagnostics import DiagnosticError, Diagnostics
from iac_core.values.literal import literal_text
from iac_core.values.marks import mark
from iac_core.values.model import EPHEMERAL, NULL, SENSITIVE, Marked
from tests.support.configurations import block, load
from tests.support.folders import write


def var(text):
    return VariableFlag(False, text)


def var_file(name):
    return VariableFlag(True, name)


def declare(folder, *lines):
    return load(folder, block('variable "v"', *lines)).root.module.variables["v"]


def shown(failure):
    """All that a report of the failure could print."""
    return " ".join(
        f"{d.summary} {d.detail} {d.values} {d.range and d.range.source.line(d.range.line)}"
        for d in failure.value.diagnostics
    )


def test_each_source_beats_those_before_it(tmp_path):
    variable, environ = declare(tmp_path), {"TF_VAR_v": "environment"}

    def winner(*flags):
        return Inputs.collect(tmp_path, environ, flags).given(variable)

    write(tmp_path, {"named.tfvars": 'v = "named"'})
    assert winner() == "environment"
    for name in (
        "terraform.tfvars",
        "terraform.tfvars.json",
        "a.auto.tfvars.json",
        "b.auto.tfvars",
    ):
        text = f'{{"v": "{name}"}}' if name.endswith(".json") else f'v = "{name}"'
        write(tmp_path, {name: text})
        assert winner() == name
    assert winner(var("v=flag"), var_file("named.tfvars")) == "named"
    assert winner(var_file("named.tfvars"), var("v=flag")) == "flag"
    assert "named.tfvars" in variable_files(tmp_path)


@pytest.mark.parametrize(
    ("type", "expected"),
    [("", '"[1]"'), ("type = string", '"[1]"'), ("type = any", "[1]"), ("type = set(any)", "[1]")],
)
def test_text_is_an_expression_only_for_types_that_are_not_primitive(tmp_path, type, expected):
    assert literal_text(Inputs.typed({"v": "[1]"}).given(declare(tmp_path, type))) == expected


def test_a_file_with_no_telling_name_may_be_json(tmp_path):
    write(tmp_path, {"values": ' {"v": "${literal}"}'})
    given = Inputs.collect(tmp_path, {}, [var_file("values")]).given(declare(tmp_path))
    assert given == "${literal}"


def test_an_undeclared_name_fails_a_flag_warns_in_a_file_and_passes_in_the_environment(tmp_path):
    module = load(tmp_path, block('variable "region"')).root.module
    write(tmp_path, {"terraform.tfvars": 'token = "hunter2"'})
    inputs = Inputs.collect(tmp_path, {"TF_VAR_other": "1"}, [var("regoin=x")])
    inputs.check_declared(module, diagnostics := Diagnostics())
    in_file, in_flag = diagnostics
    assert (in_file.is_error, in_file.range) == (False, None)
    assert "terraform.tfvars:1" in in_file.detail
    assert in_flag.is_error
    assert 'Did you mean "region"?' in in_flag.detail
    assert [variable.name for variable in inputs.missing(module)] == ["region"]
    assert Inputs.typed({"region": ""}).over(inputs).missing(module) == []


def test_all_unreadable_flags_are_reported_without_their_values(tmp_path):
    write(tmp_path, {"bad.tfvars": 'password = "hunter2" +\n'})
    flags = [var("hunter2"), var("a =hunter2"), var_file("none.tfvars"), var_file("bad.tfvars")]
    with pytest.raises(DiagnosticError) as failure:
        Inputs.collect(tmp_path, {}, flags)
    assert len(failure.value.diagnostics) == 4
    assert 'password = "*******"' in shown(failure)
    assert "hunter2" not in shown(failure)


@pytest.mark.parametrize("value", ["[hunter2]", '{ hunter2 = "x" }', '"hunter2"'])
@pytest.mark.parametrize("in_file", [True, False])
def test_a_wrong_secret_is_not_shown(tmp_path, value, in_file):
    variable = declare(tmp_path, "type = map(number)", "sensitive = true")
    write(tmp_path, {"terraform.tfvars": f"v = {value}"})
    inputs = Inputs.collect(tmp_path, {}, [] if in_file else [var(f"v={value}")])
    with pytest.raises(DiagnosticError) as failure:
        final_value(variable, inputs.given(variable), inputs.range(variable))
    assert "var.v" in shown(failure)
    assert "hunter2" not in shown(failure)


@pytest.mark.parametrize(
    ("lines", "given", "expected"),
    [
        (["default = 1"], None, 1),
        (["default = 1"], NULL, NULL),
        (["default = 1", "nullable = false"], NULL, 1),
        (["type = number"], "2", 2),
        (["type = string"], mark(2, SENSITIVE), Marked("2", SENSITIVE)),
        (["sensitive = true", "ephemeral = true"], 2, Marked(2, SENSITIVE | EPHEMERAL)),
    ],
)
def test_the_final_value_is_defaulted_converted_and_marked(tmp_path, lines, given, expected):
    variable = declare(tmp_path, *lines)
    assert final_value(variable, given, variable.range) == expected


@pytest.mark.parametrize(
    ("line", "given", "summary"),
    [
        ("", None, "No value for required variable"),
        ("nullable = false", NULL, "Required variable not set"),
        ("type = bool", "yes", "Invalid value for input variable"),
        ("", mark(1, EPHEMERAL), "Variable does not take ephemeral values"),
    ],
)
def test_a_value_that_does_not_suit_is_refused(tmp_path, line, given, summary):
    variable = declare(tmp_path, line)
    with pytest.raises(DiagnosticError, match=summary):
        final_value(variable, given, variable.range)


@pytest.mark.parametrize("padding", ["=", "==", "=\r"])
def test_a_pasted_token_is_not_shown_as_a_name(tmp_path, padding):
    write(tmp_path, {"terraform.tfvars": f"a=1\nhunter2{padding}\n"})
    with pytest.raises(DiagnosticError) as failure:
        Inputs.collect(tmp_path, {}, [])
    assert "*******=" in shown(failure) and "hunter2" not in shown(failure)
