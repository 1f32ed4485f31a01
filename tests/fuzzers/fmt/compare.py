"""Compares `fmt` with OpenTofu's on copies of a folder's files, with their spacing disturbed.

    python -m tests.fuzzers.fmt.compare FOLDER OUTPUT [SEED [EXTRAS]]

FOLDER is only read. Each tool's files are left in OUTPUT, which must be new. EXTRAS is the chance
of a new comment or line break between two tokens. The exit code is 1 if anything differs.
"""

import random
import subprocess
import sys
from pathlib import Path

from iac_core.operations.fmt import SUFFIXES
from tests.fuzzers.fmt.disturbing import disturbed
from tests.support import peers

FORMS = [
    *[lambda text: text] * 7,
    lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n"),
    lambda text: "\ufeff" + text.removeprefix("\ufeff"),
    lambda text: text.rstrip("\r\n"),
]


def compare(folder, output, seed="1", extras="0"):
    chance = random.Random(int(seed))
    sources = [p for p in sorted(Path(folder).rglob("*")) if p.name.endswith(SUFFIXES)]
    before, ours, theirs = folders = [Path(output, side) for side in ("before", "ours", "theirs")]
    for each in folders:
        each.mkdir(parents=True)
    names = []
    for number, path in enumerate(filter(Path.is_file, sources)):
        text = path.read_bytes().decode(errors="surrogateescape")
        text = chance.choice(FORMS)(disturbed(text, chance, extras=float(extras)))
        names.append(f"{number}-{path.name}")
        for each in folders:
            (each / names[-1]).write_bytes(text.encode(errors="surrogateescape"))
    programs = {ours: Path(sys.executable).with_name("iac-tui"), theirs: peers.program("tofu")}
    runs = [subprocess.run([p, "fmt"], cwd=cwd, capture_output=True) for cwd, p in programs.items()]
    differing = [n for n in names if (ours / n).read_bytes() != (theirs / n).read_bytes()]
    changed = sum((before / n).read_bytes() != (theirs / n).read_bytes() for n in names)
    same_output = len({(run.returncode, run.stdout) for run in runs}) == 1
    print(*differing, sep="\n")
    print(f"{len(names)} files, {changed} changed by OpenTofu, {len(differing)} differ.")
    print(f"The exit code and standard output {'are the same' if same_output else 'DIFFER'}.")
    return bool(names) and same_output and not differing


if __name__ == "__main__":
    sys.exit(not compare(*sys.argv[1:]))
