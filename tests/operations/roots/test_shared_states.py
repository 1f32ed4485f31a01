"""Two roots with one lineage are refused, unless their states are in different places."""

import shutil
from urllib.parse import urlsplit

import pytest
from msgspec.structs import replace

from iac_core.diagnostics import DiagnosticError
from tests.support.app import data
from tests.support.bench import warnings
from tests.support.folders import write
from tests.support.many_roots import endings
from tests.support.relay import Relay
from tests.support.state_server import state_server
from tests.support.states import wait_until

COPIED = "Two states have one lineage"


def keeping_at(repo, name, url):
    addresses = "".join(f'{kind}address = "{url}"\n' for kind in ("", "lock_", "unlock_"))
    backend = f'terraform {{\nbackend "http" {{\n{addresses}}}\n}}\n'
    write(repo.top, {f"{name}/main.tf": backend + data(name)})


@pytest.fixture
def server(repo):
    with state_server() as server:
        keeping_at(repo, "one", server.url)
        repo.converge()
        yield server


@pytest.fixture
def alias(repo, server):
    with Relay() as relay:
        keeping_at(repo, "two", f"http://{relay.to(urlsplit(server.url).port)}/state")
        yield


def test_one_state_under_two_names_is_refused_though_one_root_meets_the_others_lock(
    repo, server, alias
):
    roots = repo.open()
    server.stall("GET")
    run = roots.plan(repo.request(roots))
    wait_until(lambda: sum(method == "LOCK" for method, *_ in server.requests) == 2)
    server.resume()
    with pytest.raises(DiagnosticError) as raised:
        run.result()
    (problem,) = raised.value.diagnostics
    assert problem.summary == "Two roots share a state"
    assert '"one" (http' in problem.detail and '"two" (http' in problem.detail
    assert not server.lock


def test_somebody_elses_lock_still_fails_both_roots(repo, server, alias):
    roots = repo.open()
    server.lock = b'{"ID": "theirs"}'
    assert endings(roots.plan(repo.request(roots)).result()) == {"one": "failed", "two": "failed"}


def test_a_copy_of_the_same_name_is_only_warned_of_once_it_differs(repo, server):
    with state_server() as other:
        other.state = server.state
        keeping_at(repo, "two", other.url)
        with pytest.raises(DiagnosticError, match="share a state"):
            repo.plan()
        repo.apply(repo.plan(only=["two"]))
        plan = repo.plan()
    assert not plan.errored and warnings(plan.plans["two"]) == [COPIED]


def test_an_exact_copy_in_another_file_gets_one_warning_however_often_its_plan_is_kept(repo):
    repo.write("one", data("same"))
    repo.converge()
    shutil.copytree(repo.top / "one", repo.top / "two")
    plan = repo.plan()
    again = repo.roots.plan(replace(repo.request(repo.roots), earlier=plan)).result()
    for each in plan, again:
        assert [warnings(own) for own in each.plans.values()] == [[], [COPIED]]
