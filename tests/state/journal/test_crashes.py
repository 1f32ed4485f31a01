"""Recovery from what a kill or a power cut would leave, at every write of a mixed apply."""

import asyncio
import os
import random
import stat
import threading

import pytest

from iac_core.backends import recorder as recording
from iac_core.backends.recorder import StateRecorder
from iac_core.diagnostics import Diagnostics
from tests.support.states import Folder, add, at, thing


class Disk:
    """Watches one folder, and keeps an image of it around each call that changes it."""

    def __init__(self, path, patch, promises, dice):
        self.images = {}
        self._path, self._promises, self._dice = path, promises, dice
        self._lock, self._open = threading.RLock(), []
        self._synced_names = self._names()
        self._synced = {inode: (path / name).read_bytes() for name, inode in self._names().items()}
        for name in ("pwrite", "replace", "unlink", "fsync", "fdatasync"):
            patch.setattr(os, name, self._watched(name, getattr(os, name)))

    def _names(self):
        files = [path for path in self._path.iterdir() if path.is_file()]
        # Held open, so that no later file gets the same inode.
        self._open += [path.open("rb") for path in files if path.stat().st_ino not in self._seen()]
        return {path.name: path.stat().st_ino for path in files}

    def _seen(self):
        return {os.fstat(file.fileno()).st_ino for file in self._open}

    def _watched(self, name, call):
        def watched(target, *arguments):
            with self._lock:
                self._take_images()
                if name == "pwrite":
                    data, offset = arguments
                    call(target, data[: self._dice.randrange(len(data))], offset)
                    self._take_images()
                result = call(target, *arguments)
                if name.endswith("sync"):
                    self._note_sync(target)
                self._take_images()
                return result

        return watched

    def _note_sync(self, descriptor):
        status = os.fstat(descriptor)
        if stat.S_ISDIR(status.st_mode):
            self._synced_names = self._names()
        else:
            self._synced[status.st_ino] = os.pread(descriptor, status.st_size, 0)

    def _take_images(self):
        promised, names = self._promises(), self._names()
        killed = {name: (self._path / name).read_bytes() for name in names}
        cut = [
            {name: self._synced.get(inode, b"") for name, inode in listing.items()}
            for listing in (names, self._synced_names)
        ]
        for files in (killed, *cut):
            kept = {
                n: data for n, data in files.items() if n.endswith(("tfstate", "journal", "up"))
            }
            self.images[frozenset(kept.items())] = promised

    def close(self):
        for file in self._open:
            file.close()


class Script:
    """Steps on separate resources. Each has the contents that its resource goes through."""

    def __init__(self, dice):
        self._dice = dice
        self.kinds = ["create", "update", "delete", "replace", "provision", "forget"] * 2
        dice.shuffle(self.kinds)
        self.addresses = [at(f'module.m["{n}"].terraform_data.r[{n}]') for n in range(12)]
        self.existing = [a for a, k in self.steps() if k not in ("create", "provision")]
        self.stages = {
            address: [{address: thing(str(address))} if address in self.existing else {}]
            for address in self.addresses
        }
        self._recorded = dict.fromkeys(self.addresses, 0)
        self._intended = {}

    def steps(self):
        return zip(self.addresses, self.kinds, strict=True)

    def promises(self):
        # Read in this order, a step that ends meanwhile only makes them weaker.
        return dict(self._intended), dict(self._recorded)

    async def run(self, manager):
        recorder = StateRecorder(manager, manager.read(), Diagnostics())
        await recorder.start()
        slots = asyncio.Semaphore(4)
        await asyncio.gather(*(self._step(recorder, slots, *step) for step in self.steps()))
        await recorder.finish()

    async def _step(self, recorder, slots, address, kind):
        deposed, old = at(str(address), "0badf00d"), thing(str(address))
        operations = {
            "create": [(address, {address: thing("new")})],
            "update": [(address, {address: thing("changed", private=b"\0\n")})],
            "delete": [(address, {address: None})],
            "forget": [(None, {address: None})],
            "provision": [
                (address, {address: thing("new", tainted=True)}),
                (None, {address: thing("new")}),
            ],
            "replace": [
                (address, {address: thing("new"), deposed: old}),
                (deposed, {deposed: None}),
            ],
        }[kind]
        async with slots:
            for subject, changes in operations:
                stages = self.stages[address]
                if subject:
                    await recorder.intend(subject, "create")
                    self._intended[address] = subject, len(stages)
                for _ in range(self._dice.randrange(40)):
                    await asyncio.sleep(0)
                stages.append({a: s for a, s in (stages[-1] | changes).items() if s})
                await recorder.record(changes, subject)
                self._recorded[address] = len(stages) - 1

    def check(self, state, named, promises):
        intended, recorded = promises
        for address, stages in self.stages.items():
            found = {a: s for a, s in state.objects.items() if a.instance == address.instance}
            assert found in stages[recorded[address] :], f"a result for {address} was lost"
            subject, awaited = intended.get(address, (None, 0))
            if stages.index(found) < awaited:
                assert str(subject) in named, f"{subject} was in flight, and is not named"


def recover(path, image):
    folder = Folder(path)
    for name, data in image:
        (path / name).write_bytes(data)
    manager, diagnostics = folder.state_manager(), Diagnostics()
    with manager.locked("plan"):
        state = manager.recover(diagnostics)
    assert state.objects == folder.state_manager().read().objects
    assert not any("not folded" in diagnostic.summary for diagnostic in diagnostics)
    return state, {diagnostic.address for diagnostic in diagnostics}


def watch(path, promises, dice, work):
    with pytest.MonkeyPatch.context() as patch:
        disk = Disk(path, patch, promises, dice)
        work()
    disk.close()
    return disk.images


@pytest.fixture
def crashed(request, folder, monkeypatch):
    """A script, and each image that its apply could leave, with what had been promised by then."""
    for name in ("fsync", "fdatasync"):
        monkeypatch.setattr(os, name, lambda descriptor: None)
    monkeypatch.setattr(recording, "SAVE_SECONDS", 0.001)
    dice = random.Random(request.param)
    script, manager = Script(dice), folder.state_manager()
    add(manager, *map(str, script.existing))
    with manager.locked("apply"):
        images = watch(folder.path, script.promises, dice, lambda: asyncio.run(script.run(manager)))
    return script, images


@pytest.mark.parametrize("crashed", range(3), indirect=True)
def test_no_finished_operation_is_lost_and_each_in_flight_is_named(crashed, tmp_path):
    script, images = crashed
    assert len(images) > 20
    for number, (image, promises) in enumerate(images.items()):
        script.check(*recover(tmp_path / str(number), image), promises)


@pytest.mark.parametrize("crashed", [3], indirect=True)
def test_a_crash_during_recovery_loses_nothing_either(crashed, tmp_path):
    script, images = crashed
    for number, (image, promises) in enumerate(list(images.items())[::4]):
        folder = Folder(tmp_path / str(number))
        for name, data in image:
            (folder.path / name).write_bytes(data)
        with (manager := folder.state_manager()).locked("plan"):
            again = watch(
                folder.path,
                tuple,
                random.Random(number),
                lambda s=manager: s.recover(Diagnostics()),
            )
        for inner, second in enumerate(again):
            script.check(*recover(tmp_path / f"{number}-{inner}", second), promises)
