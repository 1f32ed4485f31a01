"""A reader is planned against the other root's planned outputs, and never against a mock."""

import pytest

from iac_core.api import RootsPlanRequest, VariableFlag
from iac_core.diagnostics import DiagnosticError
from iac_core.plans.model import PlanMode
from iac_core.values.model import is_wholly_known
from tests.support.bench import lookup, thing
from tests.support.folders import write
from tests.support.many_roots import actions_by_root, endings, from_root, output


def after(plan, root, name, attribute):
    (change,) = [c for c in plan.plans[root].changes if str(c.address).endswith(f".{name}")]
    return change.after.items[attribute]


def test_a_repository_comes_up_from_nothing_in_one_round(chain):
    (plan,) = chain.converge()
    assert not is_wholly_known(after(plan, "app", "app", "value"))
    assert chain.roots["db"].state.read().result().outputs["url"].value == "made of net-1"
    again = chain.plan()
    assert again.is_empty and again.is_complete and not again.errored


def test_a_known_output_reaches_its_reader_before_it_is_applied(repo):
    repo.write("net", output("zone", '"north"'))
    repo.write("app", thing("app", f"force = {from_root('net', 'zone')}"), reads=["net"])
    repo.converge()
    repo.write("net", output("zone", '"south"'))
    plan = repo.plan()
    assert actions_by_root(plan) == {"app": {"app": "delete-then-create"}}
    assert after(plan, "app", "app", "force") == "south"


def test_a_change_to_an_output_that_the_reader_does_not_use_leaves_it_alone(repo):
    repo.write("net", output("zone", '"north"'), output("note", '"a"'))
    repo.write("app", thing("app", f"value = {from_root('net', 'zone')}"), reads=["net"])
    repo.converge()
    repo.write("net", output("zone", '"north"'), output("note", '"b"'))
    assert repo.plan().plans["app"].is_empty


def test_an_output_that_is_removed_fails_its_reader_before_anything_is_applied(chain):
    chain.converge()
    chain.write("net", thing("net"))
    plan = chain.plan()
    assert endings(plan) == {"net": "done", "other": "done", "db": "failed", "app": "skipped db"}
    with pytest.raises(DiagnosticError, match="incomplete"):
        chain.apply(plan)


def test_a_root_that_is_left_out_is_read_as_it_is_stored(repo):
    repo.write("net", output("zone", '"north"'))
    repo.write("app", thing("app", f"value = {from_root('net', 'zone')}"), reads=["net"])
    repo.converge()
    repo.write("net", output("zone", '"south"'))
    assert repo.plan(only=["app"]).is_empty


def test_a_planned_secret_is_masked_in_its_reader(repo):
    repo.write("net", output("key", '"hunter2-hunter2"', "sensitive = true"))
    repo.write("app", thing("app", f"value = {from_root('net', 'key')}"), reads=["net"])
    plan = repo.plan()
    assert "hunter2-hunter2" in plan.plans["app"].remote_secrets
    assert "hunter2" not in repo.roots.mask.mask("it is hunter2-hunter2")


def test_keys_from_another_root_take_another_round(repo):
    repo.write("net", thing("net"), output("ids", "[scripted_thing.net.id]"))
    each = thing("app", f"for_each = toset({from_root('net', 'ids')})")
    repo.write("app", each, output("n", "length(scripted_thing.app)"), reads=["net"])
    repo.write("dns", thing("dns", f"value = {from_root('app', 'n')}"), reads=["app"])
    first, second = repo.converge()
    assert endings(first) == {"net": "done", "app": "done", "dns": "later app"}
    assert actions_by_root(second) == {"app": {'app["net-1"]': "create"}, "dns": {"dns": "create"}}
    assert (first.round, second.round) == (1, 2) and repo.plan().is_empty


def test_a_data_source_waits_for_what_another_root_has_yet_to_create(repo):
    repo.write("net", thing("net"), output("name", "scripted_thing.net.name"))
    found = f'data "scripted_thing" "net" {{ name = {from_root("net", "name")} }}\n'
    repo.write("app", found, output("id", "data.scripted_thing.net.id"), reads=["net"])
    repo.converge()
    assert repo.roots["app"].state.read().result().outputs["id"].value == "net-1"


def test_a_data_source_that_needs_no_other_root_is_read_at_once(repo):
    repo.write("net", output("zone", '"north"'))
    user = thing("app", f"value = {from_root('net', 'zone')}")
    repo.write("app", lookup("alone"), user, reads=["net"])
    repo.plan()
    assert repo.world.calls("read_data", "alone")


def test_a_refresh_only_plan_finds_the_drift_of_every_root(chain):
    chain.converge()
    chain.world.edit("db-1", value="edited")
    plan = chain.plan(mode=PlanMode.REFRESH_ONLY)
    assert [name for name, own in plan.plans.items() if own.drift] == ["db"]


def test_only_outdated_roots_and_those_whose_inputs_changed_are_planned_again(repo):
    repo.write("net", thing("net"), output("zone", '"north"'))
    repo.write("app", thing("app", f"value = {from_root('net', 'zone')}"), reads=["net"])
    repo.write("other", thing("other"))
    first = repo.plan()
    repo.write("net", thing("net"), output("zone", '"south"'))
    request = RootsPlanRequest(repo.request(repo.roots).roots, first, frozenset({"net"}))
    second = repo.roots.plan(request).result()
    assert [name for name, own in second.plans.items() if own is first.plans[name]] == ["other"]
    assert after(second, "app", "app", "value") == "south"


def test_a_variable_goes_to_the_roots_that_declare_it_and_must_have_one(repo):
    repo.write("a", 'variable "size" {}\n', output("size", "var.size"))
    repo.write("b", thing("b"))
    roots = repo.open(variables=(VariableFlag(False, "size=big"),))
    assert roots.plan(repo.request(roots)).result().plans["a"].outputs[0].after == "big"
    roots = repo.open(variables=(VariableFlag(False, "sise=big"),))
    with pytest.raises(DiagnosticError, match="undeclared"):
        roots.plan(repo.request(roots)).result()


def test_init_creates_the_workspaces_that_the_manifest_names(repo):
    repo.write("app", output("where", "terraform.workspace"))
    tables = (f'[roots.{name}]\npath = "app"\nworkspace = "{name}"\n' for name in ("eu", "us"))
    write(repo.top, {"iac-tui.toml": "".join(tables)})
    repo.converge()
    for name in ("eu", "us"):
        assert repo.roots[name].state.read().result().outputs["where"].value == name
