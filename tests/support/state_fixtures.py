"""The fixtures that give a test a place to keep states. A folder's conftest.py imports them."""

import pytest

from tests.support.state_server import state_server
from tests.support.states import Folder


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "work")


@pytest.fixture
def server():
    with state_server() as server:
        yield server
        server.resume()
