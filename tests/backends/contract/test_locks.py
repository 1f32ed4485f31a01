"""On every backend one run holds the lock, and no run replaces another's state."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from iac_core.backends.conflicts import WriteConflict
from iac_core.backends.locks import Locking, StateLocked
from iac_core.backends.versioned import VersionedClient
from iac_core.diagnostics import DiagnosticError
from tests.support.states import add, names, state_of
from tests.support.stores import on, on_all

on_lasting_locks = on_all(but=("local", "pg"))
# moto checks a condition and then writes, with no lock around the two.
on_atomic_servers = on_all(but=("s3", "s3_dynamodb"))


@on_all()
@pytest.mark.parametrize("before", [[], ["t.a"]])
def test_a_second_run_is_refused_until_the_first_has_unlocked(shared, before):
    if before:
        add(shared.state_manager(), *before)
    with shared.state_manager().locked("first"):
        with pytest.raises(StateLocked):
            shared.state_manager().lock("second")
        assert names(shared.state_manager().read()) == before
    assert names(add(shared.state_manager(), "t.b")) == [*before, "t.b"]


@on_atomic_servers
def test_runs_that_start_together_each_get_their_turn_and_lose_nothing(shared):
    managers = {f"t.run{number}": shared.state_manager() for number in range(4)}
    start = Barrier(len(managers))

    def run(name):
        start.wait()
        with managers[name].locked("apply", Locking(timeout=120)):
            state = managers[name].read()
            state.objects |= state_of(name).objects
            managers[name].write(state)

    with ThreadPoolExecutor(len(managers)) as pool:
        list(pool.map(run, managers))
    stored = shared.state_manager().read()
    assert (names(stored), stored.serial) == (list(managers), len(managers))


@on_lasting_locks
def test_a_dead_runs_lock_names_its_holder_and_is_released_by_its_id_alone(shared):
    shared.state_manager().lock("OperationTypeApply")
    with pytest.raises(StateLocked, match="force-unlock") as locked:
        shared.state_manager().lock("test")
    holder = locked.value.holder
    assert holder.operation == "OperationTypeApply" and "@" in holder.who
    with pytest.raises(DiagnosticError):
        shared.state_manager().force_unlock("another")
    with pytest.raises(StateLocked):
        shared.state_manager().lock("test")
    shared.state_manager().force_unlock(holder.id)
    assert names(add(shared.state_manager(), "t.a")) == ["t.a"]


@on_lasting_locks
def test_a_run_whose_lock_was_forced_neither_writes_nor_releases_the_next_lock(shared):
    add(ours := shared.state_manager(), "t.a")
    ours.lock("apply")
    ours.read()
    shared.state_manager().force_unlock(ours.lock_id)
    with shared.state_manager().locked("theirs"):
        with pytest.raises(WriteConflict, match="no longer holds the lock"):
            ours.write(state_of("t.ours"))
        ours.unlock()
        with pytest.raises(StateLocked, match="theirs"):
            shared.state_manager().lock("test")
    assert names(ours.read()) == ["t.a"]


@on("azurerm", "gcs", "kubernetes", "consul")
@pytest.mark.parametrize("before", [[], ["t.a"]])
def test_the_server_refuses_a_write_that_a_colleague_overtakes(shared, before, monkeypatch):
    if before:
        add(shared.state_manager(), *before)
    (ours := shared.state_manager()).lock("apply")
    ours.read()
    check = VersionedClient._check_lock

    def overtaken(client):
        check(client)
        monkeypatch.setattr(VersionedClient, "_check_lock", check)
        shared.state_manager().force_unlock(ours.lock_id)
        add(shared.state_manager(), "t.theirs")

    monkeypatch.setattr(VersionedClient, "_check_lock", overtaken)
    with pytest.raises(WriteConflict):
        ours.write(state_of("t.ours"))
    ours.unlock()
    assert names(ours.read()) == [*before, "t.theirs"]


@on_all()
@pytest.mark.parametrize("before", [[], ["t.a"]])
def test_without_locks_a_state_that_another_run_has_written_is_never_replaced(shared, before):
    if before:
        add(shared.state_manager(), *before)
    (ours := shared.state_manager()).read()
    shared.state_manager().write(state_of("t.theirs"))
    with pytest.raises(WriteConflict, match="has changed the state"):
        ours.write(state_of("t.ours"))
    assert names(ours.read()) == ["t.theirs"]


@on_all()
def test_a_write_whose_answer_was_lost_is_not_taken_for_another_runs(shared, monkeypatch):
    manager = shared.state_manager()
    # A client that keeps a version must not learn the new one.
    writer = getattr(manager._client, "_object", manager._client)
    method = "put" if writer is manager._client else "write"
    write = getattr(type(writer), method)

    def unanswered(*arguments):
        write(*arguments)
        raise OSError("timed out")

    with manager.locked("apply"):
        with monkeypatch.context() as patch, pytest.raises(DiagnosticError, match="timed out"):
            patch.setattr(type(writer), method, unanswered)
            manager.write(state_of("t.a"))
        manager.write(state_of("t.a", "t.b"))
    assert names(manager.read()) == ["t.a", "t.b"]
