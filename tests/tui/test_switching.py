import pytest

from tests.support.app import data
from tests.support.command import iac_tui

pytestmark = pytest.mark.anyio

BLOCKS = 'variable "size" { default = "small" }', data("a", "input = var.size")


async def test_another_workspace_is_selected_and_planned_afresh(folder):
    folder.applied(*BLOCKS)
    async with folder.opened() as user:
        await user.press("W")
        await user.sees("There is no other workspace")
        iac_tui(folder.path, "workspace", "new", "blue")
        iac_tui(folder.path, "workspace", "select", "default")
        await user.press("escape", "3")
        await user.sees("1 object")
        await user.press("W")
        await user.sees("default  current")
        await user.press("b", "enter")
        await user.sees("· blue ·", "+1", "The state is empty")
    assert iac_tui(folder.path, "workspace", "show").out == "blue\n"


async def test_a_workspace_that_the_environment_fixes_stays(folder, monkeypatch):
    folder.applied(*BLOCKS)
    iac_tui(folder.path, "workspace", "new", "blue")
    monkeypatch.setenv("TF_WORKSPACE", "default")
    async with folder.opened() as user:
        await user.press("W")
        await user.sees("current")
        await user.press("b", "enter")
        await user.sees("Workspace is set by TF_WORKSPACE")


async def test_the_last_variable_file_chosen_wins_and_is_watched(folder):
    folder.applied(*BLOCKS)
    async with folder.opened() as user:
        await user.press("V")
        await user.sees("There is no .tfvars file")
        folder.write('size = "medium"', name="env/a.tfvars")
        folder.write('size = "large"', name="env/b.tfvars")
        await user.press("escape", "V")
        await user.sees("env/b.tfvars")
        await user.press("j", "space", "k", "space")
        await user.sees("[2] env/a.tfvars", "[1] env/b.tfvars")
        await user.press("enter")
        await user.sees('"small" → "medium"')
        folder.write('size = "huge"', name="env/a.tfvars")
        await user.sees('"small" → "huge"')
