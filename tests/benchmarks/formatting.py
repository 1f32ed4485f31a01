"""Times `fmt -recursive -check` on a folder beside OpenTofu's, with an empty and a filled cache.

python -m tests.benchmarks.formatting FOLDER [RUNS]
"""

import os
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.support import peers


def timed(program, folder, cache):
    """Returns the wall and CPU seconds, and what the run came to."""
    environ = peers.environment() | {"XDG_CACHE_HOME": cache}
    command = [program, "fmt", "-recursive", "-check"]
    before, start = os.times(), time.perf_counter()
    finished = subprocess.run(command, cwd=folder, env=environ, capture_output=True)
    wall, after = time.perf_counter() - start, os.times()
    return wall, sum(after[2:4]) - sum(before[2:4]), (finished.returncode, finished.stdout)


def main(folder, runs="3"):
    ours = Path(sys.executable).with_name("iac-tui")
    programs = {"OpenTofu": peers.program("tofu"), "cold": ours, "warm": ours}
    results = defaultdict(list)
    for _ in range(int(runs)):
        with TemporaryDirectory() as cache:
            for name, program in programs.items():
                results[name].append(timed(program, folder, cache))
    assert len({run[2] for each in results.values() for run in each}) == 1, "The results differ."
    for name, each in results.items():
        walls, cpus, _ = zip(*each, strict=True)
        spread = f"{min(walls):.2f} to {max(walls):.2f}"
        print(f"{name:8}  wall {median(walls):.2f} s ({spread})  CPU {median(cpus):.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
