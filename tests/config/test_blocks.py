"""What blocks decode to, in either syntax and under overrides."""

import json

import pytest

from iac_core.addresses.parsing import parse_config_address
from iac_core.diagnostics import Diagnostics
from iac_core.values.paths import Index
from tests.support.configurations import attempt, block, call, load, resource

A = parse_config_address("terraform_data.a")


def argument_texts(body):
    arguments = body.just_arguments(Diagnostics())
    return {name: argument.expression.range.text for name, argument in arguments.items()}


def test_meta_arguments_are_taken_out_of_the_body_unless_escaped(tmp_path):
    text = resource("count = 2", "input = 1", "depends_on = []", block("_", "provider = 3"))
    found = load(tmp_path, text).resource(A)
    assert argument_texts(found.body) == {"input": "1", "provider": "3"}
    assert (found.repetition.kind, str(found.provider)) == ("count", "terraform")


def test_a_trigger_is_split_into_resource_key_and_path(tmp_path):
    entries = 'a.b, a.b[count.index].x[0], data.c.d["k"], a.b.tags[each.key].y'
    text = resource(block("lifecycle", f"replace_triggered_by = [{entries}]"))
    whole, counted, keyed, computed = load(tmp_path, text).resource(A).replace_triggered_by
    assert (str(whole.resource), whole.key, whole.path) == ("a.b", None, ())
    assert (counted.key.range.text, counted.path) == ("count.index", ("x", Index(0)))
    assert (str(keyed.resource), keyed.key.value) == ("data.c.d", "k")
    assert computed.path == ("tags",)
    assert (computed.rest[0].range.text, computed.rest[1]) == ("each.key", "y")


def test_an_import_address_may_have_computed_keys(tmp_path):
    text = block("import", 'to = module.m[each.key].module.n.a.b["k"]', "identity = { id = 1 }")
    (found,) = load(tmp_path, text).root.module.imports
    assert [(name, key and key.range.text) for name, key in found.modules] == [
        ("m", "each.key"),
        ("n", None),
    ]
    assert (str(found.resource), found.key.value, found.id) == ("a.b", "k", None)


def test_a_data_source_knows_its_check(tmp_path):
    assertion = block("assert", "condition = data.a.b.ok", 'error_message = "no"')
    module = load(tmp_path, block('check "up"', block('data "a" "b"'), assertion)).root.module
    assert [(str(r.name), r.check) for r in module.resources.values()] == [("data.a.b", "up")]
    assert len(module.checks["up"].assertions) == 1


def test_json_names_things_in_strings(tmp_path):
    body = {
        "provider": "random.each[each.key]",
        "depends_on": ["module.m"],
        "lifecycle": {"ignore_changes": "all", "replace_triggered_by": ["a.b[each.key].id"]},
        "provisioner": [{"local-exec": {"command": "true", "when": "destroy"}}],
    }
    document = {
        "//": "a comment",
        "provider": {"random": [{}, {"alias": "each", "for_each": {"k": 1}}]},
        "variable": {"v": {"type": "list(string)", "default": ["${literal}"]}},
        "resource": {"terraform_data": {"a": body}},
        "moved": [{"from": "a.b", "to": "a.c[0]"}],
        "import": [{"to": "a.d[each.key]", "id": "x"}],
    }
    configuration, diagnostics = attempt(tmp_path, {"main.tf.json": json.dumps(document)})
    found, module = configuration.resource(A), configuration.root.module
    assert diagnostics == []
    assert (str(found.provider), found.provider.key.root) == ("random.each", "each")
    assert (found.ignore_changes, found.depends_on[0].root) == ("all", "module")
    assert found.replace_triggered_by[0].path == ("id",)
    assert found.provisioners[0].on_destroy
    assert list(module.variables["v"].default.items) == ["${literal}"]
    assert (str(module.moved[0].destination), module.imports[0].key.root) == ("a.c[0]", "each")


def test_overrides_apply_argument_by_argument_in_name_order(tmp_path):
    lifecycle = block("lifecycle", "prevent_destroy = true", "ignore_changes = [input]")
    files = {
        "main.tf": resource("input = 1", "triggers_replace = 1", lifecycle) + call("x = 1"),
        "m/main.tf": block('variable "x"'),
        "n/main.tf": block('variable "x"'),
        "a_override.tf": resource("input = 2", block("lifecycle", "create_before_destroy = true")),
        "override.tf": resource("input = 3", block("lifecycle", "ignore_changes = []"))
        + call(source="./n"),
    }
    configuration = load(tmp_path, files)
    found = configuration.resource(A)
    assert argument_texts(found.body) == {"input": "3", "triggers_replace": "1"}
    assert (found.prevent_destroy, found.create_before_destroy) == (True, True)
    assert [traversal.root for traversal in found.ignore_changes] == ["input"]
    assert configuration.modules["m",].module.folder == "n"


def test_a_stray_module_argument_in_an_override_is_only_a_warning(tmp_path):
    files = {"main.tf": call(), "m/main.tf": "", "override.tf": block('module "m"', "stray = 1")}
    _, (warning,) = attempt(tmp_path, files)
    assert (warning.summary, warning.is_error) == ("Unsupported argument", False)


def test_enabled_wins_over_an_overriding_for_each_in_a_resource_but_not_in_a_module(tmp_path):
    enabled, each = block("lifecycle", "enabled = true"), "for_each = {}"
    files = {
        "main.tf": resource(enabled) + call(enabled),
        "m/main.tf": "",
        "override.tf": resource(each) + block('module "m"', each),
    }
    configuration, warnings = attempt(tmp_path, files)
    assert [warning.is_error for warning in warnings] == [False, False]
    assert configuration.resource(A).repetition.kind == "enabled"
    assert configuration.modules["m",].call.repetition.kind == "for_each"


def test_an_overridden_type_converts_the_default(tmp_path):
    files = {
        "main.tf": block('variable "v"', "type = string", 'default = "80"', "nullable = false"),
        "override.tf": block('variable "v"', "type = number"),
    }
    variable = load(tmp_path, files).root.module.variables["v"]
    assert (variable.default, variable.nullable) == (80, False)


@pytest.mark.parametrize("argument", ["enabled = false", "replace_triggered_by = [a.b]"])
def test_an_override_that_opentofu_drops_is_dropped_with_a_warning(tmp_path, argument):
    files = {"main.tf": resource(), "override.tf": resource(block("lifecycle", argument))}
    configuration, (warning,) = attempt(tmp_path, files)
    found = configuration.resource(A)
    assert (found.repetition, found.replace_triggered_by) == (None, ())
    assert warning.summary == "Override has no effect"
