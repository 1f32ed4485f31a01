from pathlib import Path

import pytest

from iac_tui.screens.editor import editor_command
from tests.support.app import FILES, data

pytestmark = pytest.mark.anyio


async def test_saving_plans_again_and_marks_what_differs(folder):
    folder.write(data("same"), data("edited", "input = 1"), data("dropped"))
    async with folder.opened() as user:
        folder.write(data("same"), data("edited", "input = 2"))
        await user.sees("1 change new or different", "No longer planned: terraform_data.dropped")
        assert "●" in user.row("+ terraform_data.edited")
        assert "●" not in user.row("+ terraform_data.same")


async def test_saving_shows_the_diff_of_what_was_edited(folder):
    folder.write(data("a"), data("b", 'input = "first"'))
    async with folder.opened() as user:
        folder.write(data("a"), data("b", 'input = "second"'))
        await user.sees('"second"')
        assert "▌" in user.row("+ terraform_data.b")


async def test_saving_a_module_plans_again(folder):
    folder.write('module "m" { source = "../shared" }')
    folder.write(data("before"), name="../shared/main.tf")
    async with folder.opened() as user:
        await user.sees("terraform_data.before")
        folder.write(data("after"), name="../shared/main.tf")
        await user.sees("+ terraform_data.after")


async def test_saving_a_template_in_a_folder_of_its_own_plans_again(folder):
    folder.write(data("a", 'input = templatefile("templates/motd.tftpl", {})'))
    folder.write("first", name="templates/motd.tftpl")
    async with folder.opened() as user:
        folder.write("second", name="templates/motd.tftpl")
        await user.sees('"second"')


async def test_an_error_shows_in_place_blocks_approval_and_clears_on_the_next_save(folder):
    folder.write(data("a"))
    async with folder.opened() as user:
        folder.write(data("a", "input = local.missing"))
        await user.sees("Plan FAILED", "input = local.missing", "+ terraform_data.a")
        await user.does("a", "y")
        assert (folder.stored(), user.exit_code) == (set(), 1)
        folder.write(data("a", "input = 1"))
        await user.no_longer_sees("FAILED")
        await user.sees("Approve")


async def test_a_save_closes_the_confirmation(folder):
    folder.write(data("a"))
    async with folder.opened() as user:
        await user.press("a")
        await user.sees("Apply to ")
        folder.write(data("a"), data("b"))
        await user.sees("The files changed", "terraform_data.b")
        await user.does("y")
        assert folder.stored() == set()


async def test_a_new_refresh_that_changes_the_plan_goes_back_to_the_review(folder):
    note = 'resource "files_file" "note" {\n path = "note.txt"\n content = "ours"\n}'
    folder.applied(FILES, note)
    async with folder.opened() as user:
        folder.write("theirs", name="note.txt")
        folder.write(FILES, note, data("a"))
        await user.sees("+ terraform_data.a")
        assert "files_file.note" not in user.screen
        await user.does("a")
        await user.sees("Read it again", "~ files_file.note")
        await user.approves()
        await user.sees("Apply complete")
        assert (folder.path / "note.txt").read_text() == "ours"


async def test_a_refresh_that_fails_is_not_said_to_change_the_plan(folder):
    note = 'resource "files_file" "note" {\n path = "note.txt"\n content = "ours"\n}'
    folder.applied(FILES, note)
    async with folder.opened() as user:
        folder.write(FILES, note, data("a"))
        await user.sees("+ terraform_data.a")
        (folder.path / "terraform.tfstate").write_text("{")
        await user.does("a")
        await user.sees("Plan FAILED")
        assert "Read it again" not in user.screen


@pytest.mark.parametrize(
    ("environ", "command"),
    [
        ({}, "vi +7 /a b.tf"),
        ({"EDITOR": "nano", "VISUAL": "emacs -nw"}, "emacs -nw +7 /a b.tf"),
        ({"EDITOR": "/bin/code -w"}, "/bin/code -w --goto /a b.tf:7"),
        ({"EDITOR": "hx"}, "hx /a b.tf:7"),
    ],
)
def test_each_editor_is_told_the_line_in_its_own_way(environ, command):
    words = editor_command(environ, Path("/a b.tf"), 7)
    assert " ".join(words) == command
    assert "/a b.tf" in words[-1]
