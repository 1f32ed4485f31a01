import pytest

from tests.support.app import Folder


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "shop" / "prod")
