"""Times the app from its start to the first diff on the screen, beside the peers' plans.

    python -m tests.benchmarks.first_diff cloud:200 --runs 3 --need 7

The workload is applied once. Before each run one resource gets a new tag, and the app is started
in a pseudo-terminal and timed until it has drawn that tag. The peers then plan the workload without
the edit, as in `compare`'s `replan`. A figure is the median.
"""

import argparse
import os
import pty
import select
import statistics
import subprocess
import sys
import termios
import time
from pathlib import Path

from tests.benchmarks.compare import OURS, PHASES, QUIET, initialised, timed
from tests.support import peers

PATIENCE = 120
EDITED = 'resource "aws_vpc" "main" {\n'


def app_times(command: list[str], folder: Path, env: dict[str, str], tag: str) -> list[float]:
    """Seconds until the screen has shown the tag, and until it offers to approve."""
    terminal, inside = pty.openpty()
    termios.tcsetwinsize(inside, (40, 140))
    env = {k: v for k, v in env.items() if k not in ("TF_IN_AUTOMATION", "CI", "COLUMNS", "LINES")}
    env["TERM"] = "xterm-256color"
    start, output, seconds = time.perf_counter(), b"", []
    streams = {"stdin": inside, "stdout": inside, "stderr": inside}
    with subprocess.Popen(command, cwd=folder, env=env, start_new_session=True, **streams) as app:
        try:
            for text in (tag, "Approve"):
                while text.encode() not in output:
                    if app.poll() is not None or time.perf_counter() > start + PATIENCE:
                        sys.exit(f"{output[-1500:]!r}\nbench: the app never showed {text}")
                    if select.select([terminal], [], [], 0.1)[0]:
                        output += os.read(terminal, 1 << 16)
                seconds.append(time.perf_counter() - start)
        finally:
            app.terminate()
            while app.poll() is None:
                if select.select([terminal], [], [], 0.1)[0]:
                    os.read(terminal, 1 << 16)
    os.close(inside)
    os.close(terminal)
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("work", nargs="?", default="cloud:200", help="cloud:SIZE")
    parser.add_argument("--peers", default="tofu,terraform", help="'' for none")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--need", type=float, default=0, help="fail below this ratio")
    options = parser.parse_args()
    with initialised([OURS], options.work) as (folder, env):
        timed([OURS, "apply", *QUIET, "-auto-approve"], folder, env)
        text, runs = (folder / "main.tf").read_text(), []
        for run in range(options.runs):
            tag = f"edit-{run}"
            edited = text.replace(EDITED, f'{EDITED}  tags = {{ Edit = "{tag}" }}\n')
            (folder / "main.tf").write_text(edited)
            runs.append(app_times([OURS], folder, env, tag))
    first, approvable = map(statistics.median, zip(*runs, strict=True))
    row, seconds = f"{options.work} first diff {first:.2f} s, approvable {approvable:.2f} s |", []
    for name in filter(None, options.peers.split(",")):
        tool = [peers.program(name)]
        with initialised(tool, options.work) as (folder, env):
            timed([*tool, "apply", *QUIET, "-auto-approve"], folder, env)
            replans = (timed([*tool, *PHASES["replan"]], folder, env) for _ in range(options.runs))
            seconds.append(statistics.median(took for took, _ in replans))
        row += f" {name} replan {seconds[-1]:.2f} s |"
    print(f"{row} {min(seconds) / first:.2f}x" if seconds else row)
    return int(bool(seconds) and min(seconds) / first < options.need)


if __name__ == "__main__":
    sys.exit(main())
