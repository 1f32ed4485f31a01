"""Times a save in the app beside `tofu plan`: `python -m tests.benchmarks.edit_loop [SIZE]`.

Both plan the same edit of the `aws` workload, once it has been applied to moto. The app runs
without a terminal, and is timed from the write until a frame shows the edited value.
"""

import asyncio
import gc
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.compare import OURS, QUIET, timed
from tests.benchmarks.workloads import WORKLOADS
from tests.support import peers
from tests.support.app import PATIENCE, opened

SAVES = 9
PEER_RUNS = 3
NEEDED = 10


async def time_saves(folder, text):
    seconds = []
    async with opened(folder) as user:
        for save in range(SAVES):
            name, drawn = f"edit-{save}", asyncio.Event()
            user.app.post_display_hook = lambda n=name, d=drawn: n in user.screen and d.set()
            await asyncio.sleep(0.5)
            start = time.perf_counter()
            (folder / "main.tf").write_text(text.replace('"bench"', f'"{name}"'))
            await asyncio.wait_for(drawn.wait(), PATIENCE)
            seconds.append(time.perf_counter() - start)
            await user.settles()
    return seconds


def measure(folder, size, environ):
    text = WORKLOADS["aws"](size)["main.tf"]
    (folder / "main.tf").write_text(text)
    timed([OURS, *peers.init_args()], folder, environ)
    timed([OURS, "apply", *QUIET, "-auto-approve"], folder, environ)
    os.environ.clear()
    os.environ.update(environ)
    saves = asyncio.run(time_saves(folder, text))
    plan = [peers.program("tofu"), "plan", *QUIET]
    peer = statistics.median(timed(plan, folder, environ)[0] for _ in range(PEER_RUNS))
    ours = statistics.median(saves)
    print(f"aws:{size}  save to diff {ours:.2f} s (worst {max(saves):.2f} s)", end="")
    print(f" | tofu plan {peer:.2f} s | {peer / ours:.1f}x")
    return peer / ours


if __name__ == "__main__":
    gc.set_threshold(200_000, 30, 100)  # As the command line does.
    with tempfile.TemporaryDirectory() as temporary, peers.local_aws() as endpoint:
        count = int(sys.argv[1]) if len(sys.argv) > 1 else 40
        ratio = measure(Path(temporary), count, peers.environment(endpoint))
    sys.exit(ratio < NEEDED)
