import os
from pathlib import Path

import pytest

from iac_core.plans.model import Action
from tests.support.bench import actions, errors, lifecycle, thing
from tests.support.configurations import block

LEASE = block('ephemeral "scripted_lease" "l"', 'name = "vault"')
PASSWORD = "password = ephemeral.scripted_lease.l.token"


def test_marks_come_off_for_the_provider_and_go_back_on_with_the_schemas(either):
    either.apply(thing("a", 'value = sensitive("hidden")', 'secret = "key"'))
    assert either.world.calls("apply")[0]["planned"]["value"] == "hidden"
    assert set(either.stored()["a"].sensitive_paths) == {("secret",), ("value",)}
    assert actions(either.plan()) == {}


def test_a_change_of_marks_alone_is_an_update_with_no_call(bench):
    watcher = thing("b", lifecycle("replace_triggered_by = [scripted_thing.a]"))
    bench.apply(thing("a", block("rule", "port = 80")), watcher)
    plan = bench.plan(thing("a", block("rule", "port = sensitive(80)")), watcher)
    assert actions(plan) == {"a": "update", "b": "delete-then-create"}
    bench.carry_out(plan)
    assert bench.world.calls("apply", "a") == []
    assert "rule" in {path[0] for path in bench.stored()["a"].sensitive_paths}


def test_marks_on_paths_that_the_plan_does_not_have_are_no_change(benches):
    bench = benches(protocol=5, legacy=True)
    bench.apply(thing("a", "tags = {}"))
    bench.world.on("plan", returns={"tags": {}})
    assert actions(bench.plan(thing("a", 'tags = { dropped = sensitive("x") }'))) == {}


def test_an_output_changes_with_its_sensitive_flag(bench):
    bench.apply(block('output "o"', "value = 1"))
    plan = bench.plan(block('output "o"', "value = 1", "sensitive = true"))
    assert plan.outputs[0].action is Action.UPDATE
    assert bench.carry_out(plan).outputs["o"].sensitive


def test_an_output_that_the_plan_knew_is_stored_as_planned(bench):
    (bench.folder / "note").write_text("planned")
    plan = bench.plan(block('output "o"', 'value = file("note")'))
    (bench.folder / "note").write_text("later")
    assert bench.carry_out(plan).outputs["o"].value == "planned"


def test_for_each_cannot_be_sensitive_though_count_can(bench):
    keyed = thing("a", 'for_each = sensitive(toset(["x"]))')
    assert errors(bench.plan(keyed)) == ["Invalid for_each argument"]
    assert actions(bench.plan(thing("a", "count = sensitive(1)"))) == {"a[0]": "create"}


def test_ephemeral_and_write_only_values_reach_no_file(either):
    def holders():
        roots = (either.folder, Path(os.environ["XDG_CACHE_HOME"]))
        files = (path for root in roots for path in root.rglob("*") if path.is_file())
        return [path for path in files if b"token-of-vault" in path.read_bytes()]

    plan = either.plan(LEASE, thing("a", PASSWORD), thing("b", "value = scripted_thing.a.id"))
    either.run(either.root.documents.save_plan(plan, either.folder / "saved"))
    either.world.on("apply", "b", gate="b")
    applying = either.start_applying(plan)
    either.world.wait_for("apply", "b")
    midway = holders()
    either.world.open_gate("b")
    assert not applying.result().failed
    assert either.world.calls("apply", "a")[0]["config"]["password"] == "token-of-vault"
    assert midway + holders() == []
    assert "token-of-vault" not in repr(plan.changes) + repr(either.events)


def test_an_ephemeral_value_is_refused_where_it_would_be_stored(bench):
    plan = bench.plan(LEASE, thing("a", "value = ephemeral.scripted_lease.l.token"))
    assert errors(plan) == ["Ephemeral value would be stored"]


@pytest.mark.parametrize("attribute", ["", ".token"])
def test_an_ephemeral_resource_triggers_no_replacement(bench, attribute):
    triggers = f"replace_triggered_by = [ephemeral.scripted_lease.l{attribute}, scripted_thing.a]"
    follower = thing("b", lifecycle(triggers))
    bench.apply(LEASE, thing("a"), follower)
    assert actions(bench.plan()) == {}
    plan = bench.plan(LEASE, thing("a", 'value = "new"'), follower)
    assert actions(plan) == {"a": "update", "b": "delete-then-create"}


def test_a_write_only_value_reaches_an_update_though_its_changes_are_ignored(bench):
    bench.apply(thing("a"))
    ignoring = lifecycle("ignore_changes = [password]")
    bench.apply(LEASE, thing("a", 'value = "new"', PASSWORD, ignoring))
    assert bench.world.calls("apply")[0]["config"]["password"] == "token-of-vault"


def test_a_lease_is_renewed_while_it_is_in_use_and_closed_after_a_failure(either):
    lease = block('ephemeral "scripted_lease" "l"', 'name = "vault"', "renew_after = 0.02")
    plan = either.plan(lease, thing("a", PASSWORD))
    assert [len(either.world.calls(call)) for call in ("open", "close")] == [1, 1]
    either.world.on("apply", gate="a", fail="Refused")
    applying = either.start_applying(plan)
    either.world.wait_for("renew", count=2)
    either.world.open_gate("a")
    assert errors(applying.result()) == ["Refused"]
    last = either.world.calls()[-1]
    assert last["call"] == "close"
    assert f'"renewals": {len(either.world.calls("renew"))}' in last["private"]
