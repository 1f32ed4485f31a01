"""Each backend, shared with the real OpenTofu."""

import os

import pytest

from iac_core.backends.conflicts import WriteConflict
from iac_core.backends.locks import StateLocked
from iac_core.diagnostics import DiagnosticError
from tests.support.states import add, names, state_of

LASTING = ["s3-lock-file", "s3-dynamodb", "http"]
WITH_WORKSPACES = ["local", "s3-dynamodb", "pg"]


@pytest.fixture
def shared(request, folder):
    use = request.getfixturevalue
    match request.param:
        case "local":
            settings = 'backend "local" {\npath = "states/main.tfstate"\nworkspace_dir = "more"\n}'
        case "s3-lock-file":
            settings = use("aws").backend("use_lockfile = true", 'lock_tags = { a = "b c" }')
        case "s3-dynamodb":
            settings = use("aws").backend(f'dynamodb_table = "{use("aws").name}"')
        case "pg":
            schema = f'odd \\" % {{table}}; {os.urandom(4).hex()}'
            settings = (
                f'backend "pg" {{\nconn_str = "{use("postgres")}"\nschema_name = "{schema}"\n}}'
            )
        case "http":
            lines = (f'{name}address = "{use("server").url}"' for name in ("", "lock_", "unlock_"))
            settings = "\n".join(['backend "http" {', *lines, "}"])
    folder.configure(settings).init()
    return folder


def each(kinds):
    return pytest.mark.parametrize("shared", kinds, indirect=True)


def assert_tofu_is_refused(folder):
    refused = folder.tofu("apply", "-auto-approve", check=False)
    assert refused.returncode and "acquiring the state lock" in refused.stderr


@each(["local", "pg", *LASTING])
def test_the_tools_take_turns_and_each_is_refused_while_the_other_holds_the_lock(shared):
    manager = shared.state_manager()
    with manager.locked("test"):
        assert_tofu_is_refused(shared)
        manager.write(manager.read())
        assert_tofu_is_refused(shared)
    first = add(manager, "terraform_data.ours")
    with shared.tofu_applying(), pytest.raises(StateLocked):
        manager.lock("test")
    last = add(shared.state_manager(), "terraform_data.more")
    assert names(last) == [f"terraform_data.{name}" for name in ("more", "ours", "theirs")]
    assert shared.listed() == names(last)
    assert (last.lineage, last.serial > first.serial + 1) == (first.lineage, True)


@each(["local", "pg", *LASTING])
def test_a_lock_before_the_first_state_keeps_us_out_too(shared):
    with shared.tofu_applying(), pytest.raises(StateLocked):
        shared.state_manager().lock("test")
    assert names(shared.state_manager().read()) == ["terraform_data.theirs"]


@each(LASTING)
def test_a_dead_runs_lock_is_released_by_its_id_alone_and_by_either_tool(shared):
    def abandon_a_lock():
        shared.state_manager().lock("OperationTypeApply")
        with pytest.raises(StateLocked, match="force-unlock") as locked:
            shared.state_manager().lock("test")
        assert locked.value.holder.operation == "OperationTypeApply"
        return locked.value.holder.id

    id = abandon_a_lock()
    with pytest.raises(DiagnosticError):
        shared.state_manager().force_unlock("another")
    shared.state_manager().force_unlock(id)
    shared.tofu("force-unlock", "-force", abandon_a_lock())
    add(shared.state_manager(), "terraform_data.ours")


@each(LASTING)
def test_a_run_whose_lock_was_forced_neither_writes_nor_releases_the_next_lock(shared):
    add(ours := shared.state_manager(), "t.a")
    ours.lock("apply")
    ours.read()
    with pytest.raises(StateLocked) as locked:
        shared.state_manager().lock("test")
    shared.state_manager().force_unlock(locked.value.holder.id)
    with shared.state_manager().locked("theirs"):
        with pytest.raises(WriteConflict, match="no longer holds the lock"):
            ours.write(state_of("t.ours"))
        ours.unlock()
        with pytest.raises(StateLocked, match="theirs"):
            shared.state_manager().lock("test")
    assert names(ours.read()) == ["t.a"]


@each(["local", "pg", *LASTING])
@pytest.mark.parametrize("before", [[], ["t.a"]])
def test_a_state_that_another_run_has_written_is_never_replaced(shared, before):
    if before:
        add(shared.state_manager(), *before)
    (ours := shared.state_manager()).read()
    shared.state_manager().write(state_of("t.theirs"))
    with pytest.raises(WriteConflict, match="has changed the state"):
        ours.write(state_of("t.ours"))
    assert names(ours.read()) == ["t.theirs"]


@each(["local", "pg", *LASTING])
def test_a_write_whose_answer_was_lost_is_not_taken_for_another_runs(shared, monkeypatch):
    manager = shared.state_manager()
    put = type(manager._client).put

    def unanswered(*arguments):
        put(*arguments)
        raise OSError("timed out")

    with manager.locked("apply"):
        with monkeypatch.context() as patch, pytest.raises(DiagnosticError, match="timed out"):
            patch.setattr(type(manager._client), "put", unanswered)
            manager.write(state_of("t.a"))
        manager.write(state_of("t.a", "t.b"))
    assert names(manager.read()) == ["t.a", "t.b"]


@each(WITH_WORKSPACES)
def test_workspaces_are_shared_and_locked_apart(shared):
    backend = shared.open()
    backend.create_workspace("ours")
    shared.tofu("workspace", "new", "theirs")
    assert backend.workspaces() == ["default", "ours", "theirs"]
    with backend.state_manager("theirs").locked("test"):
        add(backend.state_manager("ours"), "terraform_data.a")
    shared.tofu("workspace", "select", "ours")
    assert shared.listed() == ["terraform_data.a"]
    with pytest.raises(DiagnosticError, match=r"terraform_data\.a"):
        backend.delete_workspace("ours")
    backend.delete_workspace("ours", force=True)
    backend.delete_workspace("theirs")
    assert backend.workspaces() == ["default"]


@each(["http"])
def test_the_http_backend_has_no_workspaces(shared):
    with pytest.raises(DiagnosticError, match="holds one state"):
        shared.open().create_workspace("other")
