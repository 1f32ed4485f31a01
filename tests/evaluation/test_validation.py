from tests.support.bench import thing
from tests.support.command import iac_tui
from tests.support.configurations import block
from tests.support.folders import initialised
from tests.support.scripted import UNKNOWN


def diagnostics(bench):
    return [f"{d.summary}: {d.detail}" for d in bench.run(bench.root.validate())]


def test_every_block_is_checked_once_with_its_expansion_unknown(bench):
    bench.write(
        thing("none", "count = 0", "value = count.index"),
        thing("many", 'for_each = toset(["x", "y"])', "value = each.key"),
    )
    assert diagnostics(bench) == []
    asked = sorted(
        (call["name"], call["config"]["value"]) for call in bench.world.calls("validate")
    )
    assert asked == [("many", UNKNOWN), ("none", UNKNOWN)]


def test_a_plan_checks_the_blocks_that_have_no_instances(bench):
    bench.world.on("validate", "none", fail="Wrong")
    assert bench.plan(thing("none", "count = 0")).errored


def test_a_misspelt_output_of_an_expanded_module_is_caught(bench):
    call = block('module "m"', 'source = "./m"', "count = 0")
    reader = thing("a", "count = 0", "value = module.m[count.index].adress")
    bench.write(call, reader, m=block('output "address"', "value = 1"))
    (message,) = diagnostics(bench)
    assert 'Did you mean "address"' in message


def test_only_direct_references_are_checked_against_the_schema(bench):
    local = block("locals", "whole = scripted_thing.a")
    bench.write(thing("a"), local, thing("b", "value = local.whole.nonesuch"))
    assert diagnostics(bench) == []
    bench.write(thing("a"), thing("b", "value = scripted_thing.a.nonesuch"))
    assert "nonesuch" in diagnostics(bench)[0]


def test_the_shape_of_a_resource_comes_from_the_configuration(bench):
    bench.apply(thing("a", "count = 1"))
    keys = block('output "keys"', "value = jsonencode(keys(scripted_thing.a))")
    result = bench.apply(thing("a", "for_each = {}"), keys, mode="refresh-only")
    assert result.outputs["keys"].value == "[]"


def test_a_module_that_expects_an_alias_validates_as_the_root_but_is_not_planned(tmp_path):
    wanted = 'null = { source = "hashicorp/null", configuration_aliases = [null.far] }'
    main = block("terraform", block("required_providers", wanted))
    main += block('resource "null_resource" "a"', "provider = null.far")
    main += block('module "m"', 'source = "./m"', "providers = { null = null.far }")
    initialised(tmp_path, {"main.tf": main, "m/main.tf": block('resource "null_resource" "b"')})
    assert iac_tui(tmp_path, "validate").code == 0
    assert "Provider configuration not present" in iac_tui(tmp_path, "plan").err
