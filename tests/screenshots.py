"""Takes the manual's pictures of the app on the demo: `make screenshots`."""

import asyncio
import os
import tempfile
from pathlib import Path
from unittest import mock

from msgspec.structs import replace

from iac_core.events import GraphBuilt, NodeChanged, NodeKind, Phase, Status
from iac_tui.demo.preparing import lay_applied, lay_edits
from iac_tui.session import stages
from iac_tui.session.progress import PhaseTime
from iac_tui.session.root_selection import RootSelection
from tests.support.app import opened
from tests.support.command import iac_tui
from tests.support.pictures import hold_still, picture

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SIZE = 136, 32
PACE = 1.2
MOMENT = 7.4
SERVER_ID = "5f0c2a9e"


def replayed(walk):
    """The real apply up to MOMENT, on a clock by which each step takes exactly the demo's pace."""
    ends, timed, nodes = {}, [], list(walk.nodes)
    for node in walk.order:
        start = max((ends[other] for other in walk.nodes[node].waits_for), default=0)
        log = walk.logs.get(node, [])
        steps = len(log) or walk.nodes[node].kind is NodeKind.CHANGE
        nodes[node] = replace(nodes[node], estimate=steps * PACE or None)
        ends[node] = end = start + steps * PACE
        timed.append((start, node, NodeChanged(node, Status.RUNNING, start)))
        timed += [(start + step * PACE, node, line) for step, line in enumerate(log)]
        timed.append((end, node, NodeChanged(node, Status.DONE, end)))
    timed.sort(key=lambda entry: entry[:2])
    return [GraphBuilt(Phase.APPLY, tuple(nodes)), *(e for at, _, e in timed if at <= MOMENT)]


async def take(folder):
    async def save(name):
        await hold_still(user)
        (IMAGES / f"{name}.svg").write_text(picture(user.app), encoding="utf-8")

    async with opened(folder, size=SIZE, roots=RootSelection()) as user:
        session = user.session
        await user.goes_to("± terraform_data.server")
        await user.press("w")
        await user.sees("Because")
        await save("review")

        await user.approves()
        await user.sees("Result")
        await user.settles()
        workflow, app = session.workflow, session.workflow.progress_of("app")
        events = replayed(app.walk)
        workflow.stage, workflow.busy = stages.Applying(workflow.stage.review), True
        workflow.begin(Phase.APPLY, session.roots.needs)
        workflow.progress_of("monitoring").begin(Phase.APPLY)
        workflow.progress.clock = lambda: MOMENT
        workflow.progress.phases[Phase.APPLY] = app.phases[Phase.APPLY] = PhaseTime(0)
        app.status = Status.RUNNING
        app.take(events)
        await save("apply")

        await user.press("2")
        await user.sees("Apply graph")
        await save("graph")


def main():
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        folder = Path(home, "shop")
        environ = {"HOME": home, "PATH": os.environ["PATH"]}
        with mock.patch.dict(os.environ, environ, clear=True):
            lay_applied(folder)
            for words in ["init"], ["apply", "-auto-approve", "-var=pace=0"]:
                with mock.patch(
                    "iac_core.providers.builtin.terraform_data.random_id", return_value=SERVER_ID
                ):
                    finished = iac_tui(folder, *words, "-all")
                assert finished.code == 0, finished.text
            lay_edits(folder)
            asyncio.run(take(folder))


if __name__ == "__main__":
    main()
