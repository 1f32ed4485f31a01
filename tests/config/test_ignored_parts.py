import os

import pytest

from tests.support.command import iac_tui
from tests.support.configurations import attempt, block
from tests.support.folders import write
from tests.support.hcl import value

TYPE = "type = map(list(object({ size = optional(number, 1), key = optional(string) })))"


def plan(folder, files, *words, declared="", **variables):
    write(folder, {"main.tf": block('variable "v"', TYPE, declared), **files})
    finished = iac_tui(folder, "plan", "-no-color", *words, environ={**os.environ, **variables})
    assert finished.code == 0
    return " ".join(finished.text.split())


@pytest.mark.parametrize(
    ("written", "count"),
    [
        ('{ a = 1, "a" = 2 }', 1),
        ('{ 1 = 1, "1" = 2, ("1") = 3 }', 2),
        ("[for n in [1] : merge({ b = { a = 1, a = n } })]", 1),
        ("{ (path.root) = 1, (path.root) = 2 }", 1),
        ("{ (uuid()) = 1, (uuid()) = 2 }", 0),
        ("{ a = { a = 1 }, b = { a = 1 } }", 0),
    ],
)
def test_a_key_written_twice_in_one_object_is_warned_of(tmp_path, written, count):
    _, diagnostics = attempt(tmp_path, block("locals", f"x = {written}"))
    assert [d.summary for d in diagnostics] == ["Duplicate object key"] * count
    assert all(d.detail.startswith("main.tf:2 ") and not d.is_error for d in diagnostics)


def test_a_key_repeated_in_a_variable_file_is_warned_of(tmp_path):
    text = plan(tmp_path, {"terraform.tfvars": "v = {\n  a = []\n  a = []\n}"})
    assert "terraform.tfvars:3 sets the key a, which the same object already sets on line 2" in text


@pytest.mark.parametrize(
    ("files", "words", "variables"),
    [
        ({"a.auto.tfvars": "v = { a = [{ siz = 2 }] }"}, [], {}),
        ({"terraform.tfvars.json": '{"v": {"a": [{"siz": 2}]}}'}, [], {}),
        ({}, ["-var", "v={ a = [{ siz = 2 }] }"], {}),
        ({}, [], {"TF_VAR_v": '{"a": [{"siz": 2}]}'}),
    ],
)
def test_an_attribute_that_a_root_variable_drops_is_warned_of(tmp_path, files, words, variables):
    text = plan(tmp_path, files, *words, **variables)
    assert 'sets the attribute "siz", which the type of var.v does not have' in text
    assert 'Did you mean "size"?' in text


def test_the_warnings_show_nothing_of_a_secret(tmp_path):
    files = {"terraform.tfvars": 'v = { tulip = [], tulip = [{ key = "rose", daisy = "iris" }] }'}
    text = plan(tmp_path, files, declared="sensitive = true")
    assert "Duplicate object key" in text
    assert "Object attribute is ignored" in text
    assert [word for word in ("tulip", "rose", "daisy", "iris") if word in text] == []


def test_an_override_changes_a_type_but_keeps_the_original_optional_defaults(tmp_path):
    def typed(word, *lines):
        attributes = f'a = optional(string, "{word}"), {word} = optional(number, 1)'
        return block('variable "v"', f"type = object({{ {attributes} }})", *lines)

    files = {"main.tf": typed("old"), "override.tf": typed("new", "default = {}")}
    configuration, diagnostics = attempt(tmp_path, files)
    variable = configuration.root.module.variables["v"]
    assert variable.constraint.apply(value("{}")) == value('{ a = "old", new = tonumber(null) }')
    assert variable.default == value('{ a = "new", new = 1 }')
    assert [d.summary for d in diagnostics] == ["Override has no effect"]


def test_a_count_of_negative_zero_makes_no_instances(tmp_path):
    main = block('resource "terraform_data" "a"', "count = 0 * -1")
    assert "No changes" in plan(tmp_path, {"main.tf": main})


@pytest.mark.parametrize(
    "lines",
    [
        ["type = object({ a = optional(object({ size = optional(number) }), { siz = 1 }) })"],
        [TYPE, "sensitive = true", "default = { a = [{ siz = 1 }] }"],
    ],
)
def test_an_attribute_that_a_default_drops_is_warned_of(tmp_path, lines):
    (warning,) = attempt(tmp_path, block('variable "v"', *lines))[1]
    assert warning.detail.endswith('Did you mean "size"?')


@pytest.mark.parametrize("flag", ["sensitive", "ephemeral"])
def test_an_attribute_that_a_secret_module_input_drops_is_warned_of_unnamed(tmp_path, flag):
    files = {
        "main.tf": block('module "m"', 'source = "./m"', 'v = { a = [{ daisy = "iris" }] }'),
        "m/main.tf": block('variable "v"', TYPE, f"{flag} = true"),
    }
    _, diagnostics = attempt(tmp_path, files)
    (warning,) = diagnostics
    assert (warning.summary, warning.range) == ("Object attribute is ignored", None)
    assert warning.detail.startswith("main.tf:3 sets an attribute, which the type of var.v")
    assert "daisy" not in warning.detail
