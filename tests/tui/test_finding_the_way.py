"""The screens explain their symbols, and lead from one to another."""

from contextlib import nullcontext

import pytest

from iac_core.plans.model import PlanMode, PlanOptions
from tests.support.app import data
from tests.support.command import iac_tui

pytestmark = pytest.mark.anyio
SERVICE = 'module "service" {\n source = "./service"\n for_each = toset(["api", "web"])\n %s\n}'


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_every_count_in_the_header_has_its_word(folder, size):
    folder.applied(data("a", "input = 1"), *map(data, "bcde"))
    folder.write(
        data("a", "input = 2"),
        data("b", "triggers_replace = 1"),
        data("f"),
        data("g"),
        "moved {\n from = terraform_data.d\n to = terraform_data.g\n}",
        "removed {\n from = terraform_data.e\n lifecycle { destroy = false }\n}",
        'output "o" { value = 1 }',
    )
    async with folder.opened(size=size) as user:
        top = user.screen.partition("1 Plan")[0]
        for count in "±1 replace", "-1 destroy", "~1 update", "+1 create", "→1 move", "○1 forget":
            assert count in top
        assert "prod · default" in top


async def test_rows_sit_under_their_module_instance(folder):
    folder.write(SERVICE % "name = each.key")
    replicas = data("replica", "count = 3\n input = var.name")
    folder.write('variable "name" {}', replicas, name="service/main.tf")
    async with folder.opened() as user:
        rows = [line[2:].split("│")[0].split() for line in user.screen.splitlines()]
        assert [row[1] for row in rows if row[:1] in (["▾"], ["+"])] == [
            'module.service["api"]',
            "terraform_data.replica[0..2]",
            'module.service["web"]',
            "terraform_data.replica[0..2]",
        ]


async def test_the_graph_marks_actions_and_enter_goes_to_the_diff_past_a_search(folder):
    folder.applied(data("a", "input = 1"), data("same"), data("z", 'input = "earlier"'))
    folder.write(data("a", "triggers_replace = 1"), data("same"), data("z", 'input = "later"'))
    async with folder.opened() as user:
        await user.press("/", *"triggers_replace = 1", "enter")
        await user.press("2")
        await user.sees("±1 replace")
        assert "±1 replace" in user.row("terraform_data.a ")
        assert "~1 update" in user.row("terraform_data.z ")
        assert "✓" in user.row("terraform_data.same ")
        await user.goes_to("terraform_data.z")
        await user.press("enter")
        await user.sees('"earlier" → "later"')
        assert "▌" in user.row("~ terraform_data.z")


async def test_an_error_after_no_changes_does_not_speak_of_a_search(folder):
    folder.applied(data("a"))
    async with folder.opened() as user:
        folder.write(data("a", "input = local.missing"))
        await user.sees("Plan FAILED", "The last plan had no changes.")
        assert "Nothing matches" not in user.screen


async def test_a_destroy_ends_as_a_destroy(folder):
    folder.applied(data("a"))
    options = PlanOptions(mode=PlanMode.DESTROY)
    async with folder.opened("destroy", options=options) as user:
        await user.approves()
        await user.sees("Destroy complete", "✓ Destroy")
        assert "Apply complete" not in user.screen


async def test_editing_in_a_downloaded_module_opens_its_call(folder, monkeypatch):
    folder.write('module "inner" { source = "./inner" }', name="../package/main.tf")
    folder.write(data("a"), name="../package/inner/main.tf")
    folder.write('module "own" { source = "./own" }')
    package = folder.path.parent / "package"
    folder.write("", "", f'module "m" {{ source = "{package}" }}', name="own/main.tf")
    assert iac_tui(folder.path, "init").code == 0
    opened = []
    monkeypatch.setattr("iac_tui.screens.editor._run", lambda _, *place: opened.append(place))
    async with folder.opened() as user:
        monkeypatch.setattr(user.app, "suspend", nullcontext)
        await user.goes_to("terraform_data.a")
        await user.press("e")
        await user.sees("downloaded module")
    assert opened == [(folder.path / "own" / "main.tf", 3)]
