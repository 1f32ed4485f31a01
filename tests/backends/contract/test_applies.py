"""On every backend an apply keeps its results through an outage, a lost lock and a kill."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from iac_core.backends.locks import StateLocked
from iac_core.diagnostics import DiagnosticError
from tests.support.command import iac_tui
from tests.support.recording import apply, create, plan
from tests.support.states import add, at, names, wait_until
from tests.support.stores import on_all

WAITING = """
resource "terraform_data" "ours" {
  provisioner "local-exec" { command = "touch held; until [ -e go ]; do sleep 0.02; done" }
}
"""


@pytest.fixture(autouse=True)
def no_background_writes(monkeypatch):
    monkeypatch.setattr("iac_core.backends.recorder.SAVE_SECONDS", 600)


def run(folder, *words):
    return iac_tui(folder.path, *words, environ=folder.environ)


def apply_during(folder, event):
    """`event` is called while the apply is creating `terraform_data.ours`."""
    (folder.path / "main.tf").write_text(WAITING)
    held = folder.path / "held"

    def meanwhile():
        try:
            wait_until(held.exists)
            event()
        finally:
            (folder.path / "go").touch()

    with ThreadPoolExecutor(1) as pool:
        happening = pool.submit(meanwhile)
        done = run(folder, "apply", "-auto-approve")
        was_held = held.exists()
        held.touch()
        assert was_held, done.text
        happening.result()
    return done


def force_unlock(folder):
    with pytest.raises(StateLocked) as locked:
        folder.state_manager().lock("test")
    folder.state_manager().force_unlock(locked.value.holder.id)


@on_all()
def test_an_outage_that_passes_in_mid_apply_costs_nothing(store, shared):
    def brief_outage():
        with store.outage():
            pass

    done = apply_during(shared, brief_outage)
    assert done.code == 0, done.text
    assert plan(shared) == (["terraform_data.ours"], "")


@on_all()
def test_results_that_an_outage_kept_from_the_state_are_stored_by_the_next_run(store, shared):
    with ExitStack() as outage:
        done = apply_during(shared, lambda: outage.enter_context(store.outage()))
    assert done.code == 1 and "Cannot save the state" in done.text
    assert "ours" in (shared.path / "errored.tfstate").read_text()
    assert names(shared.state_manager().read()) == []
    if store.type not in ("local", "pg"):
        assert "lock ID" in done.text
        force_unlock(shared)
    again = run(shared, "plan", "-detailed-exitcode", "-lock-timeout=30s")
    assert again.code == 0, again.text
    assert names(shared.state_manager().read()) == ["terraform_data.ours"]


@on_all(but=("local",))
def test_an_outage_gives_no_empty_state(store, shared):
    manager = shared.state_manager()
    with store.outage(), pytest.raises(DiagnosticError, match="read the state"):
        manager.read()


@on_all()
def test_an_apply_that_lost_its_lock_leaves_a_colleagues_state_alone(store, shared, tmp_path):
    (colleague := store.folder(tmp_path / "colleague")).init()

    def take_over():
        if store.type == "local":
            (tmp_path / "states/main.tfstate").unlink()
        elif store.type == "pg":
            with store.outage():
                pass
        else:
            force_unlock(colleague)
        (manager := colleague.state_manager()).lock("wait", timeout=30)
        manager.unlock()
        add(manager, "terraform_data.theirs")

    done = apply_during(shared, take_over)
    assert done.code == 1 and "Do not push that copy" in " ".join(done.text.split())
    assert "ours" in (shared.path / "errored.tfstate").read_text()
    assert names(colleague.state_manager().read()) == ["terraform_data.theirs"]


@on_all()
def test_the_journal_of_a_killed_run_gives_its_results_to_the_next(store, tmp_path):
    # A copy of the folder must hold the journal, which is beside a local state.
    changes = {"path": None} if store.type == "local" else {}
    folder = store.folder(tmp_path / "work", **changes)
    manager = folder.init().state_manager("default")

    async def steps(recorder):
        await create(recorder)
        await recorder.intend(at("t.running"), "create")
        shutil.copytree(folder.path, tmp_path / "killed")
        manager.commit = lambda version: None

    apply(manager, steps)
    killed = store.folder(tmp_path / "killed", **changes)
    assert names(killed.state_manager().read()) == []
    objects, said = plan(killed)
    assert objects == names(killed.state_manager().read()) == ["t.done"]
    assert "create of t.running" in said
