import pytest

from tests.support.bench import thing
from tests.support.command import iac_tui
from tests.support.many_roots import ManyRoots, from_root, output


class Commands(ManyRoots):
    def run(self, *words, code=0, inside=".", stdin=""):
        finished = iac_tui(self.top / inside, *words, stdin=stdin)
        assert finished.code == code, finished.text
        return finished

    def init(self):
        self.run("init", "-all", f"-plugin-dir={self.world.plugin_dir}")

    def bring_up(self):
        self.init()
        self.run("apply", "-all", "-auto-approve")
        self.world.forget_calls()

    def write_net(self, zone="north"):
        net = thing("net", "force = local.zone")
        zones = f'locals {{ zone = "{zone}" }}\n'
        self.write("net", zones, net, output("id", "scripted_thing.net.id"))


@pytest.fixture
def repo(tmp_path):
    repo = Commands(tmp_path)
    with repo.runtime:
        yield repo


@pytest.fixture
def chain(repo):
    """`app` reads `db`, which reads `net`. `other` stands alone."""
    repo.write_net()
    db = thing("db", f"value = {from_root('net', 'id')}")
    repo.write("db", db, output("url", "scripted_thing.db.result"), reads=["net"])
    repo.write("app", thing("app", f"value = {from_root('db', 'url')}"), reads=["db"])
    repo.write("other", thing("other"))
    return repo


@pytest.fixture
def in_rounds(chain):
    """The keys of `db` come from `net`, so `db` and `app` take a second round."""
    db = thing("db", f"for_each = toset([{from_root('net', 'id')}])")
    url = output("url", "values(scripted_thing.db)[0].id")
    chain.write("db", db, url, reads=["net"])
    return chain
