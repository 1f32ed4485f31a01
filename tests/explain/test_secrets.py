import json

import pytest

from iac_core import cache
from tests.support.app import data

A = "terraform_data.a"
TAKES = data("a", "input = local.out")
# Each has a short secret, which no masking by its text would catch, at SECRET.
PIN = 'locals {\n pin = "SECRET"\n out = 1\n}\n'
HIDING_PLACES = {
    "local": PIN.replace("= 1", "= sensitive(base64encode(local.pin))"),
    "key": 'locals {\n pins = { "SECRET" = 1 }\n out = sensitive(local.pins)\n}\n',
    "variable": 'variable "v" {\ndefault = "SECRET"\nsensitive = true\n}\nlocals { out = var.v }\n',
    "argument": PIN + 'module "m" {\n source = "./m"\n v = local.pin\n}\n',
    "each": PIN + 'module "m" {\nsource = "./m"\nfor_each = { a = local.pin }\nv = each.value\n}\n',
    "output": PIN + 'output "o" {\n value = local.pin\n sensitive = true\n}\n',
}


@pytest.mark.parametrize("text", HIDING_PLACES.values(), ids=HIDING_PLACES)
def test_the_record_is_the_same_whatever_the_secret(site, text):
    site.write('variable "v" { sensitive = true }', "m/m.tf")
    records = []
    for secret in "1234", "9876":
        site.applied(text.replace("SECRET", secret) + TAKES)
        records.append(json.loads(site.record.read_text())["fingerprints"])
    assert records[0] == records[1]
    assert any(records[0].values())


def test_the_record_means_nothing_without_the_key_outside_the_project(site):
    site.applied('locals { out = "one" }\n' + TAKES)
    first = json.loads(site.record.read_text())["fingerprints"]
    (cache.cache_folder("baseline") / "key").unlink()
    site.edit("one", "two")
    assert site.causes() == {A: "probably: local.out was edited"}
    site.applied('locals { out = "one" }\n' + TAKES)
    second = json.loads(site.record.read_text())["fingerprints"]
    assert not first.keys() & second.keys()
    assert set(first.values()) & set(second.values()) == {0}


def test_a_changed_secret_is_probable_and_its_keys_are_not_shown(site):
    site.applied(HIDING_PLACES["variable"].replace('"SECRET"', "{ k3y = 1 }") + TAKES)
    site.edit("k3y = 1", "k3y = 2")
    for address in A, f"{A}.input.k3y":
        told = "\n".join(site.told(address))
        assert told.startswith("Probably because var.v changed")
        assert "k3y" not in told


def test_a_secret_is_masked_in_addresses(site):
    secret = HIDING_PLACES["variable"].replace("SECRET", "hunter2hunter2")
    keyed = data("b", 'for_each = toset([nonsensitive(var.v)])\ninput = "one"')
    site.applied(secret + keyed + data("a", "input = values(terraform_data.b)[0].output"))
    site.edit('"one"', '"two"')
    told = "\n".join(site.told(A) + site.told("terraform_data.b"))
    assert "(sensitive value)" in told
    assert "hunter2" not in told


def test_a_change_of_sensitivity_is_traced_to_what_makes_it(site):
    site.applied('variable "v" { default = "x" }\nlocals { out = var.v }\n' + TAKES)
    site.edit('{ default = "x" }', '{\n default = "x"\n sensitive = true\n}')
    assert site.causes() == {A: "var.v is sensitive"}
