"""Importing an object, and keeping a renamed one, without leaving the app."""

import asyncio

import pytest

from iac_core.api import Root
from tests.support import peers
from tests.support.app import FILES, data
from tests.support.command import iac_tui

pytestmark = pytest.mark.anyio

MOTD = """import {
  to = files_file.motd
  id = "motd.txt"
}

resource "files_file" "motd" {
  content = "Welcome"
  path    = "motd.txt"
}
"""
SECRET = "hunter-two-x"


@pytest.fixture
def shop(folder):
    folder.applied(FILES)
    folder.write("Welcome", name="motd.txt")
    (folder.path / "motd.txt").chmod(0o644)
    return folder


def sources(folder):
    return {path.name for path in folder.path.glob("*.tf")}


async def test_an_accepted_import_is_written_and_then_planned(shop):
    async with shop.opened() as user:
        await user.imports("file", "motd", "motd.txt")
        await user.sees(
            'resource "files_file" "motd"', "Will be imported with no changes", "1 to import"
        )
        assert sources(shop) == {"main.tf"}
        await user.press("ctrl+s")
        await user.sees("← files_file.motd")
        await user.settles()
        assert (shop.path / "imported.tf").read_text() == MOTD
        await user.approves()
        await user.until(lambda: shop.stored() == {"motd"})


async def test_a_missing_object_gives_the_reason_and_a_discard_writes_nothing(shop):
    async with shop.opened() as user:
        await user.imports("file", "motd", "motd.tx")
        await user.sees("does not exist")
        await user.press("t", "enter")
        await user.sees("Will be imported with no changes")
        await user.press("escape")
        await user.sees("No changes")
    assert sources(shop) == {"main.tf"}


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("motd", ['resource "files_file" "motd"', "Will be imported with no changes"]),
        ("a}", ["A name starts with a letter"]),
    ],
)
async def test_a_form_can_be_filled_in_before_the_types_are_listed(shop, monkeypatch, name, texts):
    filled_in, resource_types = asyncio.Event(), Root.resource_types

    async def late(root):
        await filled_in.wait()
        return await resource_types(root)

    monkeypatch.setattr(Root, "resource_types", late)
    async with shop.opened() as user:
        await user.imports("file", name, "motd.txt")
        form = user.app.screen
        filled_in.set()
        await user.until(lambda: all(worker.node is not form for worker in user.app.workers))
        await user.sees(*texts)


async def test_a_name_is_never_code(shop):
    async with shop.opened() as user:
        await user.imports("file", "a}", "motd.txt")
        await user.sees("A name starts with a letter")


async def test_an_edit_is_planned_and_only_a_working_one_is_written(shop):
    async with shop.opened() as user:
        await user.imports("file", "motd", "motd.txt")
        await user.sees("Will be imported with no changes")
        await user.press(*["down"] * 6, "end", "x")
        await user.sees("Plan FAILED", "imported.tf:7")
        await user.press("ctrl+s")
        assert sources(shop) == {"main.tf"}
        await user.press("backspace", "left", "s")
        await user.sees("Will be imported, then changed", "1 to update")
        shop.write("# mine", name="imported.tf")
        await user.press("ctrl+s")
        await user.sees("never overwritten", "write imported_2.tf")
        await user.press("ctrl+s")
        await user.sees("~ files_file.motd")
    assert (shop.path / "imported.tf").read_text() == "# mine"
    assert (shop.path / "imported_2.tf").read_text() == MOTD.replace("Welcome", "Welcomes")


async def test_generated_configuration_is_edited_in_place_or_written_by_the_apply(shop):
    shop.write(FILES, MOTD.partition("resource")[0])
    async with shop.opened() as user:
        await user.press("e")
        await user.sees("accept and write generated.tf")
        await user.does("escape")
        assert sources(shop) == {"main.tf"}
        await user.press("a")
        await user.sees("written to generated.tf first")
        await user.press("y")
        await user.until(lambda: shop.stored() == {"motd"})
    assert (shop.path / "generated.tf").read_text() == MOTD.partition("\n\n")[2]


async def test_a_secret_id_stays_in_memory(folder):
    folder.write('provider "random" {}')
    assert iac_tui(folder.path, *peers.init_args()).code == 0
    async with folder.opened() as user:
        await user.imports("random_pass", "db", SECRET)
        await user.sees("The id is a secret", "length = 12")
        assert SECRET not in user.screen
        await user.press("ctrl+s")
        await user.sees("← random_password.db")
        await user.settles()
        # Each import salts the hash anew, so the refresh before the confirmation changes the plan.
        while "Apply to " not in user.screen:
            await user.does("a")
        await user.press("y")
        await user.until(lambda: folder.stored() == {"db"})
        await user.settles()
    written = (folder.path / "imported.tf").read_text()
    assert written == 'resource "random_password" "db" {\n  length = 12\n}\n'
    files = (
        path for path in folder.path.rglob("*") if path.is_file() and "providers" not in path.parts
    )
    assert [path.name for path in files if SECRET.encode() in path.read_bytes()] == [
        "terraform.tfstate"
    ]


async def test_a_rename_is_offered_proved_and_written_on_a_key(folder):
    folder.applied(data("old", 'input = "same"'))
    folder.write(data("new", 'input = "same"'))
    async with folder.opened() as user:
        await user.sees("M moves terraform_data.old to terraform_data.new")
        await user.press("M")
        await user.sees("Planned with these edits")
        await user.does("escape")
        assert sources(folder) == {"main.tf"}
        await user.press("M")
        await user.sees("1 to move")
        await user.press("w")
        await user.sees("→ terraform_data.new")
        assert "Renamed?" not in user.screen
    assert (folder.path / "moved.tf").read_text() == (
        "moved {\n  from = terraform_data.old\n  to   = terraform_data.new\n}\n"
    )


async def test_a_trial_plan_does_not_pass_for_the_run_on_the_screen(folder):
    folder.write(FILES, data("a"))
    async with folder.opened() as user:
        await user.approves()
        await user.sees("Apply complete")
        await user.imports("files_file", "absent", "absent.txt")
        await user.sees("Error:", "Timeline")
        assert "FAILED" not in user.screen
