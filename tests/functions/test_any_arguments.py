from random import Random

import pytest

from iac_core.functions.library import Library
from iac_core.hcl.eval.context import FunctionError
from iac_core.values.model import Value
from tests.fuzzers.expressions.operands import LITERALS, NULLS, UNKNOWNS, UNTYPED_UNKNOWN
from tests.support.expressions import value_of

EXTREMES = [
    *("1/0", "-1/0", "1e3999", "-1e3999", "1e-3999", "1e308", "pow(10, 300)", "[1/0, -1/0]"),
    *('"\\u0000"', '"{}"', '"%v%d%f%g%e%s"', "null", "[null]", "toset([null])", "{ a = null }"),
    *("tolist([])", "toset([])", "tomap({})", "toset([[1], [2]])", "[sensitive([1])]"),
]


@pytest.fixture(scope="module")
def pools():
    groups = [*LITERALS.values(), *UNKNOWNS.values(), [*NULLS.values(), UNTYPED_UNKNOWN]]
    common = [LITERALS[kind] for kind in ("string", "number", "small", "list", "map")]
    return [list(map(value_of, group)) for group in [*groups, *common * 4, *[EXTREMES] * 12]]


def test_no_arguments_end_in_anything_but_a_value_or_a_refusal(pools, tmp_path):
    random = Random(0)
    library = Library(tmp_path, pure=True, plan_time=None)
    for name in library.names():
        for _ in range(300):
            count = random.choice((0, 1, 1, 1, 2, 2, 2, 3, 3, 4))
            arguments = [random.choice(random.choice(pools)) for _ in range(count)]
            try:
                result = library.get(name)(arguments)
            except FunctionError as refusal:
                assert refusal.message
            else:
                assert isinstance(result, Value), (name, arguments)
