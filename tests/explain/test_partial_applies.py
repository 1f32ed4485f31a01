"""The record outlasts an apply that leaves something undone, and claims no more than it knows."""

import json

from iac_core.addresses.parsing import parse_target
from tests.support.app import data

A, B = "terraform_data.a", "terraform_data.b"
SHARED = 'locals {\n x = "one"\n y = "uno"\n}\n' + "".join(
    data(name, 'input = { x = md5(local.x), y = "${local.y}!" }') for name in "ab"
)


def apply_only(site, address):
    assert not site.run(site.root.apply(site.plan(targets=(parse_target(address),)))).failed


def test_an_edit_is_found_for_the_objects_that_it_has_not_reached(site):
    site.applied(SHARED)
    site.edit('"one"', '"two"')
    for _ in range(2):
        apply_only(site, A)
        assert site.causes() == {B: "probably: local.x was edited"}


def test_undoing_it_is_found_for_those_that_it_has(site):
    site.applied(SHARED)
    site.edit('"one"', '"two"')
    apply_only(site, A)
    site.edit('"two"', '"one"')
    assert site.causes() == {A: "probably: local.x was edited"}


def test_a_later_edit_is_certain_even_after_a_first_apply_that_was_partial(site):
    site.init(SHARED)
    apply_only(site, A)
    site.edit('"uno"', '"dos"')
    assert site.causes() == {A: "local.y was edited", B: f"{B} is missing from the state"}


def test_an_object_whose_source_went_ahead_is_not_blamed_on_its_provider(site):
    site.applied(data("a", 'input = "one"') + data("b", f"input = {A}.output"))
    site.edit('"one"', '"two"')
    apply_only(site, A)
    assert site.causes() == {B: "probably: the last apply left some work undone"}


def test_nothing_is_kept_of_a_value_that_has_become_secret(site):
    site.applied("locals { x = { k3y = 1 } }\n" + data("a", "input = local.x") + data("b"))
    names = json.loads(site.record.read_text())["fingerprints"].keys()
    site.edit("input = local.x", "input = sensitive(local.x)")
    apply_only(site, B)
    assert len(names - json.loads(site.record.read_text())["fingerprints"].keys()) == 2
