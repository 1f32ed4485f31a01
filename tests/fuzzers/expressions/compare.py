"""Compares generated expressions with a real OpenTofu.

python -m tests.fuzzers.expressions.compare --count 5000 --seed 7
python -m tests.fuzzers.expressions.compare --record
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from tests.fuzzers.expressions.answers import our_answer
from tests.fuzzers.expressions.generator import generate
from tests.fuzzers.expressions.operands import write_files
from tests.fuzzers.expressions.oracle import UNANSWERED, ask
from tests.support import peers

RECORDING = Path(__file__).with_name("recorded.jsonl")
_BATCH = 500


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tofu", help="the OpenTofu program, if not the one from install-peers")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=600)
    parser.add_argument("--record", action="store_true", help=f"rewrite {RECORDING.name}")
    options = parser.parse_args()
    expressions = generate(options.seed, options.count)
    tofu = options.tofu or peers.program("tofu")
    answers = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_files(folder)
        for start in range(0, len(expressions), _BATCH):
            answers |= ask(tofu, expressions[start : start + _BATCH], folder)
        answers = {key: answer for key, answer in answers.items() if answer != UNANSWERED}
        ours = {expression: our_answer(expression, folder) for expression in answers}
    different = sorted((each for each in answers if ours[each] != answers[each]), key=len)
    for expression in different:
        print(f"{expression}\n  tofu: {answers[expression]}\n  ours: {ours[expression]}")
    unanswered = len(expressions) - len(answers)
    print(
        f"{len(answers)} compared, {len(different)} differ; {unanswered} more gave no plan to read"
    )
    if options.record:
        lines = (json.dumps(pair, ensure_ascii=False) + "\n" for pair in answers.items())
        RECORDING.write_text("".join(lines), encoding="utf-8")
    return bool(different)


if __name__ == "__main__":
    sys.exit(main())
