"""Times iac-tui beside OpenTofu and Terraform as whole processes, in turn, on the same work.

    python -m tests.benchmarks.compare pairs:1000 aws:40 --phases plan,replan --runs 3 --need 2

Phases: `plan` (from an empty state), `apply` (that saved plan), `replan` (nothing to do, with
refresh) and `destroy`. Each run is a new folder; `init` comes first and is not timed. A figure is
the median, and the ratio is the faster peer's time over ours. Memory is the largest single process.
"""

import argparse
import contextlib
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from tests.benchmarks.latency import far_away
from tests.benchmarks.workloads import WORKLOADS
from tests.support import peers

OURS = str(Path(sys.executable).with_name("iac-tui"))
QUIET = ["-input=false", "-no-color"]
PHASES = {
    "plan": ["plan", *QUIET, "-out=saved.plan"],
    "apply": ["apply", *QUIET, "saved.plan"],
    "replan": ["plan", *QUIET, "-detailed-exitcode"],
    "destroy": ["destroy", *QUIET, "-auto-approve"],
}


def timed(command: list[str], folder: Path, env: dict[str, str]) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        child = subprocess.Popen(
            command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            log.seek(0)
            sys.exit(f"{log.read()[-1500:]}\nbench: failed: {shlex.join(command)}")
    return seconds, usage.ru_maxrss / 1024


@contextlib.contextmanager
def initialised(tool: list[str], work: str) -> Iterator[tuple[Path, dict[str, str]]]:
    """Yields a new folder with the workload NAME:SIZE, and the environment to run it in."""
    name, size = work.split(":")
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-")))
        env = peers.environment()
        if name in ("aws", "cloud"):
            url = stack.enter_context(peers.local_aws())
            env = peers.environment(stack.enter_context(far_away(url)) if name == "cloud" else url)
        for path, text in WORKLOADS[name](int(size)).items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_text(f"# {folder.name}\n{text}")  # no two runs share a file
        timed([*tool, *peers.init_args()], folder, env)
        yield folder, env


def one_run(
    tool: list[str], work: str, phases: list[str], flags: list[str]
) -> tuple[dict[str, tuple[float, float]], str]:
    """The figures by phase, and what the apply recorded: how many objects, and the outputs."""
    with initialised(tool, work) as (folder, env):
        figures, result = {}, ""
        for phase, (command, *args) in PHASES.items():
            figures[phase] = timed([*tool, command, *flags, *args], folder, env)
            if phase == "apply":
                state = json.loads((folder / "terraform.tfstate").read_text())
                objects = sum(len(resource["instances"]) for resource in state["resources"])
                result = json.dumps([objects, state["outputs"]], sort_keys=True)
            if figures.keys() >= set(phases):
                break
        return figures, result


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("work", nargs="+", help=f"NAME:SIZE, of {', '.join(WORKLOADS)}")
    parser.add_argument("--tool", default=OURS, help="the command under test; '' for none")
    parser.add_argument("--peers", default="tofu,terraform", help="'' for none")
    parser.add_argument("--phases", default=",".join(PHASES))
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--need", type=float, default=0, help="fail below this ratio")
    parser.add_argument("--parallelism", type=int, help="for every tool; else each one's default")
    options = parser.parse_args()
    flags = [f"-parallelism={options.parallelism}"] if options.parallelism else []
    phases = options.phases.split(",")
    tools = {name: [peers.program(name)] for name in options.peers.split(",") if name}
    if options.tool:
        first, *rest = shlex.split(options.tool)
        tools["ours"] = [os.path.abspath(shutil.which(first) or first), *rest]
    ratios = {}
    for work in options.work:
        runs: dict[str, list] = {tool: [] for tool in tools}
        for _ in range(options.runs):
            for tool, command in tools.items():
                runs[tool].append(one_run(command, work, phases, flags))
        if len({result for results in runs.values() for _, result in results}) > 1:
            sys.exit(f"bench: {work}: the tools recorded different objects or outputs")
        for phase in phases:
            row, seconds = f"{work:17} {phase:8}", {}
            for tool, results in runs.items():
                seconds[tool] = statistics.median(r[phase][0] for r, _ in results)
                peak = max(r[phase][1] for r, _ in results)
                row += f" {tool} {seconds[tool]:6.2f} s {peak:5.0f} MB |"
            if (ours := seconds.pop("ours", None)) and seconds:
                ratios[f"{work} {phase}"] = min(seconds.values()) / ours
                row += f" {ratios[f'{work} {phase}']:.2f}x"
            print(row, flush=True)
    if not ratios:
        return 0
    worst = min(ratios, key=ratios.__getitem__)
    print(f"bench: worst ratio {ratios[worst]:.2f}x ({worst})")
    return int(ratios[worst] < options.need)


if __name__ == "__main__":
    sys.exit(main())
