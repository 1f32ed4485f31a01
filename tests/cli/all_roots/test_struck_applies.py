"""A real process is struck while it applies several roots, and loses no more than with one."""

import json
import random
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from tests.support.bench import thing
from tests.support.many_roots import from_root, output
from tests.support.program import MAIN

APPLY = ("apply", "-all", "-auto-approve")
READS = {"a": None, "b": "a", "c": "a", "d": "b", "e": None}
IN_A_ROOT = 3


@contextmanager
def applying(repo):
    command = [sys.executable, "-c", MAIN, *APPLY]
    with subprocess.Popen(
        command, cwd=repo.top, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def write_chains(repo):
    """Each object needs the one before it, in its own root or in the root that is read."""
    for root, read in READS.items():
        blocks, value = [], from_root(read, "id") if read else '"first"'
        for name in (f"{root}{number}" for number in range(IN_A_ROOT)):
            blocks.append(thing(name, f"value = {value}"))
            value = f"scripted_thing.{name}.id"
        repo.write(root, *blocks, output("id", value), reads=[read] if read else [])


def stored_ids(repo):
    files = repo.top.glob("*/terraform.tfstate")
    states = (json.loads(file.read_bytes() or "{}") for file in files)
    resources = (r for s in states for r in s.get("resources", ()) if r["mode"] == "managed")
    return {each["attributes"]["id"] for r in resources for each in r["instances"]}


@pytest.mark.parametrize("seed", range(4))
def test_a_kill_at_any_point_loses_nothing(repo, seed):
    chance, world, count = random.Random(seed), repo.world, len(READS) * IN_A_ROOT
    write_chains(repo)
    repo.init()
    world.on("apply", delay=0.03)
    world.on("apply", "d2", gate="never")
    with applying(repo) as process:
        # Each seed strikes in its own quarter of the run.
        world.wait_for(
            chance.choice(["apply", "applied"]), count=1 + 3 * seed + chance.randrange(3)
        )
        time.sleep(chance.uniform(0, 0.02))
    assert process.returncode == -signal.SIGKILL
    world.behave()

    events = map(json.loads, repo.run("plan", "-all", "-json").out.splitlines())
    warned = [(e["root"], json.dumps(e["diagnostic"])) for e in events if e["type"] == "diagnostic"]
    made, stored = world.objects(), stored_ids(repo)
    assert stored <= made.keys()
    for id in made.keys() - stored:
        name = made[id]["name"]
        assert any(root == name[0] and f"scripted_thing.{name}" in said for root, said in warned)
        assert id not in [each["value"] for each in made.values()], "It had finished."
        world.remove(id)

    repo.run(*APPLY)
    assert stored <= stored_ids(repo) == world.objects().keys()
    assert len(world.objects()) == count
    repo.run("plan", "-all", "-detailed-exitcode")


def test_a_signal_stores_what_runs_in_every_root_and_starts_no_other(chain):
    chain.init()
    chain.world.on("apply", gate="go")
    with applying(chain) as process:
        chain.world.wait_for("apply", count=2)
        process.terminate()
        next(line for line in process.stdout if line.startswith("Stopping"))
        chain.world.open_gate("go")
        said = process.stdout.read()
        assert process.wait() == 1
    assert said.count("Skipped") == 2 and "Apply STOPPED" in said
    assert stored_ids(chain) == chain.world.objects().keys() == {"net-1", "other-1"}
