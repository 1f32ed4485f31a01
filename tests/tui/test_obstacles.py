"""Whatever stands in the way of a plan has a screen that says what to do next."""

import pytest

from iac_core.backends.setup import open_backend
from iac_core.hcl.context import NO_NAMES
from tests.support.app import data

pytestmark = pytest.mark.anyio


async def test_an_empty_folder_is_planned_once_it_has_a_file(folder):
    async with folder.opened() as user:
        await user.sees("no .tf or .tofu files", "iac-tui demo")
        folder.write(data("a"))
        await user.sees("+ terraform_data.a")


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
    store = open_backend(folder.path, {}, None, None, NO_NAMES).store("default")
    store.lock("a colleague's apply", 0, lambda: False)
    async with folder.opened() as user:
        await user.sees("State is locked", "Who:", "Created:", "a colleague's apply")
        store.unlock()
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
        assert user.session.settings.answers == {"name": "shop", "token": "hunter2"}
