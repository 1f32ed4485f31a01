"""Shows how listing and planning grow with the number of roots, by CPU time and peak memory.

python -m tests.benchmarks.many_roots [COUNT...]

A root has five `terraform_data` objects, from a shared module. In `tree`, each root but the first
reads one that comes earlier. In `chain`, each reads the one before it. The exit code is 1 if a root
costs over half as much again at the largest count as at the smallest.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

# Nothing of ours is imported: a child's peak memory counts from the size of its parent.
SHAPES = {"tree": lambda number: (number - 1) // 3, "chain": lambda number: number - 1}
STEPS = {
    "init": ["init", "-all"],
    "list": ["roots"],
    "plan": ["plan", "-all"],
    "apply": ["apply", "-all", "-auto-approve"],
    "replan": ["plan", "-all", "-detailed-exitcode"],
}
MODULE = """
variable "value" {}
resource "terraform_data" "this" {
  count = 5
  input = var.value
}
output "id" { value = terraform_data.this[0].id }
"""
ROOT = """
terraform {
  backend "local" {}
}
module "m" {
  source = "../module"
  value  = local.value
}
output "id" { value = module.m.id }
"""
READ = """
data "terraform_remote_state" "up" {
  backend = "local"
  config  = { path = "../r%d/terraform.tfstate" }
}
locals { value = data.terraform_remote_state.up.outputs.id }
"""
MOST_GROWTH = 1.5


def lay_out(top, count, read_by):
    texts = {"module": MODULE, "r0": ROOT + 'locals { value = "first" }'}
    texts |= {f"r{number}": ROOT + READ % read_by(number) for number in range(1, count)}
    for name, text in texts.items():
        (top / name).mkdir()
        (top / name / "main.tf").write_text(text)


def measured(top, words):
    """Returns the CPU seconds and the peak resident megabytes."""
    command = [Path(sys.executable).with_name("iac-tui"), *words]
    with TemporaryFile("w+") as log:
        child = subprocess.Popen(command, cwd=top, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        log.seek(0)
        assert not child.returncode, log.read()[-2000:]
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit


def main(*counts):
    counts, is_linear = sorted(map(int, counts)) or [50, 100, 200], True
    for shape, read_by in SHAPES.items():
        figures = {}
        for count in counts:
            with TemporaryDirectory() as top:
                lay_out(Path(top), count, read_by)
                figures[count] = {step: measured(top, words) for step, words in STEPS.items()}
            cells = (f"{s} {cpu:5.2f} s {mb:3.0f} MB" for s, (cpu, mb) in figures[count].items())
            print(f"{shape:5} {count:4}", *cells, sep=" | ", flush=True)
        few, many = counts[0], counts[-1]
        for step in STEPS:
            for small, large in zip(figures[few][step], figures[many][step], strict=True):
                is_linear &= large / many <= MOST_GROWTH * small / few
    return int(not is_linear)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
