"""A destroy needs no input that no provider configuration or destroy provisioner uses."""

import pytest

from iac_core.api import MissingVariables
from tests.support.bench import actions, errors, lifecycle, lookup, thing, warnings
from tests.support.configurations import block

READ = 'file("input.txt")'
ON_A = "value = scripted_thing.a.id"


def provider(label):
    return block('provider "scripted"', 'alias = "inner"', f"label = {label}")


def applied_and_then_lost(bench, *blocks, **modules):
    (bench.folder / "input.txt").write_text("x")
    bench.write(*blocks, **modules)
    bench.apply()
    (bench.folder / "input.txt").unlink()


@pytest.mark.parametrize("refresh", [True, False])
@pytest.mark.parametrize(
    "blocks",
    [
        [thing("a", f"value = {READ}")],
        [thing("a", "value = local.text"), block("locals", f"text = {READ}")],
        [thing("a", "value = data.scripted_thing.d.name"), lookup("d", label=f"${{{READ}}}")],
        [thing("a"), block('module "m"', 'source = "./m"', f"count = length({READ})")],
        [thing("a"), block('output "o"', f"value = {READ}")],
    ],
    ids=["argument", "local", "data source", "module count", "output"],
)
def test_a_destroy_goes_on_in_order_without_a_missing_file(bench, blocks, refresh):
    applied_and_then_lost(bench, *blocks, thing("b", ON_A), m=thing("inner"))
    bench.slow_down()
    bench.apply(mode="destroy", refresh=refresh)
    assert bench.ran_in_order("delete b", "delete a")
    assert bench.world.objects() == {}


def test_a_block_that_cannot_be_evaluated_is_still_refreshed_and_ordered(bench):
    bench.apply(thing("a"), thing("b"), thing("c"))
    bench.world.remove(bench.attributes("c")["id"])
    broken = f"value = {READ}"
    blocks = thing("a"), thing("b", broken, "depends_on = [scripted_thing.a]"), thing("c", broken)
    plan = bench.plan(*blocks, mode="destroy")
    assert actions(plan) == {"a": "delete", "b": "delete"}
    assert len(warnings(plan)) == 2
    bench.slow_down()
    bench.carry_out(plan)
    assert bench.ran_in_order("delete b", "delete a")


def test_a_refused_read_fails_only_the_refresh_and_the_plan_says_so(bench):
    bench.apply(lookup("d"), thing("a", "value = data.scripted_thing.d.name"))
    bench.world.on("read_data", fail="Not found")
    plan = bench.plan(mode="destroy")
    assert errors(plan) == ["Not found"]
    assert warnings(plan) == ["Destroy can go on without a refresh"]
    bench.apply(mode="destroy", refresh=False)
    assert bench.world.objects() == {}


def test_an_object_that_cannot_be_refreshed_fails_a_destroy(bench):
    bench.apply(thing("a"))
    bench.world.on("refresh", fail="Denied")
    assert errors(bench.plan(mode="destroy")) == ["Denied"]


@pytest.mark.parametrize("options", [{}, {"refresh": False}, {"targets": ["a"]}])
def test_a_destroy_asks_only_for_the_variables_that_providers_use(bench, options):
    blocks = (
        thing("a", "value = var.size", "provider = scripted.inner"),
        thing("b", "value = var.size"),
        provider("var.region"),
    )
    region, size = (block(f'variable "{name}"', 'default = "x"') for name in ("region", "size"))
    bench.apply(*blocks, region, size)
    with pytest.raises(MissingVariables) as missing:
        bench.plan(*blocks, 'variable "region" {}\nvariable "size" {}', mode="destroy", **options)
    assert [variable.name for variable in missing.value.variables] == ["region"]
    bench.apply(*blocks, region, 'variable "size" {}', mode="destroy", **options)
    assert set(bench.stored()) == ({"b"} if "targets" in options else set())


def test_a_provider_reads_the_stored_object_of_a_block_that_cannot_be_evaluated(bench):
    host = thing("host", "value = local.text"), block("locals", f"text = {READ}")
    guest = thing("guest", "provider = scripted.inner")
    applied_and_then_lost(bench, *host, provider("scripted_thing.host.id"), guest)
    plan = bench.plan(mode="destroy")
    assert [call["label"] for call in bench.world.calls("refresh", "guest")] == ["host-1"]
    assert errors(bench.carry_out(plan)) == []
    assert bench.world.calls("apply", "guest")[0]["label"] == "host-1"


@pytest.mark.parametrize("refresh", [True, False])
@pytest.mark.parametrize(
    "blocks",
    [
        [provider("local.text"), block("locals", f"text = {READ}")],
        [thing("b", block('provisioner "local-exec"', "when = destroy", f"command = {READ}"))],
        [thing("b", f"value = {READ}", lifecycle("prevent_destroy = true"))],
    ],
    ids=["provider", "destroy provisioner", "prevent_destroy"],
)
def test_a_destroy_is_still_refused_for_what_it_does_need(bench, blocks, refresh):
    inner = [] if len(blocks) > 1 else [provider('"fixed"')]
    applied_and_then_lost(bench, *blocks, *inner, thing("a", "provider = scripted.inner"))
    assert len(errors(bench.plan(mode="destroy", refresh=refresh))) == 1


def test_a_destroy_is_refused_for_a_misspelt_block(bench):
    bench.apply(thing("a"))
    plan = bench.plan(thing("a", block("lifecyle", "prevent_destroy = true")), mode="destroy")
    assert errors(plan) == ["Unsupported block type"]
