"""Applies random edits in rounds, and compares the result with OpenTofu's by way of -exclude.

    python -m tests.fuzzers.sequences.compare_rounds --first 0 --count 300

OpenTofu also takes over after each of our rounds, and must reach the same state from there.
"""

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from msgspec.structs import replace

from iac_core.plans.saved.file import decode_plan
from tests.fuzzers.sequences.editing import LateEditor
from tests.fuzzers.sequences.writing import TERRAFORM_DATA, files
from tests.parity.record import tofu
from tests.support import peers
from tests.support.command import iac_tui

_KINDS = ["resource"] * 6 + ["module", "module", "output", "data"]
_TRAITS = ["creates_first", "creates_first", "sensitive", "deaf"]
_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_UNPROVISIONED = replace(TERRAFORM_DATA)
"""Provisioners are written only for the original dialect."""
_STATE = "terraform.tfstate"


def _run(tool, folder, *words):
    return tool(folder, words[0], "-no-color", *words[1:], stdin="", environ=peers.environment())


def _plan(folder):
    """Gives our next round, or None if it is refused."""
    if _run(iac_tui, folder, "plan", "-allow-deferral", "-out=round").code:
        return None
    return decode_plan((folder / "round").read_bytes(), "round")


def _by_exclusion(folder):
    """Lets OpenTofu apply all that it can, again and again. Says whether it got to the end."""
    for _ in range(8):
        plan = _plan(folder)
        if plan is None:
            return False
        unknown = {each.origin for each in plan.deferred if each.argument}
        if _run(tofu, folder, "apply", "-auto-approve", *(f"-exclude={u}" for u in unknown)).code:
            return False
        if not unknown:
            return True
    return False


def _facts(folder):
    """Gives the objects and outputs, with each random id replaced by its owner's address."""
    state = json.loads((folder / _STATE).read_text()) if (folder / _STATE).exists() else {}
    facts = {f"output.{name}": each["value"] for name, each in state.get("outputs", {}).items()}
    owners = {}
    for block in state.get("resources", ()):
        for each in block["instances"] if block["mode"] == "managed" else ():
            name = f"{block.get('module', '')} {block['name']} {each.get('index_key')}"
            name = name.replace('"', "") + each.get("deposed", "")
            owners[each["attributes"]["id"]] = name
            facts[name] = [each["attributes"], each.get("dependencies"), each.get("status")]
    return json.loads(_ID.sub(lambda id: owners.get(id[0], "(gone)"), json.dumps(facts)))


def _copy(folder, name):
    shutil.rmtree(folder.with_name(name), ignore_errors=True)
    return shutil.copytree(folder, folder.with_name(name))


def play(seed, length, scratch, tally):
    """Yields a report of each difference. `tally` counts what could be compared."""
    random, ours = Random(seed), scratch / "ours"
    editor = LateEditor(random, _KINDS, _TRAITS, forgets=False)
    for step in range(length):
        for _ in range(random.randint(1, 4) if step else 0):
            editor.edit()
        for name, text in files(editor.root, _UNPROVISIONED).items():
            (ours / name).parent.mkdir(parents=True, exist_ok=True)
            (ours / name).write_text(text)
        _run(tofu, ours, "get")
        starts = []
        while True:
            starts.append(_copy(ours, f"before-round-{len(starts) + 1}"))
            plan = _plan(ours)
            if plan is None or len(starts) > 8:
                if _by_exclusion(starts[0]) or len(starts) > 8:
                    yield f"{seed}-{step}: round {len(starts)} is refused, but OpenTofu gets there"
                tally["refused"] += 1
                return
            if (applied := _run(iac_tui, ours, "apply", "round")).code:
                yield f"{seed}-{step}: round {len(starts)} fails: {applied.err}"
                return
            if not plan.deferred:
                break
        tally[f"steps of {len(starts)} rounds"] += 1
        if len(starts) == 1:
            continue
        if (last := _run(tofu, ours, "plan", "-detailed-exitcode")).code:
            yield f"{seed}-{step}: OpenTofu has more to do: {last.text}"
        got = _facts(ours)
        for start in starts:
            # OpenTofu refuses to exclude a moved object, which leaves nothing to compare with.
            reached = _by_exclusion(start)
            tally["compared" if reached else "OpenTofu gave up"] += 1
            want = _facts(start) if reached else got
            for name in sorted(want.keys() | got.keys()):
                if want.get(name) != got.get(name):
                    yield f"{seed}-{step} {start.name} {name}: {want.get(name)} != {got.get(name)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--steps", type=int, default=3)
    options, tally = parser.parse_args(), Counter()
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        for seed in range(options.first, options.first + options.count):
            with tempfile.TemporaryDirectory() as scratch:
                for report in play(seed, options.steps, Path(scratch), tally):
                    tally["differences"] += 1
                    print(report, flush=True)
    print(dict(tally))
    return bool(tally["differences"])


if __name__ == "__main__":
    sys.exit(main())
