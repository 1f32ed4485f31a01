"""While reads keep a plan waiting, the plan from the stored state is shown, and kept up to date."""

import pytest

from iac_core.api import PlanRequest
from iac_core.diagnostics import DiagnosticError
from iac_core.events import PlannedUnrefreshed
from iac_core.plans.model import PlanMode, PlanOptions
from tests.support.bench import actions, errors, lookup, thing


def start(bench, **options):
    bench.world.forget_calls()
    run = bench.root.plan(PlanRequest(PlanOptions(**options), show_unrefreshed=True))
    plans = (e.event.plan for e in run.events() if isinstance(e.event, PlannedUnrefreshed))
    return run, plans


def finish(bench, run, *gates):
    for gate in gates:
        bench.world.open_gate(gate)
    return run.result(60)


def test_an_edit_shows_before_any_read_has_answered_and_drift_follows(bench):
    bench.apply(thing("a"), thing("b"), thing("slow"))
    bench.write(thing("a", 'value = "new"'), thing("b"), thing("slow"))
    bench.world.edit("b-1", value="edited")
    bench.world.on("refresh", gate="reads")
    bench.world.on("refresh", "slow", gate="slow")
    run, plans = start(bench)
    first = next(plans)
    assert actions(first) == {"a": "update"} and not first.drift
    bench.world.open_gate("reads")
    corrected = next(plan for plan in plans if "b" in actions(plan))
    assert [str(change.address) for change in corrected.drift] == ["scripted_thing.b"]
    assert actions(finish(bench, run, "slow")) == {"a": "update", "b": "update"}


def test_an_edit_shows_before_the_provider_is_asked_about_the_rest(bench):
    bench.apply(thing("edited"), thing("shortened", 'value = "old"'), thing("same"))
    bench.write(thing("edited", 'value = "new"'), thing("shortened"), thing("same"))
    bench.world.on("refresh", gate="reads")
    bench.world.on("plan", "same", gate="rest")
    run, plans = start(bench)
    assert actions(next(plans)) == {"edited": "update"}
    bench.world.open_gate("rest")
    whole = actions(next(plans))
    assert whole == actions(finish(bench, run, "reads"))
    assert whole == {"edited": "update", "shortened": "update"}


@pytest.mark.parametrize("parallelism", [None, 10])
def test_an_edit_passes_the_reads_in_flight_unless_parallelism_is_given(bench, parallelism):
    many = thing("many", "count = 12")
    bench.apply(many, thing("a"))
    bench.write(many, thing("a", 'value = "new"'))
    bench.reopen(parallelism=parallelism)
    bench.world.on("refresh", gate="reads")
    run, plans = start(bench)
    bench.world.wait_for("refresh", count=10)
    if parallelism:
        assert not run.wait(0.3) and bench.world.calls("plan") == []
    else:
        assert actions(next(plans)) == {"a": "update"}
    assert actions(finish(bench, run, "reads")) == {"a": "update"}


def test_it_configures_and_reads_nothing_of_its_own(bench):
    lease = 'ephemeral "scripted_lease" "l" { name = "l" }\n'
    blocks = lease, lookup("found"), thing("a", "value = data.scripted_thing.found.name")
    bench.apply(*blocks)
    bench.world.edit("stray")
    bench.write(*blocks, thing("stray"), 'import {\nto = scripted_thing.stray\nid = "stray"\n}')
    bench.world.on("read_data", gate="reads")
    bench.world.on("import", gate="reads")
    run, plans = start(bench)
    assert [str(change.address) for change in next(plans).changes] == ["scripted_thing.a"]
    assert errors(finish(bench, run, "reads")) == []
    for call in ("configure", "read_data", "open", "import"):
        assert len(bench.world.calls(call)) == 1, call


def test_what_needs_a_data_source_with_new_arguments_is_left_out_rather_than_guessed(bench):
    user = thing("a", "value = data.scripted_thing.found.name")
    bench.apply(lookup("found"), user)
    bench.write(lookup("found", label="another"), user, thing("b"))
    bench.world.on("read_data", gate="reads")
    run, plans = start(bench)
    assert [str(change.address) for change in next(plans).changes] == ["scripted_thing.b"]
    assert actions(finish(bench, run, "reads")) == {"a": "update", "b": "create"}


def test_it_cannot_be_applied(bench):
    bench.apply(thing("a"))
    bench.world.on("refresh", gate="reads")
    run, plans = start(bench, mode=PlanMode.DESTROY)
    early = next(plans)
    assert actions(early) == actions(finish(bench, run, "reads")) == {"a": "delete"}
    with pytest.raises(DiagnosticError):
        bench.root.apply(early).result(60)
    assert bench.world.changes() == []


def test_a_provider_that_fails_to_configure_ends_both_plans(bench):
    other = 'provider "scripted" { alias = "other" }\n', thing("b", "provider = scripted.other")
    bench.apply(thing("a"), *other)
    bench.world.on("configure", fail="no login", times=1)
    bench.world.on("refresh", delay=0.3)
    run, plans = start(bench)
    assert list(plans) == [] and errors(run.result(60)) == ["no login"]
