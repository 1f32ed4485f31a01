"""Times the app above many roots: `python -m tests.benchmarks.screen_roots [ROOTS]`.

Half of the roots are networks. Each of the others reads one, and calls a module that they share.
Keys are timed as in `screen.py`.
"""

import asyncio
import gc
import sys
import tempfile
import time
from pathlib import Path

import iac_tui  # noqa: F401 - sets Textual's frame rate, before Textual loads

# isort: split
from textual import events

from iac_tui.app import GC_THRESHOLDS
from iac_tui.screens.roots import RootsTab
from iac_tui.session import stages
from tests.benchmarks.screen import last_frame, print_times, time_keys
from tests.support.app import User, make_app
from tests.support.app_roots import Repository


async def time_keys_in_run(user, name):
    """The screen is never left alone in a run, so a key ends with the frame that shows its root."""
    app, session, walls, cpus = user.app, user.session, [], []
    while session.workflow.busy:
        await asyncio.sleep(0.1)
        names = list(session.roots.needs)
        if not names or not app.screen.is_active or not getattr(app.focused, "names", None):
            continue
        before, drawn = session.root, asyncio.Event()
        app.post_display_hook = lambda b=before, d=drawn: session.root is b or d.set()
        wall, cpu = time.monotonic(), time.thread_time()
        key = "G" if before.name == names[0] else "g"
        app.post_message(events.Key(key, key))
        await asyncio.wait_for(drawn.wait(), 30)
        walls.append(time.monotonic() - wall)
        cpus.append(time.thread_time() - cpu)
    print_times(name, walls, cpus)


async def until(condition):
    while not condition():
        await asyncio.sleep(0.02)


async def measure(repository):
    app = make_app(repository.top)
    session, workflow = app.session, app.session.workflow
    async with app.run_test(size=(140, 40)) as pilot:
        user = User(pilot)
        await until(lambda: session.roots.are_many)
        app.post_message(events.Key("0", "0"))
        await time_keys_in_run(user, "during init and plan")
        await last_frame(app, 0.2)
        assert isinstance(app.main.tab, RootsTab), app.main.tab
        await time_keys(user, "moving among the roots", ["j"] * 20 + ["pagedown", "G", "g"] * 3)
        await time_keys(user, "holding a root back", ["space"] * 10)
        await time_keys(user, "moving in the tree", ["1"] + ["j"] * 20 + ["pagedown", "G", "g"] * 3)
        await time_keys(user, "holding it in the tree", ["space"] * 10)
        await time_keys(user, "grouping", "bbb" * 3)
        await until(lambda: not session.runtime.busy)
        await time_keys(user, "searching", ["slash", *"stage42/", "escape"])
        await time_keys(user, "changing tabs", "0213151" * 2)
        await time_keys(user, "opening dialogs", ["o", "escape", "a", "escape"] * 3)
        await user.press("a")
        await user.sees("esc go back")
        app.post_message(events.Key("y", "y"))
        await until(lambda: workflow.is_applying)
        await time_keys_in_run(user, "during the apply")
        assert isinstance(workflow.stage, stages.Applied) and not workflow.stage.result.failed
        await time_keys(user, "in the result", "jk" * 10)
    session.runtime.close()


if __name__ == "__main__":
    gc.set_threshold(*GC_THRESHOLDS)
    with tempfile.TemporaryDirectory() as temporary:
        count = int(sys.argv[1]) if len(sys.argv) > 1 else 200
        repository = Repository(Path(temporary))
        repository.server("small")
        for number in range(count // 2):
            repository.net(f"stage{number}", f"10.{number}.0.0/16")
            repository.app(f"stage{number}")
        asyncio.run(measure(repository))
