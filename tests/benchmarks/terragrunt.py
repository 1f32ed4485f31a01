"""Times `iac-tui -all` beside Terragrunt with OpenTofu, on a repository of many roots.

    python -m tests.benchmarks.terragrunt 12 --need 4

Each environment has three roots that read one another's S3 states, on moto, 100 ms away. Phases:
`apply` (from nothing), `replan` (nothing to do, with refresh) and `destroy`. Memory is the peak of
the sum over all of a tool's processes, counting shared pages once.
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from tests.benchmarks.compare import OURS
from tests.benchmarks.latency import far_away
from tests.support import peers

PHASES = {
    "apply": ["apply", "-auto-approve"],
    "replan": ["plan", "-detailed-exitcode"],
    "destroy": ["destroy", "-auto-approve"],
}
LAYERS = ("net", "data", "app")


def location(root: str) -> str:
    return f'bucket = "states"\nkey = "{root}.tfstate"\nregion = "us-east-1"\nuse_path_style = true'


def lay_out(top: Path, count: int) -> None:
    for number in range(count):
        env, depth = f"env{number // 3}", number % 3
        folder, below = top / env / LAYERS[depth], LAYERS[depth - 1]
        folder.mkdir(parents=True)
        text = f"""
terraform {{
  backend "s3" {{
    {location(f"{env}/{LAYERS[depth]}")}
    use_lockfile = true
  }}
}}
provider "aws" {{}}
resource "aws_cloudwatch_log_group" "this" {{
  count = 5
  name  = "/{env}/{LAYERS[depth]}/${{count.index}}"
}}
resource "aws_ssm_parameter" "this" {{
  count = 5
  name  = aws_cloudwatch_log_group.this[count.index].name
  type  = "String"
  value = {"data.terraform_remote_state.below.outputs.arn" if depth else '"first"'}
}}
output "arn" {{ value = aws_ssm_parameter.this[0].arn }}
"""
        if depth:
            text += f"""
data "terraform_remote_state" "below" {{
  backend = "s3"
  config = {{
    {location(f"{env}/{below}")}
  }}
}}
"""
        (folder / "main.tf").write_text(text)
        order = f'dependencies {{\n  paths = ["../{below}"]\n}}\n' if depth else ""
        (folder / "terragrunt.hcl").write_text(order)


def megabytes(pid: int) -> float:
    with contextlib.suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) / 1024
        children = " ".join(p.read_text() for p in Path(f"/proc/{pid}/task").glob("*/children"))
        return own + sum(megabytes(int(child)) for child in children.split())
    return 0


def timed(command: list[str], folder: Path, env: dict[str, str]) -> tuple[float, float]:
    with tempfile.TemporaryFile("w+") as log:
        start, peak = time.perf_counter(), 0.0
        child = subprocess.Popen(
            command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        while child.returncode is None:
            peak = max(peak, megabytes(child.pid))
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(0.5)
        if child.returncode:
            log.seek(0)
            sys.exit(f"{log.read()[-1500:]}\nroots: failed: {Path(command[0]).name} {command[1:]}")
        return time.perf_counter() - start, peak


def one_run(tool: list[str], flags: list[str], count: int) -> dict[str, tuple[float, float]]:
    with tempfile.TemporaryDirectory() as top, peers.local_aws() as near, far_away(near) as far:
        urllib.request.urlopen(urllib.request.Request(f"{near}/states", method="PUT"))
        env = peers.environment(far) | {
            "TG_TF_PATH": peers.program("tofu"),
            "TG_NON_INTERACTIVE": "true",
        }
        lay_out(Path(top), count)
        timed([*tool, *peers.init_args(), *flags], Path(top), env)
        return {
            name: timed([*tool, *args, *flags], Path(top), env) for name, args in PHASES.items()
        }


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("count", type=int, help="roots, three to an environment")
    parser.add_argument("--need", type=float, default=0, help="fail below this ratio")
    options = parser.parse_args()
    ours = one_run([OURS], ["-all"], options.count)
    theirs = one_run(
        [str(peers.extras() / "bin" / "terragrunt"), "run", "--all", "--"], [], options.count
    )
    ratios = {phase: theirs[phase][0] / ours[phase][0] for phase in PHASES}
    for phase, ratio in ratios.items():
        cells = ("{:6.2f} s {:5.0f} MB".format(*figures[phase]) for figures in (theirs, ours))
        print(f"{phase:8} terragrunt {next(cells)} | ours {next(cells)} | {ratio:.2f}x")
    print(f"roots: worst ratio {min(ratios.values()):.2f}x")
    return int(min(ratios.values()) < options.need)


if __name__ == "__main__":
    sys.exit(main())
