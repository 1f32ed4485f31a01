"""Which provider process answers a function, and when."""

import pytest

from iac_core.providers.plugin import methods, wire_pb2 as wire
from iac_core.providers.plugin.session import PluginSession
from tests.support.bench import thing
from tests.support.command import iac_tui
from tests.support.scripted import REQUIRED

ALIASED = """
provider "scripted" {
  alias = "west"
  label = "west of ${terraform_data.base.output}"
}
resource "terraform_data" "base" {
  input = "here"
}
"""
LABELLED = 'provider "scripted" {\n  label = "main"\n}\n'


def output(expression):
    return f'output "o" {{\n  value = {expression}\n}}\n'


def test_a_function_in_the_schema_may_configure_its_own_provider(bench):
    block = 'provider "scripted" {\n  label = provider::scripted::join("-", "a", "b")\n}\n'
    bench.apply(REQUIRED, block, thing("a"))
    assert {call["label"] for call in bench.world.calls("apply")} == {"a-b"}


def test_a_call_that_names_an_alias_waits_for_its_configuration(bench):
    call = 'provider::scripted::west::join("-", "a", terraform_data.base.output)'
    bench.apply(REQUIRED, ALIASED, output(call))
    assert [call["label"] for call in bench.world.calls("function")] == ["west of here"]


def test_a_configured_provider_offers_more_functions(bench, monkeypatch):
    call = PluginSession.call_blocking

    def offering(session, method, request):
        if method is not methods.FUNCTIONS:
            return call(session, method, request)
        text = b'"string"'
        glue = wire.Function(variadic=wire.Parameter(type=text), returns=wire.Returns(type=text))
        return wire.FunctionsResponse(functions={"glue": glue.SerializeToString()})

    monkeypatch.setattr(PluginSession, "call_blocking", offering)
    bench.write(REQUIRED, LABELLED, thing("a", 'value = provider::scripted::glue("-", "a", "b")'))
    assert iac_tui(bench.folder, "validate").code == 0
    bench.apply()
    assert bench.attributes("a")["value"] == "a-b"
    assert {each["label"] for each in bench.world.calls("function")} == {"main"}


@pytest.mark.parametrize(
    ("block", "call", "summary"),
    [
        (LABELLED, "lable", "Unknown function"),
        ("", "label", "Unknown function"),
        (LABELLED, "east::label", "Provider configuration not present"),
    ],
)
def test_a_function_that_no_provider_answers_is_refused(bench, block, call, summary):
    bench.write(REQUIRED, block, output(f"provider::scripted::{call}()"))
    done = iac_tui(bench.folder, "plan")
    assert done.code == 1 and summary in done.text
