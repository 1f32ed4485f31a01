import contextlib
import json
import threading

import pytest

from tests.support.app import data
from tests.support.bench import occupy
from tests.support.command import iac_tui

pytestmark = pytest.mark.anyio


def configuration(size, zone):
    return (
        f'variable "size" {{ default = "{size}" }}',
        f'locals {{ zone = "{zone}" }}',
        data("server", "triggers_replace = var.size\ninput = local.zone"),
        data("record", "input = terraform_data.server.id"),
    )


@pytest.fixture
def edited(folder):
    folder.applied(*configuration("small", "north"))
    folder.write(*configuration("large", "south"))
    return folder


async def test_why_follows_the_cursor_down_to_one_attribute(edited):
    async with edited.opened() as user:
        await user.press("w")
        await user.sees("Because var.size changed", "Because local.zone", "→ terraform_data.record")
        await user.press("l")
        lines = [line.split("││")[-1] for line in user.screen.splitlines()[3:]]
        await user.press(*"j" * next(at for at, line in enumerate(lines) if "~ input" in line))
        await user.sees("Why input", "Because local.zone was edited")
        assert "var.size" not in user.screen
        await user.press("escape", "j")
        await user.sees("server.id is not known until the object is replaced")
        await user.press("w")
        await user.no_longer_sees("Because")


async def test_e_opens_the_editor_at_a_step(edited, monkeypatch):
    opened = []
    monkeypatch.setattr("iac_tui.screens.editor._run", lambda _, *at: opened.append(at) or "")
    async with edited.opened() as user:
        monkeypatch.setattr(user.app, "suspend", contextlib.nullcontext)
        await user.press("w")
        await user.sees("Because")
        await user.press("tab", "tab", "j", "e", *"jjj", "e")
    assert opened == [(edited.path / "main.tf", 4), (edited.path / "main.tf", 1)]


async def test_changes_are_grouped_by_cause_and_again_after_a_new_plan(edited):
    async with edited.opened() as user:
        await user.press("b", "b", "w")
        await user.sees("Changes by cause", "▾ var.size changed")
        assert "±1  ~1" in user.row("▾ var.size changed")
        await user.goes_to("terraform_data.record")
        await user.does("space")
        await user.sees("▾ Held back", "It is held back", "Because var.size changed")
        edited.write(*configuration("small", "south"))
        await user.sees("▾ local.zone was edited")


async def test_why_explains_an_output(folder):
    folder.applied("locals { x = 1 }", 'output "o" { value = local.x }')
    folder.write("locals { x = 2 }", 'output "o" { value = local.x }')
    async with folder.opened() as user:
        await user.press("w", "G")
        await user.sees("Because local.x was edited")


async def test_a_plan_read_from_json_says_that_it_cannot_tell(edited):
    iac_tui(edited.path, "plan", "-out=saved")
    shown = json.loads(iac_tui(edited.path, "show", "-json", "saved").out)
    edited.write(json.dumps(shown), name="plan.json")
    async with edited.opened("review", plan_file="plan.json") as user:
        await user.press("w", "b", "b")
        await user.sees("▾ Cannot explain this plan", "Error: Cannot explain this plan")


def test_the_command_explains_a_change_or_an_attribute(edited):
    whole = iac_tui(edited.path, "why", "terraform_data.record")
    part = iac_tui(edited.path, "why", "-var=size=small", "terraform_data.server.input")
    assert (whole.code, part.code) == (0, 0)
    assert whole.out.splitlines()[-2:] == ["  ← var.size  main.tf:1", '      "small" → "large"']
    assert "Because local.zone was edited" in part.out
    assert "Did you mean" in iac_tui(edited.path, "why", "terraform_data.servr").err


async def test_an_apply_that_waits_behind_a_question_can_be_stopped(edited):
    answered = threading.Event()
    async with edited.opened() as user:
        occupy(user.session.root.api, answered)
        await user.approves()
        await user.press("q", "y")
        answered.set()
        await user.sees("STOPPED")
    assert "large" not in (edited.path / "terraform.tfstate").read_text()
