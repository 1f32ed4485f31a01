import pytest

from tests.support.bench import actions, errors, lifecycle, lookup, thing, warnings
from tests.support.configurations import block

LOCAL = block("locals", "name = scripted_thing.a[0].name")
CONDITION = block("postcondition", 'condition = self.name != ""', 'error_message = "No."')
CHECK = block(
    'check "up"',
    lookup("d", label="a"),
    block("assert", "condition = data.scripted_thing.d.id != null", 'error_message = "Down."'),
)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (lookup("d", label="${scripted_thing.a[1].id}"), "config_unknown"),
        (lookup("d", label="${scripted_thing.a[0].name}"), "dependency_pending"),
        (lookup("d", "depends_on = [scripted_thing.a]"), "dependency_pending"),
        (lookup("d", lifecycle(CONDITION), label="${local.name}"), "dependency_pending"),
        (lookup("d", label="${local.name}"), None),
    ],
    ids=["unknown", "direct", "depends_on", "conditions", "through a local"],
)
def test_a_read_waits_for_unknowns_and_pending_dependencies(bench, data, reason):
    bench.apply(thing("a", "count = 1"))
    plan = bench.plan(thing("a", "count = 2"), LOCAL, data)
    reasons = [change.reason.value for change in plan.changes if change.action.value == "read"]
    assert reasons == ([f"read_because_{reason}"] if reason else [])
    assert len(bench.world.calls("read_data")) == (not reason)
    bench.carry_out(plan)
    assert len(bench.world.calls("read_data")) == bool(reason)


def test_the_depends_on_of_a_parent_module_defers_a_read(bench):
    call = block('module "m"', 'source = "./m"', "depends_on = [scripted_thing.a]")
    bench.write(thing("a"), call, m=lookup("d", label="a"))
    assert actions(bench.plan())["module.m.data.d"] == "read"
    bench.apply()
    assert bench.attributes("module.m.data.d")["id"] == "a-1"


def test_a_data_source_in_a_check_is_read_again_when_the_rest_is_applied(bench):
    plan = bench.plan(thing("a"), CHECK)
    assert (errors(plan), warnings(plan)) == ([], ["Check block assertion failed"])
    bench.slow_down()
    assert [check.status for check in bench.carry_out(plan).checks] == ["pass"]


def test_the_errors_of_a_check_are_warnings_that_a_destroy_leaves_out(bench):
    bench.world.on("read_data", fail="Unreachable")
    assert warnings(bench.apply(thing("a"), CHECK)) == ["Unreachable"]
    assert bench.plan(mode="destroy").diagnostics == ()
