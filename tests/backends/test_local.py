import os
import subprocess
import sys
import threading

import pytest
from msgspec.structs import replace

from iac_core.backends.locks import Locking, StateLocked
from iac_core.backends.workspaces import current_workspace, select_workspace
from iac_core.diagnostics import DiagnosticError, Diagnostics
from iac_core.state.file.codec import decode_state
from tests.support.states import add, mode, names, state_of, wait_until


def files(folder):
    return {path.name: path.read_bytes() for path in folder.path.iterdir()}


def test_a_run_that_only_reads_leaves_nothing_behind(folder):
    before, manager = files(folder), folder.state_manager()
    with manager.locked("plan"):
        assert manager.recover(Diagnostics()).lineage == ""
    assert files(folder) == before


def test_the_backup_is_the_state_that_a_run_began_with_and_both_are_private(folder):
    manager, path = folder.state_manager(), folder.path / "terraform.tfstate"
    add(manager, "t.a")
    path.chmod(0o644)
    with manager.locked("apply"):
        manager.write(state_of("t.b"))
        manager.write(state_of("t.c"))
    backup = folder.path / "terraform.tfstate.backup"
    assert names(decode_state(backup.read_bytes(), "backup")) == ["t.a"]
    assert mode(path) == mode(backup) == 0o600


def test_the_serial_rises_only_with_a_change(folder):
    serials = [add(folder.state_manager(), name).serial for name in ("t.a", "t.a", "t.b")]
    assert serials == [1, 1, 2]


def test_dated_backups_never_replace_each_other(folder):
    add(manager := folder.state_manager(), "t.a")
    first, second = manager.back_up(), manager.back_up()
    assert first != second and first.read_bytes() == manager.current.data


def test_a_linked_state_stays_a_link_and_a_hard_link_keeps_its_content(folder, tmp_path):
    (folder.path / "terraform.tfstate").symlink_to(real := tmp_path / "real.tfstate")
    add(folder.state_manager(), "t.a")
    os.link(real, snapshot := tmp_path / "snapshot")
    add(folder.state_manager(), "t.b")
    assert (folder.path / "terraform.tfstate").is_symlink()
    assert names(decode_state(real.read_bytes(), "real")) == ["t.a", "t.b"]
    assert names(decode_state(snapshot.read_bytes(), "snapshot")) == ["t.a"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:50], "damaged"),
        (lambda data: b"", "empty"),
        (lambda data: data.replace(b'"version":4', b'"version":5'), "too new"),
    ],
)
def test_a_bad_state_is_refused_and_left_untouched(folder, damage, message):
    add(folder.state_manager(), "t.a"), add(folder.state_manager(), "t.b")
    path = folder.path / "terraform.tfstate"
    path.write_bytes(damage(path.read_bytes()))
    before = files(folder)
    with (
        pytest.raises(DiagnosticError, match=message),
        (manager := folder.state_manager()).locked("apply"),
    ):
        manager.write(state_of("t.c"))
    assert files(folder) == before


def test_a_state_that_was_deleted_starts_afresh_despite_its_backup(folder):
    add(folder.state_manager(), "t.a"), add(folder.state_manager(), "t.b")
    (folder.path / "terraform.tfstate").unlink()
    assert names(add(folder.state_manager(), "t.c")) == ["t.c"]


def test_a_lock_names_its_holder_and_can_be_waited_for(folder):
    first, second = folder.state_manager(), folder.state_manager()
    first.lock("apply")
    folder.state_manager().read()
    with pytest.raises(StateLocked) as locked:
        second.lock("plan", 600, give_up=lambda: True)
    assert locked.value.holder.operation == "apply"
    threading.Timer(0.1, first.unlock).start()
    with second.locked("plan", Locking(timeout=600)), pytest.raises(StateLocked):
        folder.state_manager().lock("plan")


@pytest.mark.parametrize("writes", [True, False])
def test_an_opentofu_that_waited_never_acts_on_a_file_that_is_gone(folder, writes):
    (folder.path / "main.tf").write_text('resource "terraform_data" "theirs" {}')
    log, manager = folder.path / "log", folder.state_manager()
    folder.environ |= {"TF_LOG": "trace", "TF_LOG_PATH": str(log)}
    manager.lock("apply")
    with folder.tofu_running("apply", "-auto-approve", "-lock-timeout=100s") as waiter:
        wait_until(lambda: log.exists() and "Filesystem: locking" in log.read_text())
        if writes:
            manager.write(state_of("terraform_data.ours"))
        manager.unlock()
        assert "Creating" not in waiter.communicate(timeout=120)[0] and waiter.returncode
    assert names(manager.read()) == ["terraform_data.ours"][:writes]


def test_state_out_leaves_the_state_that_was_read(folder):
    add(folder.open(state_path="in").state_manager("default"), "t.a")
    add(folder.open(state_path="in", state_out="out", backup="-").state_manager("default"), "t.b")
    assert sorted(files(folder)) == ["backend.tf", "in", "out"]
    assert [names(decode_state(files(folder)[n], n)) for n in ("in", "out")] == [
        ["t.a"],
        ["t.a", "t.b"],
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"lineage": "elm"}, "elm"), ({"serial": 0}, "newer"), ({"objects": {}}, "same serial")],
)
def test_a_push_that_could_lose_something_needs_force(folder, change, message):
    pushed = replace(add(manager := folder.state_manager(), "t.a"), **change)
    with pytest.raises(DiagnosticError, match=message):
        manager.push(pushed)
    manager.push(pushed, force=True)
    assert (manager.read().lineage, manager.read().objects) == (pushed.lineage, pushed.objects)


def test_the_environment_outranks_the_selected_workspace(tmp_path):
    select_workspace(tmp_path, {"TF_DATA_DIR": "data"}, "side")
    assert current_workspace(tmp_path, {}) == "default"
    assert current_workspace(tmp_path, {"TF_DATA_DIR": "data"}) == "side"
    assert current_workspace(tmp_path, {"TF_DATA_DIR": "data", "TF_WORKSPACE": "env"}) == "env"


@pytest.mark.parametrize("name", ["", "..", "a/b", "a b"])
def test_a_workspace_name_is_one_part_of_a_path(folder, name):
    with pytest.raises(DiagnosticError, match="Invalid workspace name"):
        folder.open().create_workspace(name)


def test_reading_a_local_state_imports_no_more_than_it_needs(folder):
    add(folder.state_manager(), "t.a")
    script = (
        "import pathlib, sys; from iac_core.backends.setup import open_backend;"
        "open_backend(pathlib.Path(), {}, None, None, None).state_manager('default').recover(None);"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=folder.path, text=True)
    heavy = {"asyncio", "boto3", "cryptography", "hashlib", "lark", "psycopg", "urllib3"}
    assert not {*heavy, "iac_core.hcl.eval.evaluate", "iac_core.state.journal.file"} & set(
        loaded.split()
    )
