import pytest

from tests.support.app import data

pytestmark = pytest.mark.anyio
CHAIN = data("base"), data("child", "input = terraform_data.base.id"), data("other")
MOVED = "moved {\n from = terraform_data.old\n to = terraform_data.new\n}"


async def test_holding_back_shows_what_else_waits_and_applies_only_the_rest(folder):
    folder.write(*CHAIN)
    async with folder.opened() as user:
        await user.goes_to("terraform_data.base")
        await user.does("space")
        await user.sees("Held back: terraform_data.base, and with it: terraform_data.child")
        assert "held back" in user.row("+ terraform_data.child")
        await user.approves()
        await user.sees("Apply complete")
        assert folder.stored() == {"other"}
        await user.does("p")
        assert "held back" not in user.row("+ terraform_data.base")


async def test_only_the_change_that_was_held_can_be_put_back(folder):
    folder.write(*CHAIN)
    async with folder.opened() as user:
        await user.does("space")
        await user.goes_to("terraform_data.child")
        await user.does("space")
        await user.sees("held back by another change")
        await user.goes_to("terraform_data.base")
        await user.does("space")
        assert "held back" not in user.row("+ terraform_data.child")


async def test_both_ends_of_a_move_are_held_together(folder):
    folder.applied(data("old"))
    folder.write(data("new"), data("other"), MOVED)
    async with folder.opened() as user:
        await user.goes_to("terraform_data.new")
        await user.does("space")
        await user.approves()
        await user.sees("Apply complete")
        assert folder.stored() == {"old", "other"}


async def test_a_hold_with_nothing_to_hold_rests_until_its_change_comes_back(folder):
    folder.applied(data("base", "input = 1"))
    folder.write(data("base", "input = 2"), *CHAIN[1:])
    async with folder.opened() as user:
        await user.goes_to("terraform_data.base")
        await user.does("space")
        folder.write(data("base", "input = 1"), *CHAIN[1:])
        await user.no_longer_sees("held back")
        folder.write("<<<<<<< Updated upstream\n")
        await user.sees("main.tf")
        folder.write(data("base", "input = 2"), *CHAIN[1:])
        await user.sees("Held back: terraform_data.base")


async def test_a_hold_keeps_all_that_the_held_object_still_uses(folder):
    disk = data("disk", "input = terraform_data.pool.id")
    folder.applied(data("pool"), disk, data("vm", "input = terraform_data.disk.id"), data("junk"))
    folder.write(data("vm", "input = 0"))
    async with folder.opened() as user:
        await user.goes_to("terraform_data.vm")
        await user.does("space")
        await user.sees("Still in use, so not destroyed: terraform_data.disk and 1 more")
        await user.approves()
        await user.sees("Apply complete")
        assert folder.stored() == {"pool", "disk", "vm"}


async def test_a_change_can_be_marked_for_replacement_and_unmarked(folder):
    folder.applied(data("a", "input = 1"))
    folder.write(data("a", "input = 2"))
    async with folder.opened() as user:
        await user.does("r")
        await user.sees("± terraform_data.a")
        await user.does("r")
        await user.sees("~ terraform_data.a")


async def test_an_unchanged_resource_is_replaced_once(folder):
    folder.applied(data("first"), data("second"))
    async with folder.opened() as user:
        await user.does("R", *"sec", "enter")
        await user.sees("± terraform_data.second")
        await user.approves()
        await user.sees("1 replaced")
        await user.does("p")
        await user.sees("No changes")


async def test_the_mode_can_be_switched(folder):
    folder.applied(data("a"))
    async with folder.opened() as user:
        await user.does("m", *"destroy", "enter")
        await user.sees("destroy mode", "- terraform_data.a")
        await user.does("m", "up", "enter")
        await user.sees("refresh-only mode", "The state matches")
