"""Applies and plans, as far as the state and its journal can tell."""

import asyncio

from iac_core.backends.locks import Locking
from iac_core.backends.recorder import StateRecorder
from iac_core.diagnostics import Diagnostics
from tests.support.states import at, names, thing


def apply(manager, steps):
    """Returns the text of the run's diagnostics."""

    async def run():
        recorder = StateRecorder(manager, manager.recover(diagnostics), diagnostics)
        await recorder.start()
        try:
            await steps(recorder)
        finally:
            await recorder.finish()

    diagnostics = Diagnostics()
    with manager.locked("apply"):
        asyncio.run(run())
    return text(diagnostics)


def text(diagnostics):
    return "\n".join(f"{d.severity.value} {d.summary}: {d.detail}" for d in diagnostics)


async def create(recorder, name="t.done"):
    await recorder.intend(at(name), "create")
    await recorder.record({at(name): thing(name)}, at(name))


def plan(folder, lock=True):
    manager, diagnostics = folder.state_manager(), Diagnostics()
    with manager.locked("plan", Locking(lock)):
        return names(manager.recover(diagnostics)), text(diagnostics)
