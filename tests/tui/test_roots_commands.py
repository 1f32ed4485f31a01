"""On a terminal, the commands for several roots open the app, with their flags and saved plans."""

import os
from types import SimpleNamespace

import pytest

from iac_core.addresses.parsing import parse_target
from iac_core.plans.model import PlanOptions
from iac_tui.session.root_selection import RootSelection
from tests.support.app import running, until_exists
from tests.support.app_roots import Repository
from tests.support.command import iac_tui
from tests.support.folders import initialised
from tests.support.program import Program


@pytest.fixture
def repository(tmp_path):
    repository = Repository(tmp_path / "shop").lay()
    assert iac_tui(repository.top, "init", "-all").code == 0
    return repository


@pytest.fixture
def start(repository):
    programs = []

    def start(*words):
        programs.append(Program(SimpleNamespace(path=repository.top), *words))
        return programs[-1]

    yield start
    for program in programs:
        program.process.kill()
        program.process.wait()


def save(repository):
    assert iac_tui(repository.top, "plan", "-all", "-out=all.plan").code == 0


def approve(program, question):
    program.shows("Approve")
    os.write(program.terminal, b"a")
    program.shows(question)
    program.shows("Apply complete", key=b"y")
    os.write(program.terminal, b"q")
    assert program.finish() == 0


def test_a_target_reaches_only_its_root(repository, start):
    approve(start("apply", "-all", "-target=prod/net:terraform_data.vpc"), "Apply to 1 root?")
    assert repository.stored("prod/net") == {"vpc": "prod-range"}
    assert repository.stored("dev/net") == repository.stored("prod/app") == {}


def test_a_pattern_and_an_exclusion_narrow_the_apply(repository, start):
    approve(start("apply", "-root=dev/*", "-exclude=dev/app:module.server"), "Apply to 2 roots?")
    assert repository.stored("dev/app") == {"web": "dev-range"}
    assert repository.stored("prod/net") == {}


def test_the_bare_command_above_the_roots_takes_addresses_and_destroys(repository, start):
    assert iac_tui(repository.top, "apply", "-all", "-auto-approve").code == 0
    program = start("-destroy", "-roots-at-once=1", "-target=dev/app:terraform_data.web")
    program.shows("Approve")
    os.write(program.terminal, b"a")
    program.shows("go back")
    program.shows("complete", key=b"yes\r")
    os.write(program.terminal, b"q")
    assert program.finish() == 0
    assert repository.stored("dev/app") == {"vm": "small"}
    assert repository.stored("prod/app") == {"vm": "small", "web": "prod-range"}


def test_parallelism_limits_all_the_roots_below_the_bare_command_together(repository, start):
    alone = running("mkdir ../../busy && sleep 0.3 && rmdir ../../busy")
    for stage in "dev", "prod":
        repository.net(stage, "x", alone)
    approve(start("-parallelism=1"), "Apply to 4 roots?")


def test_an_action_of_one_root_is_invoked_once(repository, start):
    tell = """action "local_command" "tell" {
      config {
        command   = "sh"
        arguments = ["-c", "echo ran >> ../log"]
      }
    }"""
    repository.write("jobs", tell)
    initialised(repository.top / "jobs", {})
    program = start("-invoke=jobs:action.local_command.tell")
    approve(program, "1 action will be invoked")
    assert (repository.top / "log").read_text() == "ran\n"
    assert repository.stored("dev/net") == {}


def test_a_saved_plan_is_applied_as_it_was_made(repository, start):
    save(repository)
    repository.server("large")
    refused = start("apply", "-root=dev/*", "all.plan")
    assert refused.finish() == 1
    assert b"applied as it is" in refused.output
    approve(start("apply", "all.plan"), "Apply to 4 roots?")
    assert repository.stored("prod/app") == {"vm": "small", "web": "prod-range"}


def test_review_opens_a_saved_plan_in_the_app(repository, start):
    save(repository)
    program = start("review", "all.plan")
    program.shows("Changes by root")
    os.write(program.terminal, b"q")
    assert program.finish() == 0


@pytest.mark.anyio
async def test_a_saved_plan_is_explained_at_home_and_read_anywhere(repository, tmp_path):
    save(repository)
    reviewing = {"plan_file": "all.plan", "roots": RootSelection()}
    async with repository.opened("review", **reviewing) as user:
        await user.sees("read-only", "dev/net", "prod/app")
        assert "Approve" not in user.screen
        await user.press("b")
        await user.sees("by cause")
        await user.no_longer_sees("Finding the causes")
        await user.goes_to("terraform_data.vm")
        await user.sees("in 2 roots")
        await user.press("w")
        await user.sees("Because")
    elsewhere = Repository(tmp_path / "elsewhere")
    elsewhere.top.mkdir()
    (repository.top / "all.plan").rename(elsewhere.top / "all.plan")
    async with elsewhere.opened("review", **reviewing) as user:
        await user.sees("Changes by root", "prod/app")
        await user.press("0")
        await user.sees("4 planned")


@pytest.mark.anyio
async def test_an_address_without_all_is_not_given_to_every_root(repository):
    options = PlanOptions(targets=(parse_target("terraform_data.vpc"),))
    async with repository.opened(options=options) as user:
        await user.sees("Nothing to plan", "add -all")


def test_a_signal_lets_the_running_root_finish_and_says_what_happened_to_each(repository, start):
    repository.net("dev", "x", running(f"touch began; {until_exists('go')}"))
    program = start("apply", "-root=dev/*")
    program.shows("Approve")
    os.write(program.terminal, b"a")
    try:
        program.until((repository.top / "dev/net/began").exists, key=b"y")
        program.process.terminate()
        program.shows("Stopping: waiting")
    finally:
        (repository.top / "dev/net/go").touch()
    assert program.finish() == 1
    assert b"skipped" in program.output.partition(b"Stopping: waiting")[2]
    assert repository.stored("dev/net") == {"vpc": "x"}
    assert repository.stored("dev/app") == {}
