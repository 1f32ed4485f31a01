"""Mistakes that OpenTofu lets pass, and that are therefore only warned of."""

import pytest

from tests.support.bench import thing
from tests.support.command import iac_tui
from tests.support.configurations import block
from tests.support.folders import initialised

BAD = ["var.gone", "local.gone", "each.key", "count.index", "scripted_other.gone.id", "bare"]
BAD += ["module.gone.port", "data.scripted_thing.gone.id", "self.id", "try(var.gone, 1)"]


def rules(for_each, port):
    return block('dynamic "rule"', f"for_each = {for_each}", block("content", f"port = {port}"))


def ignoring(entry, port):
    lifecycle = block("lifecycle", f"ignore_changes = [{entry}]")
    return thing("a", block("rule", f"port = {port}"), lifecycle)


def severities(diagnostics):
    return [each.severity.value for each in diagnostics]


def test_bad_references_in_a_dynamic_block_that_makes_none_are_warnings(bench):
    plan = bench.plan(thing("a", *(rules("[]", port) for port in BAD)))
    assert severities(plan.diagnostics) == ["warning"] * len(BAD)
    assert len(plan.changes) == 1


def test_a_dynamic_block_over_a_variable_validates_whatever_it_refers_to(bench):
    bench.write(block('variable "ports"'), thing("a", rules("var.ports", "var.gone")))
    assert severities(bench.run(bench.root.validate())) == ["warning"]


@pytest.mark.parametrize("port", ["var.gone", "try(var.gone, 1)", "true ? 1 : each.key"])
def test_a_bad_reference_is_an_error_once_the_dynamic_block_makes_a_block(bench, port):
    assert bench.plan(thing("a", rules("[1]", port))).errored


def test_a_bad_reference_in_the_for_each_of_a_dynamic_block_is_an_error(bench):
    assert bench.plan(thing("a", rules("var.gone", "1"))).errored


@pytest.mark.parametrize(
    ("entry", "action"), [('rule["port"]', "no-op"), ('rule["x"].port', "update")]
)
def test_a_string_key_on_a_list_of_blocks_ignores_all_of_them_only_if_last(bench, entry, action):
    bench.apply(ignoring(entry, 1))
    plan = bench.plan(ignoring(entry, 2))
    assert [change.action.value for change in plan.changes] == [action]
    assert severities(plan.diagnostics) == ["warning"]


def test_what_follows_a_string_key_on_a_list_of_blocks_is_still_checked(bench):
    assert bench.plan(ignoring('rule["x"].prot', 1)).errored


def test_try_catches_a_string_key_on_a_list_of_blocks(bench):
    output = block('output "port"', 'value = try(scripted_thing.a.rule["port"], "none")')
    result = bench.apply(thing("a", block("rule", "port = 1")), output)
    assert result.outputs["port"].value == "none"


def test_a_plan_with_such_references_can_be_shown_as_json_and_explained(tmp_path):
    unused = block("content", "common_name = [local.gone, module.gone.name, bare][0]")
    request = block(
        'resource "tls_cert_request" "r"',
        "private_key_pem = tls_private_key.k.private_key_pem",
        block('dynamic "subject"', "for_each = []", unused),
    )
    key = block('resource "tls_private_key" "k"', 'algorithm = "ED25519"')
    output = block('output "o"', "value = tls_cert_request.r.subject", "sensitive = true")
    initialised(tmp_path, {"main.tf": "\n".join([key, request, output])})
    for words in (["plan", "-out=p"], ["show", "-json", "p"], ["why", "output.o"]):
        assert iac_tui(tmp_path, *words).code == 0


def test_a_dynamic_block_that_always_makes_a_block_is_refused_by_validate(bench):
    bench.write(thing("a", rules("[1]", "var.gone")))
    assert "error" in severities(bench.run(bench.root.validate()))


@pytest.mark.parametrize("count", [0, 1])
def test_the_wrong_kind_of_key_in_a_module_call_is_an_error_only_with_an_instance(bench, count):
    call = block('module "m"', 'source = "./m"', f"count = {count}", "v = try(each.key, 1)")
    bench.write(call, m=block('variable "v"'))
    assert severities(bench.plan().diagnostics) == ["warning", *["error"] * count]


@pytest.mark.parametrize("count", [0, 1])
def test_an_undeclared_trigger_is_an_error_only_with_an_instance(bench, count):
    lifecycle = block("lifecycle", "replace_triggered_by = [scripted_other.gone]")
    plan = bench.plan(thing("a", f"count = {count}", lifecycle))
    assert severities(plan.diagnostics) == ["warning", *["error"] * count]
