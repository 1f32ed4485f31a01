"""Times the commands that `compare` leaves out, beside OpenTofu, as whole processes.

    python -m tests.benchmarks.commands [WORD]

With WORD, only the rows that have it in their names. Each tool gets a folder of its own, and each
figure is the median of three runs, or of fewer if they take over 20 s. A command that OpenTofu
lacks is set beside its plan.
"""

import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks import workloads
from tests.benchmarks.compare import OURS, timed
from tests.support import peers

PLAN = ("plan", "-input=false", "-no-color")
APPLY = ("apply", "-input=false", "-no-color", "-auto-approve")


class Row(NamedTuple):
    name: str
    files: dict[str, str]
    command: tuple[str, ...]
    before: tuple[str, ...] = ()
    """Run once, after `init`, and not timed."""
    theirs: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    """Deleted before each run."""


def imports(count):
    block = 'import {{\n  to = random_string.s{0}\n  id = "Abcdefgh{0}"\n}}\n'
    return {"main.tf": "".join(map(block.format, range(count)))}


def suite(count):
    run = """
run "size_{0}" {{
  variables {{
    size = {0}
  }}
  assert {{
    condition     = null_resource.disk.triggers.size == "{0}"
    error_message = "The disk has another size."
  }}
}}
"""
    module = """
variable "size" {}
resource "null_resource" "disk" {
  triggers = { size = var.size }
}
"""
    return {"main.tf": module, "sizes.tftest.hcl": "".join(map(run.format, range(count)))}


def large_state(count, size):
    """Objects whose input and output make `count` times twice `size` bytes."""
    text = "x" * size
    held = {"value": text, "type": "string"}
    attributes = {"input": held, "output": held, "triggers_replace": None}
    resource = {
        "mode": "managed",
        "type": "terraform_data",
        "name": "blob",
        "provider": 'provider["terraform.io/builtin/terraform"]',
        "instances": [
            {"index_key": i, "schema_version": 0, "attributes": {"id": str(i), **attributes}}
            for i in range(count)
        ],
    }
    state = {"version": 4, "terraform_version": "1.11.5", "serial": 1, "lineage": "large"}
    block = f'resource "terraform_data" "blob" {{\n  count = {count}\n  input = "{text}"\n}}\n'
    return {
        "main.tf": block,
        "terraform.tfstate": json.dumps(state | {"outputs": {}, "resources": [resource]}),
    }


def rows():
    small, blocks, state = workloads.flat(10), workloads.blocks(1000), large_state(2500, 10_000)
    generate = (*PLAN, "-generate-config-out=generated.tf")
    yield Row("version", small, ("version",))
    yield Row("init, 10 resources", small, tuple(peers.init_args()), removed=(".terraform",))
    yield Row("output, 10 resources", workloads.modules(10), ("output",), APPLY)
    yield Row("state list, 10 resources", small, ("state", "list"), APPLY)
    yield Row("plan with empty caches, 10 resources", small, PLAN, removed=("cache",))
    yield Row("plan with empty caches, 1,000 blocks", blocks, PLAN, removed=("cache",))
    yield Row("validate, 1,000 blocks", blocks, ("validate",))
    yield Row("validate, 50,000 lines", workloads.blocks(5556), ("validate",))
    yield Row("show -json, 1,000 blocks", blocks, ("show", "-json", "p"), (*PLAN, "-out=p"))
    yield Row("why, 1,000 blocks", blocks, ("why", "null_resource.r999"), theirs=PLAN)
    yield Row("generating 500 imports", imports(500), generate, removed=("generated.tf",))
    yield Row("test, 20 runs", suite(20), ("test",))
    yield Row("state list, 50 MB state", state, ("state", "list"))
    yield Row("plan, 50 MB state", state, PLAN)
    yield Row("plan, chain 2,000 deep", workloads.chain(2000), PLAN)


def median_seconds(row, tool, command):
    with tempfile.TemporaryDirectory(prefix="bench-") as name:
        folder, seconds = Path(name), []
        env = peers.environment() | {"XDG_CACHE_HOME": str(folder / "cache")}
        for file, text in row.files.items():
            (folder / file).parent.mkdir(exist_ok=True)
            (folder / file).write_text(text)
        for words in filter(None, (peers.init_args(), row.before)):
            timed([tool, *words], folder, env)
        while len(seconds) < 3 and sum(seconds) < 20:
            for path in (folder / each for each in row.removed):
                shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
            seconds.append(timed([tool, *command], folder, env)[0])
        return statistics.median(seconds)


if __name__ == "__main__":
    for row in rows():
        if "".join(sys.argv[1:]) in row.name:
            theirs = median_seconds(row, peers.program("tofu"), row.theirs or row.command)
            ours = median_seconds(row, OURS, row.command)
            print(f"{row.name:38} tofu {theirs:6.2f} s | ours {ours:5.2f} s | {theirs / ours:.1f}x")
