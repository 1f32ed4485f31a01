import asyncio
import gc
from pathlib import Path

import pytest
from pytest_textual_snapshot import SVGImageExtension
from textual.message_pump import active_app

from tests.support.app import Folder
from tests.support.saves import counting_watch

gc.set_threshold(200_000, 30, 100)  # As the command line does.


@pytest.fixture(autouse=True, scope="session")
def pictures_are_kept_at_the_top():
    top = Path(__file__).parents[2] / "snapshots"
    SVGImageExtension.dirname = classmethod(
        lambda _, *, test_location: str(top / test_location.basename)
    )


@pytest.fixture
def anyio_backend():
    return "asyncio"


async def caught_up(*_):
    """Returns once every message has been handled, and what it changed has been drawn."""
    app, quiet = active_app.get(), 0
    while quiet < 3 and app.is_running:
        for _ in range(5):
            await asyncio.sleep(0)
        nodes = [app, *(n for s in app.screen_stack for n in s.walk_children(with_self=True))]
        if any(node.message_queue_size for node in nodes):
            quiet = 0
        else:
            for screen in app.screen_stack:
                screen._on_timer_update()
            quiet += 1


@pytest.fixture(autouse=True)
def pilot_waits_for_messages(monkeypatch):
    """Textual's pilot sleeps until the processor looks idle, which says nothing on a busy one."""
    monkeypatch.setattr("textual.app.wait_for_idle", caught_up)
    monkeypatch.setattr("textual.pilot.wait_for_idle", caught_up)


@pytest.fixture(autouse=True)
def watch_is_counted(monkeypatch):
    monkeypatch.setattr("watchfiles.awatch", counting_watch)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "shop" / "prod")
