"""Which provider process answers a function, and when."""

import pytest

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
