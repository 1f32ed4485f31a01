"""The next root waits for the state before it, though not for its unlock or with its providers."""

import pytest

from iac_core.providers.plugin.process import PluginProcess
from tests.support.bench import thing
from tests.support.folders import write
from tests.support.many_roots import endings
from tests.support.state_server import state_server
from tests.support.states import wait_until


@pytest.fixture
def server(repo):
    """The state of `net` is on this server, and `a` and `b` come after `net`."""
    with state_server() as server:
        addresses = "".join(f'{k}address = "{server.url}"\n' for k in ("", "lock_", "unlock_"))
        backend = f'terraform {{\nbackend "http" {{\n{addresses}retry_max = 0\n}}\n}}\n'
        order = "".join(f'[roots.{name}]\nafter = ["net"]\n' for name in "ab")
        write(repo.top, {"net/main.tf": backend + thing("net"), "iac-tui.toml": order})
        for name in "ab":
            repo.write(name, thing(name))
        yield server
        server.resume()


@pytest.fixture
def running(monkeypatch):
    """Names the roots that have a provider's process."""
    started, start = [], PluginProcess.start

    def noting(executable, folder, *others):
        started.append((folder.name, start(executable, folder, *others)))
        return started[-1][1]

    monkeypatch.setattr(PluginProcess, "start", noting)
    return lambda: sorted(name for name, process in started if process.is_running)


@pytest.fixture
def repo(repo):
    repo.runtime._shared.cache_reads = False
    return repo


def test_one_root_takes_the_place_of_a_plan_that_is_unlocking(repo, server, running):
    roots = repo.open()
    server.stall("UNLOCK")
    run = roots.plan(repo.request(roots))
    wait_until(lambda: running() == ["a"])
    server.resume()
    assert set(endings(run.result()).values()) == {"done"}
    assert running() == []


def test_a_root_does_nothing_with_its_providers_if_the_state_before_is_not_stored(
    repo, server, running
):
    plan = repo.plan()
    repo.world.forget_calls()
    repo.world.on("apply", "net", gate="net")
    run = repo.roots.apply(plan)
    repo.world.wait_for("apply", "net")
    assert running() == ["net"]
    server.stall("POST")
    server.faults["POST"] = 403
    repo.world.open_gate("net")
    wait_until(lambda: running() == ["a"])
    server.resume()
    assert endings(run.result()) == {"net": "failed", "a": "skipped net", "b": "skipped net"}
    assert repo.world.changes() == ["create net"] and len(repo.world.calls("configure")) == 1
    assert running() == []


def test_the_next_roots_are_applied_while_a_stored_state_is_being_unlocked(repo, server):
    plan = repo.plan()
    server.stall("UNLOCK")
    run = repo.roots.apply(plan)
    repo.world.wait_for("apply", count=3)
    assert b"net-1" in server.state and server.lock
    server.resume()
    assert set(endings(run.result()).values()) == {"done"}


def test_a_failed_unlock_fails_only_its_own_root(repo, server):
    plan = repo.plan()
    server.faults["UNLOCK"] = 403
    assert endings(repo.apply(plan)) == {"net": "failed", "a": "done", "b": "done"}
