import pytest

from iac_core.api import Stop
from tests.support.bench import thing
from tests.support.many_roots import ManyRoots, from_root, output


@pytest.fixture
def repo(tmp_path):
    repo = ManyRoots(tmp_path)
    with repo.runtime:
        yield repo
        repo.runtime.stop(Stop.KILL)


@pytest.fixture
def chain(repo):
    """`app` reads `db`, which reads `net`. `other` stands alone."""
    repo.write("net", thing("net"), output("id", "scripted_thing.net.id"))
    db = thing("db", f"value = {from_root('net', 'id')}")
    repo.write("db", db, output("url", "scripted_thing.db.result"), reads=["net"])
    repo.write("app", thing("app", f"value = {from_root('db', 'url')}"), reads=["db"])
    repo.write("other", thing("other"))
    return repo
