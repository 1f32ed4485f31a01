"""What the `why` command can be asked about, beyond one object."""

import pytest

from tests.support.app import data
from tests.support.command import iac_tui

OUTPUT = 'output "o" {\n value = [terraform_data.a.output, "own"]\n}\n'
CASES = {
    "through an object": ('"one"', '"two"', "Because var.x changed"),
    "its own text": ('"own"', '"other"', "Because output.o was edited"),
    "gone": (OUTPUT, "", "Because output.o was removed"),
    "sensitive": (" value =", " sensitive = true\n value =", "output.o is now sensitive"),
    "unchanged": ("\n", "\n\n", "output.o does not change."),
}


@pytest.mark.parametrize(("old", "new", "said"), CASES.values(), ids=CASES)
def test_an_output_is_followed_to_its_cause(site, old, new, said):
    site.applied('variable "x" { default = "one" }\n' + data("a", "input = var.x") + OUTPUT)
    site.edit(old, new)
    assert said in iac_tui(site.folder, "why", "output.o").out


def test_a_new_output_is_its_own_cause_and_a_misspelt_one_is_named(site):
    site.applied(data("a"))
    site.write(OUTPUT, "outputs.tf")
    assert "Because output.o is new" in iac_tui(site.folder, "why", "output.o").out
    assert 'Did you mean "output.o"?' in iac_tui(site.folder, "why", "output.oo").text


def test_a_block_stands_for_its_objects_in_every_instance_of_its_module(site):
    site.write(data("a"), "m/m.tf")
    site.init('module "m" {\n source = "./m"\n count = 2\n}')
    assert iac_tui(site.folder, "why", "module.m.terraform_data.a").out.count("Because") == 2


def test_a_change_leads_to_the_outputs_that_it_changes(site):
    others = 'output "same" { value = terraform_data.a.id }\noutput "own" { value = "one" }\n'
    site.applied(data("a", 'input = "one"') + OUTPUT + others)
    site.edit('"one"', '"two"')
    assert site.told("terraform_data.a")[-2:] == ["Leads to", "  → output.o"]
