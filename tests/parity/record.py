"""Records the judge's answers to the cases named, or to all of them."""

import json
import subprocess
import sys
import tempfile
import tomllib
from functools import partial
from pathlib import Path

from tests.parity.comparing import mask
from tests.parity.playing import CASES, answer_file, play
from tests.support import peers
from tests.support.command import Finished


def peer(name, folder, *words, stdin, environ):
    command = [peers.program(name), *words]
    done = subprocess.run(
        command, cwd=folder, env=environ, input=stdin, capture_output=True, text=True, check=False
    )
    return Finished(done.returncode, done.stdout, done.stderr)


tofu = partial(peer, "tofu")


def answers(case):
    """Two runs show which values vary."""
    runs, judge = [], partial(peer, case.get("judge", "tofu"))
    for _ in range(2):
        with tempfile.TemporaryDirectory() as folder:
            runs.append([facts | {"said": ""} for facts in play(case, judge, Path(folder))])
    recorded = mask(*runs)
    if case.get("judge") != "terraform":
        return recorded
    # In a new directory an unqualified provider belongs to OpenTofu's registry, for us too.
    return json.loads(
        json.dumps(recorded).replace("registry.terraform.io/", "registry.opentofu.org/")
    )


def save(case_file, recorded):
    path = answer_file(case_file)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(recorded, indent=1) + "\n")


if __name__ == "__main__":
    for file in [Path(name) for name in sys.argv[1:]] or sorted(CASES.rglob("*.toml")):
        save(file, answers(tomllib.loads(file.read_text())))
