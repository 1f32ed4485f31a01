import json
from contextlib import asynccontextmanager

import pytest
from textual import events

from tests.support.app import User, data, make_app
from tests.support.command import iac_tui

pytestmark = pytest.mark.anyio

BLOCKS = (
    'variable "token" {\n default = { k3y = "correct-horse" }\n sensitive = true\n}',
    'locals {\n zones = ["north", "south"]\n zip = 1\n}',
    data("web", 'for_each = toset(local.zones)\ninput = "in ${each.key}"'),
)


@asynccontextmanager
async def console(folder):
    app = make_app(folder.path, "console")
    try:
        async with app.run_test(size=(100, 40)) as pilot:
            user = User(pilot)
            await user.until(lambda: app.session.root.workspace and "loading" not in user.screen)
            yield user
    finally:
        app.session.runtime.close()


async def pastes(user, text):
    user.app.post_message(events.Paste(text))
    await user.pilot.pause()


async def test_it_opens_without_a_plan_and_answers_in_order(folder):
    folder.applied(*BLOCKS)
    async with console(folder) as user:
        await pastes(user, 'upper(\n"a")\nlocal.zone\nvar.token\ntype(local.zip)\n')
        await user.sees('"A"', "Did you mean", "(sensitive value)", "number")
        assert user.screen.index('"A"') < user.screen.index("Did you") < user.screen.index("number")
        assert user.session.workflow.has_not_begun
        assert user.exit_code == 0
        await user.press("escape", "1")
        await user.sees("No changes")


async def test_tab_completes_names_keys_and_attributes(folder):
    folder.applied(*BLOCKS)
    async with console(folder) as user:
        await user.press(*"local.", "tab")
        await user.sees("zip  zones", "local.z ")
        await user.press("ctrl+u", *"terraform_d", "tab")
        await user.sees("terraform_data.web ")
        await user.press("[", '"', "s", "tab")
        await user.sees('terraform_data.web["south"] ')
        await user.press(".", "o", "tab")
        await user.sees(".output ")
        await user.press("enter")
        await user.sees('"in south"')
        await user.press(*"var.token.", "tab")
        await user.sees("No name starts with that")


async def test_history_outlasts_the_session_but_holds_no_secret(folder):
    folder.applied(*BLOCKS)
    kept = ["length(local.zones) + 1", 'terraform_data.web["north"].id']
    dropped = ['md5("pw")', "var.token.k3y", "sensitive(4711)", "{ pw = 1 }", "hunter2", "1 # pw"]
    async with console(folder) as user:
        await pastes(user, "\n".join([*kept, *dropped, 'upper("end")', ""]))
        await user.sees('"END"')
        await user.press("x", "up", "up", "down")
        assert user.screen.splitlines()[-3].strip("│ ") == 'upper("end")'
        await user.press("down")
        assert user.screen.splitlines()[-3].strip("│ ") == "x"
    assert (
        json.loads((folder.path / ".terraform/iac-tui/console.json").read_text())["lines"] == kept
    )
    async with console(folder) as user:
        await user.press("up", "up", "enter")
        await user.sees(f"> {kept[0]}", "│ 3 ")


async def test_a_configuration_that_does_not_load_is_shown(folder):
    folder.write("locals {")
    async with console(folder) as user:
        await user.sees("not loaded", "main.tf:1")


def test_from_a_pipe_each_result_is_printed_until_a_mistake(folder):
    folder.write(*BLOCKS)
    done = iac_tui(folder.path, "console", stdin="1\n\nmax(\n2)\nnope\n3\n")
    assert (done.code, done.out) == (1, "1\n\n2\n")
