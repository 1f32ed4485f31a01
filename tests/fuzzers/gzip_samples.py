"""Seeded texts for `base64gzip`. `python -m tests.fuzzers.gzip_samples TOFU` compares many."""

import base64
import hashlib
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from iac_core.functions.encodings import base64gzip


def _words(rng, size):
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(1, 9))) for _ in range(600)]
    return " ".join(rng.choices(words, [1 / n for n in range(1, 601)], k=size // 2 + 1))


def _runs(rng, size):
    return "".join(rng.choice("ab \n") * rng.randint(1, 700) for _ in range(size // 100 + 1))


def _far_repeats(rng, size):
    """Repeats at about the greatest distance, where the sliding of the buffer shows."""
    unit = base64.b64encode(rng.randbytes(25_000)).decode()[: 32_768 - rng.randint(-1, 200)]
    return "".join(c if rng.random() > 0.02 else "!" for c in unit * (size // 32_000 + 1))


def _dense(rng, size):
    """Bytes so evenly spread that short blocks of them are stored."""
    ranges = [(1, 0x7F)] * 6 + [(0xA1, 0x2FF), (0x400, 0x482), (0x4E00, 0x9FA5), (0x20000, 0x2A6D6)]
    return "".join(chr(rng.randint(*rng.choice(ranges))) for _ in range(size))


KINDS = {
    "words": _words,
    "runs": _runs,
    "far repeats": _far_repeats,
    "dense": _dense,
    "two letters": lambda rng, size: "".join(rng.choices("01", k=size)),
    "base64": lambda rng, size: base64.b64encode(rng.randbytes(size)).decode(),
    "ideographs": lambda rng, size: "".join(chr(rng.randint(0x4E00, 0x9FA5)) for _ in range(size)),
    "skewed": lambda rng, size: "".join(chr(48 + int(rng.expovariate(0.5))) for _ in range(size)),
}


def sample(kind, size):
    return KINDS[kind](random.Random(f"{kind} {size}"), size)[:size]


def digest(text):
    return hashlib.sha256(base64gzip(text).encode()).hexdigest()


def digests_of(tofu, texts):
    with tempfile.TemporaryDirectory() as folder:
        for index, text in enumerate(texts):
            Path(folder, str(index)).write_bytes(text.encode())
        loop = f"[for n in range({len(texts)}) : sha256(base64gzip(file(n)))]"
        printed = subprocess.check_output(
            [tofu, "console"], input=f"jsonencode({loop})", cwd=folder, text=True
        )
    return json.loads(json.loads(printed))


def main(tofu):
    sizes = [*range(12), *range(12, 400, 9), 1000, 4100, 16_383, 16_384, 16_385, 32_768]
    sizes += [65_274, 65_275, 65_535, 65_536, 65_537, 98_304, 98_305, 200_000]
    cases = [(kind, size) for kind in KINDS for size in sizes]
    cases += [("words", 2_000_000), ("runs", 3_000_000), ("far repeats", 1_000_000)]
    texts = [sample(*case) for case in cases]
    answers = zip(cases, texts, digests_of(tofu, texts), strict=True)
    different = [case for case, text, theirs in answers if digest(text) != theirs]
    print(f"{len(different)} of {len(cases)} differ: {different}")
    return bool(different)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
