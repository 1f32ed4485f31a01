import json

import pytest

from iac_core.addresses.parsing import parse_instance
from iac_core.diagnostics import DiagnosticError
from iac_core.plans.model import PlanMode
from tests.support.bench import actions, errors, lifecycle, lookup, thing
from tests.support.configurations import block

INNER = block('provider "scripted"', 'alias = "inner"', "label = local.label")
HOSTED = (
    thing("host"),
    block("locals", "label = scripted_thing.host.id"),
    INNER,
    thing("guest", "provider = scripted.inner"),
)


def test_a_destroy_plan_refreshes_and_reads_first(bench):
    bench.apply(thing("a"), thing("b"), lookup("d"))
    bench.world.remove("a-1")
    plan = bench.plan(mode="destroy")
    assert actions(plan) == {"b": "delete"}
    assert len(bench.world.calls("read_data")) == 1
    assert plan.options.mode is PlanMode.DESTROY


def test_a_plan_that_only_deletes_is_not_taken_for_a_destroy(bench):
    bench.apply(thing("a"), block('output "o"', "value = 1"), lookup("d"))
    bench.apply(block('output "o"', "value = timestamp()"), lookup("d"))
    assert list(bench.state().outputs) == ["o"]
    assert list(bench.stored()) == ["data.d"]


def test_in_a_destroy_providers_still_see_the_objects_and_outputs_go(bench):
    bench.apply(*HOSTED, block('output "o"', "value = scripted_thing.guest.id"))
    bench.apply(mode="destroy")
    assert bench.world.calls("apply", "guest")[0]["label"] == "host-1"
    assert bench.state().is_empty


def test_outside_a_destroy_objects_awaiting_deletion_are_hidden(bench):
    reader = thing("b", 'value = "${length(scripted_thing.a)} of ${scripted_thing.a[0].result}"')
    bench.apply(thing("a", "count = 3", lifecycle("create_before_destroy = true")), reader)
    bench.apply(thing("a", "count = 1", 'value = "x"'), reader)
    assert bench.attributes("b")["value"] == "1 of made of x"


def test_a_resource_that_configures_a_provider_outlives_its_objects(bench):
    bench.apply(*HOSTED)
    bench.slow_down()
    bench.apply(mode="destroy")
    assert bench.ran_in_order("delete guest", "delete host")


def test_an_orphan_needs_the_provider_configuration_that_its_state_names(bench):
    bench.apply(*HOSTED)
    assert errors(bench.plan(thing("host"))) == ["Provider configuration not present"]


def test_the_import_command_refuses_a_provider_that_is_configured_with_unknowns(bench):
    bench.write(*HOSTED)
    with pytest.raises(DiagnosticError, match="Provider configuration is not known"):
        bench.run(bench.root.import_object(parse_instance("scripted_thing.guest"), "guest-1"))
    assert bench.world.calls("import") == []


def test_a_provider_that_nothing_uses_is_not_configured(bench):
    bench.apply(thing("a"), block('provider "scripted"', 'alias = "idle"', 'label = "idle"'))
    bench.world.on("configure", "idle", fail="Configured")
    assert errors(bench.plan()) == []
    assert bench.world.calls("configure", "idle") == []


@pytest.mark.parametrize("advertised", [True, False])
def test_a_delete_is_planned_only_with_a_provider_that_asks_for_it(benches, advertised):
    bench = benches(plan_destroy=True) if advertised else benches()
    bench.apply(thing("a"))
    plan = bench.plan("")
    assert plan.changes[0].after.type is plan.changes[0].before.type
    assert [call["action"] for call in bench.world.calls("plan")] == ["delete"] * advertised


@pytest.mark.parametrize("options", [{"mode": "destroy"}, {"replace": ["a"]}])
def test_prevent_destroy_refuses_a_delete_and_a_replacement(bench, options):
    bench.apply(thing("a", lifecycle("prevent_destroy = true")))
    plan = bench.plan(**options)
    assert errors(plan) == ["Instance cannot be destroyed"]
    with pytest.raises(DiagnosticError, match="incomplete"):
        bench.run(bench.root.apply(plan))


def test_a_resource_or_module_with_no_instances_leaves_nothing_in_the_state(bench):
    for count in (1, 0):
        call = block('module "m"', 'source = "./m"', f"count = {count}")
        bench.write(thing("a", f"count = {count}"), call, m=thing("b"))
        bench.apply()
    assert json.loads((bench.folder / "terraform.tfstate").read_text())["resources"] == []


def test_a_targeted_destroy_takes_dependents_and_an_exclusion_keeps_dependencies(bench):
    chain = [thing(b, f"value = scripted_thing.{a}.id") for a, b in ("ab", "bc")]
    bench.apply(thing("a"), *chain)
    assert set(actions(bench.plan(mode="destroy", targets=["b"]))) == {"b", "c"}
    assert set(actions(bench.plan(mode="destroy", excludes=["b"]))) == {"c"}
