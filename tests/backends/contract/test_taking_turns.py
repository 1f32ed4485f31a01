"""Every backend shares its states, locks and workspaces with the real OpenTofu."""

import json

import pytest

from iac_core.backends.locks import StateLocked
from iac_core.backends.setup import record_path
from tests.support.states import add, large_state, names
from tests.support.stores import on, on_all


def assert_tofu_is_refused(folder):
    refused = folder.tofu("apply", "-auto-approve", check=False)
    assert refused.returncode and "lock" in refused.stderr, refused.stderr
    return refused.stderr


@on_all()
def test_the_tools_take_turns_and_each_is_refused_while_the_other_holds_the_lock(shared):
    manager = shared.state_manager()
    with manager.locked("test"):
        assert_tofu_is_refused(shared)
        manager.write(manager.read())
        assert "acquiring the state lock" in assert_tofu_is_refused(shared)
    first = add(manager, "terraform_data.ours")
    with shared.tofu_applying(), pytest.raises(StateLocked):
        manager.lock("test")
    last = add(shared.state_manager(), "terraform_data.more")
    assert names(last) == [f"terraform_data.{name}" for name in ("more", "ours", "theirs")]
    assert shared.listed() == names(last)
    assert (last.lineage, last.serial > first.serial + 1) == (first.lineage, True)


@on_all()
def test_a_folder_that_opentofu_initialised_has_our_hash_and_its_first_lock_holds(store, tmp_path):
    theirs, ours = (store.folder(tmp_path / name) for name in ("theirs", "ours"))
    theirs.tofu("init")
    with theirs.tofu_applying(), pytest.raises(StateLocked):
        theirs.state_manager().lock("test")
    assert names(theirs.state_manager().read()) == ["terraform_data.theirs"]
    ours.init()
    records = (json.loads(record_path(f.path, {}).read_text()) for f in (theirs, ours))
    assert len({record["backend"]["hash"] for record in records}) == 1


@on_all(but=("local", "pg"))
def test_each_tool_releases_the_others_lock_by_the_id_that_it_shows(shared):
    add(dead := shared.state_manager(), "terraform_data.ours")
    dead.lock("OperationTypeApply")
    assert dead.lock_id in assert_tofu_is_refused(shared)
    shared.tofu("force-unlock", "-force", dead.lock_id)
    with (manager := shared.state_manager()).locked("test"):
        assert names(manager.read()) == ["terraform_data.ours"]
    with shared.tofu_applying(is_killed=True), pytest.raises(StateLocked) as locked:
        manager.lock("test")
    assert locked.value.holder.operation == "OperationTypeApply"
    manager.force_unlock(locked.value.holder.id)
    assert "terraform_data.more" in names(add(manager, "terraform_data.more"))


@on_all()
def test_each_tool_reads_the_others_large_state(shared):
    with (manager := shared.state_manager()).locked("test"):
        manager.write(state := large_state())
    gone, *kept = names(state)
    shared.tofu("state", "rm", gone)
    stored = manager.read()
    assert names(stored) == kept
    assert all(o.attributes == state.objects[at].attributes for at, o in stored.objects.items())


@on_all(but=("http",))
def test_each_tool_finds_the_others_workspaces(shared):
    backend = shared.open()
    backend.create_workspace("ours")
    add(backend.state_manager("ours"), "terraform_data.a")
    shared.tofu("workspace", "new", "theirs")
    assert backend.workspaces() == ["default", "ours", "theirs"]
    shared.tofu("workspace", "select", "ours")
    assert shared.listed() == ["terraform_data.a"]
    backend.delete_workspace("theirs")
    assert shared.tofu("workspace", "list").stdout.split() == ["default", "*", "ours"]


@on("gcs", "kubernetes", "consul")
def test_terraform_shares_a_state_and_a_folder_that_it_initialised(store, shared, tmp_path):
    add(shared.state_manager(), "terraform_data.a", "terraform_data.b")
    given = {"gcs": "bucket", "kubernetes": "secret_suffix", "consul": "path"}[store.type]
    theirs = store.folder(tmp_path / "theirs", **{given: None})
    theirs.tofu("init", f"-backend-config={given}={store.settings[given]}", program="terraform")
    theirs.tofu("state", "rm", "terraform_data.a", program="terraform")
    assert names(theirs.state_manager().read()) == ["terraform_data.b"]
