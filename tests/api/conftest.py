import os

import pytest

from iac_core.api import InitRequest, Runtime, Settings, Stop
from tests.support.scripted import Scripted
from tests.support.state_fixtures import server  # noqa: F401


@pytest.fixture
def world(tmp_path):
    return Scripted(tmp_path / "provider")


@pytest.fixture
def roots_at_once():
    return 4


@pytest.fixture
def runtime(server, roots_at_once):  # noqa: F811
    with Runtime(roots_at_once=roots_at_once) as runtime:
        yield runtime
        runtime.stop(Stop.KILL)


@pytest.fixture
def open_root(tmp_path, runtime, world):
    """Writes a root module, opens it under that name, and initialises it."""

    def opened(name, *blocks, within=runtime, **settings):
        folder = tmp_path / name
        folder.mkdir()
        (folder / "main.tf").write_text("".join(blocks) + "\n")
        root = within.open(Settings(folder, dict(os.environ), **settings), name)
        root.init(InitRequest((str(world.plugin_dir),))).result(60)
        return root

    return opened


@pytest.fixture
def backend(server):  # noqa: F811
    """The block that keeps a root's state on `server`."""
    addresses = (f'{kind}address = "{server.url}"' for kind in ("", "lock_", "unlock_"))
    return "\n".join(['terraform {\nbackend "http" {', *addresses, "retry_max = 0", "}\n}\n"])
