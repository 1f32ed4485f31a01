"""The fixtures that give a test a root on the scripted provider."""

import pytest

from tests.support.bench import Bench


@pytest.fixture(scope="module")
def benches(tmp_path_factory):
    made = {}

    def bench_with(**options):
        key = tuple(sorted(({"protocol": 6} | options).items()))
        if key not in made:
            made[key] = Bench(tmp_path_factory.mktemp("bench"), **options)
        made[key].reset()
        return made[key]

    yield bench_with
    for bench in made.values():
        bench.close()


@pytest.fixture
def bench(benches):
    return benches()


@pytest.fixture(params=[5, 6], ids=["protocol 5", "protocol 6"])
def either(request, benches):
    return benches(protocol=request.param)
