"""Times the app on a large plan: `python -m tests.benchmarks.screen [CHANGES]`.

The first frame and the length of an apply are those of the real command in a pseudo-terminal.
For the keys the app runs without one. A key is timed from its arrival until the last frame
that follows it. `cpu` is the time of the screen's own thread, which other programs on the
machine do not inflate; `wall` includes waiting for them, and for the engine's thread.
"""

import asyncio
import gc
import os
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import iac_tui  # noqa: F401 - sets Textual's frame rate, before Textual loads

# isort: split
from textual import events

from iac_core.events import Phase
from iac_core.history.store import History
from iac_tui.app import GC_THRESHOLDS
from iac_tui.screens.plan.operations import Operations
from iac_tui.session import stages
from tests.support.app import Folder, User, data, make_app
from tests.support.program import Program


async def last_frame(app, quiet):
    """When the screen was last drawn, once it has been left alone for `quiet` seconds."""
    frames = [time.monotonic()]
    app.post_display_hook = lambda: frames.append(time.monotonic())
    seen = 0
    while len(frames) > seen:
        seen = len(frames)
        for _ in range(10):
            await asyncio.sleep(quiet / 10)
    return frames[-1]


async def moved_frame(app):
    """During an apply the screen is never left alone: the first frame with the cursor moved."""
    operations, drawn = app.main.query_one(Operations), asyncio.Event()
    before = operations.selected
    app.post_display_hook = lambda: operations.selected == before or drawn.set()
    with suppress(TimeoutError):
        await asyncio.wait_for(drawn.wait(), 1)
    return time.monotonic()


async def time_keys(user, name, keys, *, applying=False):
    app, walls, cpus = user.app, [], []
    for key in keys:
        if applying and not user.session.workflow.busy:
            break
        wall, cpu = time.monotonic(), time.thread_time()
        app.post_message(events.Key(key, key if len(key) == 1 else None))
        walls.append(await (moved_frame(app) if applying else last_frame(app, 0.1)) - wall)
        cpus.append(time.thread_time() - cpu)
        await asyncio.sleep(0.02)
    print_times(name, walls, cpus)
    return walls


def print_times(name, walls, cpus):
    figures = (
        f"{label} p95 {statistics.quantiles(times, n=20, method='inclusive')[-1] * 1000:4.0f} ms, "
        f"worst {max(times) * 1000:4.0f} ms"
        for label, times in (("wall", walls), ("cpu", cpus))
    )
    print(f"{name:<28}{len(walls):>4} keys  {';  '.join(figures)}")


def time_first_frame(folder):
    folder.write(data("one"))
    walls = []
    for _ in range(5):
        started, program = time.monotonic(), Program(folder)
        program.shows("History")
        walls.append(time.monotonic() - started)
        program.shows("Approve")
        os.write(program.terminal, b"q")
        program.finish()
    print(f"The first frame took {statistics.median(walls):.2f} s (the median of five).")


def apply_seconds(folder, changes, *, plain):
    folder.write(data("many", f"count = {changes}\n input = count.index"))
    program = Program(folder, "apply", *["-no-tui", "-auto-approve"] * plain)
    if not plain:
        program.shows("Approve")
        os.write(program.terminal, b"a")
        program.shows("Timeline", key=b"y")
        program.shows("Apply complete")
        os.write(program.terminal, b"q")
    assert program.finish() == 0
    return History(folder.path / ".terraform", "default").runs()[0].seconds


def time_applies(root, changes):
    pairs = [
        [apply_seconds(Folder(root / f"{plain}-{n}"), changes, plain=plain) for plain in (0, 1)]
        for n in range(3)
    ]
    app, plain = map(statistics.median, zip(*pairs, strict=True))
    print(
        f"An apply took {app:.2f} s in the app and {plain:.2f} s with -no-tui: {app / plain:.2f}x."
    )


async def measure(folder, changes):
    folder.write("".join(f"line {n:07} of a long script\n" for n in range(35_000)), name="big.txt")
    many = f'count = {changes}\n input = {{ name = "server-${{count.index}}" }}'
    folder.write(data("big", 'input = file("big.txt")'), data("many", many))
    app = make_app(folder.path)
    session = app.session
    async with app.run_test(size=(140, 40)) as pilot:
        user = User(pilot)
        while session.workflow.busy or not isinstance(session.workflow.stage, stages.Reviewing):
            await asyncio.sleep(0.005)
        opened = await last_frame(app, 0.2) - session.workflow.progress.phases[Phase.PLAN].ended
        print(f"The review of {changes:,} changes opened {opened:.2f} s after the plan ended.")
        walls = await time_keys(user, "moving in the tree", ["j"] * 40 + ["pagedown", "G", "g"] * 5)
        walls += await time_keys(user, "on and off the 1 MB value", "jk" * 10)
        walls += await time_keys(user, "grouping", "bbb" * 7)
        walls += await time_keys(
            user, "inside the 1 MB value", ["g", "u", "tab", *["pagedown", "j"] * 20]
        )
        walls += await time_keys(user, "searching", ["escape", "slash", *"server-42", "escape"])
        walls += await time_keys(user, "changing tabs", "2131512151" * 2)
        p95 = statistics.quantiles(walls, n=20, method="inclusive")[-1]
        print(f"All {len(walls)} keys in the review: wall p95 {p95 * 1000:.0f} ms.")
        await user.press("a")
        await user.sees("Apply to ")
        # The pilot would wait until nothing is busy, which is when the apply is over.
        app.post_message(events.Key("y", "y"))
        while not any(each.count and each.has_focus for each in app.main.query(Operations)):
            await asyncio.sleep(0.005)
        await time_keys(user, "during the apply", "Gg" * 500, applying=True)
        await user.settles()
        print(f"The apply took {session.workflow.stage.result.seconds:.1f} s.")
        await time_keys(user, "opening the apply's graph", "2G")
        await time_keys(user, "unfolding it", "kljl" + "hl" * 8)
        await time_keys(user, "moving in it", ["j", "pagedown"] * 10)
    session.runtime.close()


if __name__ == "__main__":
    gc.set_threshold(*GC_THRESHOLDS)
    with tempfile.TemporaryDirectory() as temporary:
        count = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
        time_first_frame(Folder(Path(temporary, "small")))
        time_applies(Path(temporary), count)
        asyncio.run(measure(Folder(Path(temporary, "large")), count))
