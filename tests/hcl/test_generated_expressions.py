import json
import re

from iac_core.functions.library import Library
from tests.fuzzers.expressions.answers import our_answer
from tests.fuzzers.expressions.compare import RECORDING
from tests.fuzzers.expressions.generator import generate
from tests.fuzzers.expressions.operands import write_files


def test_recorded_answers_of_opentofu_are_ours(tmp_path):
    write_files(tmp_path)
    recorded = dict(map(json.loads, RECORDING.read_bytes().splitlines()))
    assert len(recorded) > 500
    assert {expression: our_answer(expression, tmp_path) for expression in recorded} == recorded


def test_a_seed_decides_the_expressions():
    assert generate(1, 50) == generate(1, 50) != generate(2, 50)


def test_the_generator_reaches_every_function_whose_result_can_be_compared(tmp_path):
    called = set(re.findall(r"(\w+)\(", " ".join(generate(0, 3000))))
    missed = set(Library(tmp_path, pure=True, plan_time=None).names()) - called
    # The OpenTofu that judges these has no `assume…` functions.
    missed = {name for name in missed if not name.startswith("assume")}
    assert missed == {"abspath", "list", "map", "plantimestamp", "rsadecrypt"}
