"""No process keeps its first login, and no old schema decides a result."""

import pytest

from iac_core.api import PlanRequest
from tests.support.bench import Bench, errors, thing
from tests.support.command import iac_tui


def configured(bench):
    (call,) = bench.world.calls("configure")
    return call["pid"]


def test_each_plan_that_refreshes_and_each_apply_configures_a_new_process(bench):
    bench.write(thing("a"))
    bench.plan()
    first = configured(bench)
    plan = bench.run(bench.root.plan(PlanRequest(keep_lock=True)))
    second = bench.world.calls("configure")[-1]["pid"]
    bench.carry_out(plan)
    assert len({first, second, configured(bench)}) == 3
    assert {call["pid"] for call in bench.world.calls("apply")} == {configured(bench)}


def test_each_plan_and_apply_of_a_test_configures_a_new_process(bench):
    bench.write_files({"main.tf": thing("a"), "a.tftest.hcl": 'run "one" {}'})
    assert iac_tui(bench.folder, "test").code == 0
    planned, applied = (bench.world.calls(call)[0]["pid"] for call in ("plan", "apply"))
    processes = [call["pid"] for call in bench.world.calls("configure")]
    assert planned != applied and len(set(processes)) == len(processes) >= 4


def test_a_plan_that_keeps_a_process_says_that_it_reused_the_refresh(bench):
    bench.plan(thing("a"))
    plan = bench.plan(thing("b"), reuse=True)
    assert not bench.world.calls("configure")
    assert plan.reused_refresh


@pytest.mark.parametrize("large", [False, True], ids=["asked", "cached"])
def test_a_schema_follows_the_environment_both_ways(benches, large):
    bench = benches(large_schema=large)
    usual = bench.root.settings.environ
    strict = {**usual, "LABEL_REQUIRED": "1"}
    bench.write(thing("a"))
    for environ in (strict, usual, strict):
        bench.reopen(environ=environ)
        assert bool(errors(bench.plan())) == (environ is strict)


def test_an_error_from_a_cached_schema_is_checked_with_the_provider(tmp_path):
    bench = Bench(tmp_path, large_schema=True)
    try:
        bench.write_files({"main.tf": thing("a"), "LABEL_REQUIRED": ""})
        assert errors(bench.plan())
        (bench.folder / "LABEL_REQUIRED").unlink()
        assert not errors(bench.plan())
    finally:
        bench.close()


def test_a_long_lived_project_notices_that_an_argument_has_become_required(bench):
    assert not errors(bench.plan(thing("a")))
    (bench.folder / "LABEL_REQUIRED").touch()
    assert errors(bench.plan()) == ["Missing required argument"]
