"""Keeps every test away from the user's own files, credentials and networks."""

import atexit
import faulthandler
import os
import signal
import sys

import pytest

from tests.support import peers
from tests.support.fixtures import bench, benches, either  # noqa: F401
from tests.support.real_servers import azurite, consul, kube_apiserver, moto, vault  # noqa: F401

# The engine's thread sets this for itself; some tests call into it directly.
sys.setrecursionlimit(20_000)

# `&` and nohup leave these ignored. A child would inherit that, and does not inherit a handler.
for _number in signal.SIGINT, signal.SIGHUP:
    if signal.getsignal(_number) is signal.SIG_IGN:
        signal.signal(_number, lambda *_: None)

_DEAD_PORT = "http://127.0.0.1:9"


@pytest.fixture(scope="session")
def user_folders(tmp_path_factory):
    return {name: tmp_path_factory.mktemp(name.lower()) for name in ("HOME", "XDG_CACHE_HOME")}


@pytest.fixture(autouse=True)
def isolated(monkeypatch, user_folders):
    for name in list(os.environ):
        if name.startswith(("TF_", "PG", "XDG_", *peers.CLOUD_VARIABLES)) or name == "NO_COLOR":
            monkeypatch.delenv(name)
    for name, folder in user_folders.items():
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ENDPOINT_URL", _DEAD_PORT)
    # An endpoint setting does not cover every call that a provider makes.
    for name, value in peers.LOOPBACK_ONLY.items():
        monkeypatch.setenv(name, value)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item):
    """pytest-timeout stops counting when a test fails, and its teardown may still hang."""
    _exit_after(float(item.config.getini("timeout")))
    try:
        return (yield)
    finally:
        faulthandler.cancel_dump_traceback_later()


@pytest.hookimpl(wrapper=True)
def pytest_unconfigure():
    """An engine that a failed test has left open would keep the process alive."""
    yield
    _exit_after(30)
    # This runs once all threads have ended, and before pytest's slow removal of old directories.
    atexit.register(faulthandler.cancel_dump_traceback_later)


def _exit_after(seconds):
    faulthandler.dump_traceback_later(seconds, exit=True, file=sys.__stderr__)


def pytest_sessionfinish(session):
    """In CI a skipped test is a failure, since it has checked nothing."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, which CI does not allow.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
