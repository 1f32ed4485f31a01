import asyncio
import errno
import os
import shutil
from zlib import crc32

import pytest

from iac_core import disk
from iac_core.backends import recorder as recording
from iac_core.backends.recorder import StateRecorder
from iac_core.diagnostics import DiagnosticError, Diagnostics
from iac_core.state.file.codec import decode_state
from tests.support.recording import apply, create, plan
from tests.support.states import Folder, add, at, mode, names, thing, wait_until


@pytest.fixture(autouse=True)
def no_background_writes(monkeypatch):
    monkeypatch.setattr(recording, "SAVE_SECONDS", 600)


@pytest.fixture
def killed(folder, tmp_path):
    """A copy of a folder, from when t.done had been created and t.running was being."""

    async def steps(recorder):
        await create(recorder)
        await recorder.intend(at("t.running"), "create")
        shutil.copytree(folder.path, tmp_path / "copy")

    apply(folder.state_manager(), steps)
    return Folder(tmp_path / "copy")


def journal(folder):
    return folder.path / "terraform.tfstate.journal"


def test_what_was_in_flight_is_named_until_the_next_apply(killed):
    assert mode(journal(killed)) == 0o600
    for _ in range(2):
        objects, said = plan(killed)
        assert objects == ["t.done"] and "create of t.running" in said
    apply(killed.state_manager(), lambda recorder: create(recorder, "t.running"))
    assert plan(killed) == (["t.done", "t.running"], "") and not journal(killed).exists()


def test_without_the_lock_results_are_seen_but_nothing_is_written(killed):
    before = journal(killed).read_bytes()
    assert plan(killed, lock=False)[0] == ["t.done"]
    assert names(killed.state_manager().read()) == [] and journal(killed).read_bytes() == before


def test_a_journal_is_kept_and_not_folded_into_a_state_that_another_has_changed(killed):
    before = journal(killed).read_bytes()
    add(killed.state_manager(), "t.theirs")
    objects, said = plan(killed)
    assert objects == ["t.theirs"] and "not folded" in said and "t.done" in said
    said = apply(killed.state_manager(), lambda recorder: create(recorder, "t.next"))
    (kept,) = killed.path.glob("*.kept")
    assert kept.read_bytes() == before and kept.name in said


@pytest.mark.parametrize("torn", [b'0badc0de [{"ty', b'\0\0\0\0ent"}]\n'])
def test_a_line_torn_in_the_room_at_the_end_is_left_out(killed, torn):
    data = journal(killed).read_bytes()
    lines = data.rstrip(b"\0")
    assert lines != data
    journal(killed).write_bytes((lines + torn).ljust(len(data), b"\0"))
    objects, said = plan(killed)
    assert objects == ["t.done"] and "create of t.running" in said


def newer(data):
    header = b'{"journal":3}'
    return b"%08x %b\n" % (crc32(header), header)


@pytest.mark.parametrize(
    ("damage", "message"),
    [(newer, "version 3"), (lambda data: data.replace(b"result", b"resolt"), "damaged")],
)
def test_a_newer_or_damaged_journal_is_refused_and_left(killed, damage, message):
    journal(killed).write_bytes(data := damage(journal(killed).read_bytes()))
    with pytest.raises(DiagnosticError, match=message):
        plan(killed)
    assert journal(killed).read_bytes() == data


def test_the_journal_of_a_living_run_is_left_to_it(folder):
    async def steps(recorder):
        await create(recorder)
        assert plan(folder, lock=False) == ([], "")
        other = folder.state_manager()
        with pytest.raises(DiagnosticError, match="Another apply"):
            await StateRecorder(other, other.read(), Diagnostics()).start()

    assert apply(folder.state_manager(), steps) == ""


def test_the_state_catches_up_while_an_operation_runs(folder, monkeypatch):
    monkeypatch.setattr(recording, "SAVE_SECONDS", 0.01)

    async def steps(recorder):
        await create(recorder)
        await asyncio.to_thread(wait_until, lambda: folder.state_manager().read().objects)

    assert apply(folder.state_manager(), steps) == ""


def test_concurrent_steps_share_a_sync(folder, monkeypatch):
    syncs = []

    async def steps(recorder):
        monkeypatch.setattr(disk, "sync", syncs.append)
        await asyncio.gather(*(create(recorder, f"t.r[{n}]") for n in range(10)))
        assert len(syncs) == 2

    apply(folder.state_manager(), steps)


def full(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_after_a_failed_write_nothing_starts_and_what_was_running_is_kept(folder):
    async def steps(recorder):
        await recorder.intend(at("t.running"), "create")
        with pytest.MonkeyPatch.context() as patch, pytest.raises(DiagnosticError, match="space"):
            patch.setattr(os, "pwrite", full)
            await create(recorder, "t.refused")
        assert recorder.broken
        await recorder.record({at("t.running"): thing()}, at("t.running"))

    assert "error Cannot record" in apply(folder.state_manager(), steps)
    assert plan(folder) == (["t.running"], "")


def test_if_nothing_can_be_written_the_objects_are_named_now_and_by_the_next_run(folder):
    with pytest.MonkeyPatch.context() as patch:

        async def steps(recorder):
            await create(recorder)
            await recorder.intend(at("t.late"), "create")
            patch.setattr(os, "pwrite", full)
            await recorder.record({at("t.late"): thing()}, at("t.late"))

        assert "  t.done\n  t.late\n" in apply(folder.state_manager(), steps)
    objects, said = plan(folder)
    assert objects == ["t.done"] and "create of t.late" in said


@pytest.mark.parametrize("pushed", [True, False])
def test_a_failed_upload_is_kept_for_a_push_or_the_next_run(folder, server, pushed):
    folder.configure(f'backend "http" {{\naddress = "{server.url}"\nretry_max = 0\n}}').init()
    (folder.path / "errored.tfstate").write_text("an earlier one")

    async def steps(recorder):
        await create(recorder)
        server.faults["POST"] = 503

    said = apply(folder.state_manager(), steps)
    (kept,) = folder.path.glob("errored.*.tfstate")
    assert f"state push {kept}" in said and mode(kept) == 0o600
    server.faults.clear()
    if pushed:
        folder.state_manager().push(decode_state(kept.read_bytes(), "kept"))
    assert plan(folder)[0] == names(folder.state_manager().read()) == ["t.done"]
    assert plan(folder)[1] == ""
