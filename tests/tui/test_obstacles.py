"""Whatever stands in the way of a plan has a screen that says what to do next."""

import pytest

from iac_core.backends.locks import LockInfo
from iac_core.backends.setup import open_backend
from iac_core.hcl.eval.context import NO_NAMES
from tests.support.app import data
from tests.support.command import iac_tui
from tests.support.state_server import state_server

pytestmark = pytest.mark.anyio


async def test_an_empty_folder_is_planned_once_it_has_a_file(folder):
    async with folder.opened() as user:
        await user.sees("no .tf or .tofu files", "iac-tui demo")
        folder.write(data("a"))
        await user.sees("+ terraform_data.a", "default · local")


@pytest.mark.parametrize("command", ["open", "apply"])
async def test_only_the_bare_command_initialises_without_asking(folder, command):
    folder.write('terraform {\n backend "local" {}\n}', data("a"))
    async with folder.opened(command) as user:
        if command == "apply":
            await user.sees("Not initialised", "Install what is missing")
            await user.does("I")
        await user.sees("✓ Init", "+ terraform_data.a")


async def test_a_failed_init_is_not_tried_for_ever(folder):
    folder.write('terraform {\n backend "local" {\n wrong = 1\n}\n}')
    async with folder.opened() as user:
        await user.sees("FAILED", "wrong")
        assert user.exit_code == 1


async def test_missing_variables_are_asked_for_and_secrets_masked(folder):
    folder.write(
        'variable "size" { type = number }',
        'variable "token" { sensitive = true }',
        data("a", "input = [var.size, var.token]"),
    )
    async with folder.opened() as user:
        await user.sees("var.size", "var.token")
        await user.press("x", "enter", *"hunter2")
        assert "hunter2" not in user.screen
        await user.does("enter")
        await user.sees("Plan FAILED", "Type in the values")
        await user.does("A", *"417", "enter", "enter")
        await user.sees("+ terraform_data.a", "417")
        assert "hunter2" not in user.screen


async def test_an_error_shows_its_source_line(folder):
    folder.write(data("a", "inptu = 1"))
    async with folder.opened() as user:
        await user.sees("Plan FAILED", "main.tf:2", "inptu = 1")
        assert user.exit_code == 1


async def test_a_held_lock_says_who_and_since_when(folder):
    folder.applied(data("a"))
    manager = open_backend(folder.path, {}, None, None, NO_NAMES).state_manager("default")
    manager.lock("a colleague's apply", 0, lambda: False)
    async with folder.opened() as user:
        await user.sees("Error acquiring the state lock", "Who:", "Created:", "a colleague's apply")
        assert "Release" not in user.screen
        manager.unlock()
        await user.does("p")
        await user.sees("No changes")


async def test_a_secret_that_is_typed_ahead_goes_to_its_own_field(folder):
    folder.write(
        'variable "name" {}',
        'variable "token" { sensitive = true }',
        data("a", "input = [var.name, var.token]"),
    )
    async with folder.opened() as user:
        await user.sees("var.name", "var.token")
        user.types_ahead(*"shop", "enter", *"hunter2", "enter")
        await user.sees("+ terraform_data.a")
        assert user.session.variables.answers == {"name": "shop", "token": "hunter2"}


async def test_a_saved_value_is_no_longer_asked_for(folder):
    folder.write('variable "a" {}', 'variable "b" {}', data("x", "input = [var.a, var.b]"))
    async with folder.opened() as user:
        await user.sees("Values for this session", "var.a")
        folder.write('a = "one"', name="terraform.tfvars")
        await user.no_longer_sees("var.a")
        await user.sees("Values for this session", "var.b")
        await user.does("escape", "p")
        assert "Values for this session" not in user.screen
        await user.press("A")
        folder.write('a = "one"', 'b = "two"', name="terraform.tfvars")
        await user.sees("+ terraform_data.x", '"two"')
        await user.no_longer_sees("Values for this session")


@pytest.fixture
def server(folder):
    with state_server() as server:
        urls = (f'{name}address = "{server.url}"' for name in ("", "lock_", "unlock_"))
        folder.write("terraform {", 'backend "http" {', *urls, "}", "}", data("a"))
        assert iac_tui(folder.path, "init").code == 0
        yield server


def lock(id):
    return LockInfo(id, "apply", who="ci@runner", created="2020-01-02T03:04:05.678901234Z").encode()


async def test_a_dead_runs_lock_is_released_after_a_typed_yes(folder, server):
    server.lock = lock("dead")
    async with folder.opened() as user:
        await user.sees("Release the lock, if that run has crashed", "d ago", "default · http")
        await user.press("U")
        await user.sees("Release the lock?", "Since")
        await user.press("y", "enter")
        assert server.lock == lock("dead")
        await user.press(*"yes", "enter")
        await user.sees("+ terraform_data.a")
        assert "Unlock" not in user.screen


async def test_a_lock_that_was_taken_since_is_not_released(folder, server):
    server.lock = lock("dead")
    async with folder.opened() as user:
        await user.press("U")
        await user.sees("Release the lock?")
        server.lock = lock("alive")
        await user.press(*"yes", "enter")
        await user.sees("The state was not unlocked")
    assert server.lock == lock("alive")


@pytest.mark.parametrize("keys", ["p", "ay"], ids=["planning again", "applying"])
async def test_a_lock_can_be_released_wherever_it_is_met(folder, server, keys):
    async with folder.opened() as user:
        server.lock = lock("dead")
        await user.does(*keys)
        await user.sees("Error acquiring the state lock", "U Unlock")
