import pytest


@pytest.fixture
def bench(benches):
    """A root with nothing but a provider block, whose provider can list."""
    bench = benches(lists=True, identity_version=0)
    bench.write('provider "scripted" {}\n')
    return bench
