"""Plays random sequences of edits with OpenTofu and with us, and prints where the two differ.

    python -m tests.fuzzers.sequences.compare --first 0 --count 300 --keep /tmp/differences

Both start each step from OpenTofu's state, so that one difference does not cause more. With
-target or -exclude, OpenTofu may crash or leave part of its own plan unapplied: only the plans
are compared then.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path
from random import Random

from tests.fuzzers.sequences.editing import Editor
from tests.fuzzers.sequences.writing import TERRAFORM_DATA, address, files
from tests.parity.comparing import differences
from tests.parity.playing import lay_files, play_step
from tests.parity.record import tofu
from tests.support import peers
from tests.support.command import iac_tui

_KINDS = ["resource"] * 8 + ["module", "module", "output", "output", "data", "check"]
_TRAITS = ["creates_first"] * 3 + ["sensitive", "ignores", "promises", "deaf", "deaf", "shrugs"]
_FAULTS = ("refuses", "disappoints", "protected")
_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def steps(seed, length):
    """As in a parity case."""
    random = Random(seed)
    editor, folders = Editor(random, _KINDS, _TRAITS, forgets=True), None
    for number in range(length):
        for _ in range(random.randint(1, 4) if number else 0):
            editor.edit()
        places = [(p, item) for p, layout in editor.root.everywhere() for item in layout.items]
        faulty = random.sample(places, min(len(places), random.choice((0, 0, 0, 1, 2))))
        for _, item in faulty:
            item.traits.add(random.choice(_FAULTS))
        written = files(editor.root, TERRAFORM_DATA)
        for _, item in faulty:
            item.traits -= set(_FAULTS)
        yield {
            "do": "apply",
            "args": _arguments(random, places),
            "files": written | dict.fromkeys(_breakages(random, places), ""),
            "init": written.keys() != folders,
        }
        folders = written.keys()


def _breakages(random, places):
    resources = [(path, item) for path, item in places if item.kind == "resource"]
    for path, item in random.sample(resources, min(len(resources), random.choice((0, 0, 1, 2)))):
        keys = [suffix.strip('["]') for suffix in (path[0] if path else item).suffixes]
        key = random.choice(keys or [""])
        ending = f"-{path[0].name}{key}" if path and not item.is_keyed else f"-{key}"
        when = random.choice(("create", "create", "destroy"))
        yield f"broken/{when}-{item.name}{random.choice(('', ending))}"


def _arguments(random, places):
    def some(kinds, *, exact=False):
        path, item = random.choice([p for p in places if p[1].kind in kinds] or [((), None)])
        steps = []
        for step in (*path, item) if item else ():
            whole = [""] * (not exact and step is item)
            suffix = random.choice(step.suffixes + whole * 2 or [""])
            steps.append(address(step.kind, step.name, TERRAFORM_DATA) + suffix)
        return ".".join(steps) or "terraform_data.absent"

    mode = random.choice([None] * 9 + ["-destroy", "-refresh-only", "-refresh=false", "-replace"])
    words = [f"-replace={some({'resource'}, exact=True)}" if mode == "-replace" else mode]
    if random.random() < (0.5 if mode == "-destroy" else 0.15):
        words.append(f"{random.choice(('-target', '-exclude'))}={some({'resource', 'module'})}")
    return list(filter(None, words))


_TOTALS = re.compile(r"(\d+) (?:to add|added), (\d+) (?:to change|changed), (\d+) (?:to )?destroy")


class _Watched:
    """OpenTofu, with a note of the totals that it planned and applied."""

    def __init__(self):
        self.totals = set()

    def __call__(self, *words, **options):
        finished = tofu(*words, **options)
        self.totals.update(_TOTALS.findall(finished.out))
        return finished


def _facts(step, tool, folder, known_ids):
    facts = play_step(step, tool, folder, peers.environment(), needs_init=False)
    text = _ID.sub(lambda id: id[0] if id[0] in known_ids else "(new)", json.dumps(facts))
    facts = json.loads(text)
    objects = facts["state"]["objects"]
    # The keys of deposed objects are random, and so is their order.
    for name in [name for name in objects if name.endswith("(deposed)")]:
        renames = [objects.pop(other) for other in list(objects) if other.rstrip("'") == name]
        objects[name] = sorted(renames, key=json.dumps)
    return facts


def play(seed, length, scratch, keep):
    """Yields a report of each step that differs."""
    theirs, ours, before = (scratch / name for name in ("theirs", "ours", "before"))
    theirs.mkdir()
    for number, step in enumerate(steps(seed, length)):
        shutil.rmtree(theirs / "broken", ignore_errors=True)
        lay_files(step, theirs)
        for copy in (ours, before):
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(theirs, copy)
        state = theirs / "terraform.tfstate"
        known_ids = set(_ID.findall(state.read_text() if state.exists() else ""))
        peer = _Watched()
        want, got = _facts(step, peer, theirs, known_ids), _facts(step, iac_tui, ours, known_ids)
        said = [facts.pop("said") for facts in (want, got)]
        crashed = "github.com/opentofu" in said[0]
        if (crashed or len(peer.totals) > 1) and any(
            w.startswith(("-target", "-exclude")) for w in step["args"]
        ):
            got |= {"state": want["state"], "fails": want["fails"]}
        found = list(differences(want, got, "", {}))
        if want["fails"] != got["fails"]:
            found = [found[0], f"OpenTofu said: {said[0]}", f"We said: {said[1]}"]
        if found:
            if keep:
                shutil.copytree(before, keep / f"{seed}-{number}", dirs_exist_ok=True)
            heading = f"{seed}-{number} {shlex.join(step['args'])} (fails: {want['fails']})"
            yield "\n  ".join([heading, *found])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--steps", type=int, default=6)
    parser.add_argument("--keep", type=Path, help="where to copy the folder of a step that differs")
    options, differing = parser.parse_args(), 0
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        for seed in range(options.first, options.first + options.count):
            with tempfile.TemporaryDirectory() as scratch:
                for report in play(seed, options.steps, Path(scratch), options.keep):
                    differing += 1
                    print(report, flush=True)
    print(f"{differing} of {options.count * options.steps} steps differ")
    return bool(differing)


if __name__ == "__main__":
    sys.exit(main())
