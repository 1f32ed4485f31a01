"""The app's console opens inside a module instance, on planned values."""

import pytest

from iac_tui.session.launch import ConsoleView
from tests.support.app import data

pytestmark = pytest.mark.anyio
CALL = 'module "m" {\nsource = "./m"\nfor_each = { a = 1, b = 21 }\nn = each.value\n}\n'


@pytest.fixture
def edited(folder):
    (folder.path / "m").mkdir()
    folder.write('variable "n" {}', data("d", 'input = "v${var.n * 2}"'), name="m/m.tf")
    folder.applied(CALL)
    folder.write(CALL.replace("21", "50"))
    return folder


async def test_a_key_in_the_review_opens_the_console_in_that_instance(edited):
    async with edited.opened("apply") as user:
        await user.goes_to("terraform_data.d")
        await user.press(":")
        await user.sees('module.m["b"] · planned values')
        await user.press(*"terraform_data.d.input", "enter")
        await user.sees('"v100"')
        await user.press("escape", "1", "4", *"terraform_data.d", "enter")
        await user.sees("Console · values from the state", "Error")


@pytest.mark.parametrize(("is_planned", "value"), [(False, '"v42"'), (True, '"v100"')])
async def test_the_flags_of_the_command_hold_in_the_app(edited, is_planned, value):
    view = ConsoleView('module.m["b"]', is_planned)
    async with edited.opened("console", console=view) as user:
        await user.sees('Console · module.m["b"]')
        await user.press(*"terraform_data.d.input", "enter")
        await user.sees(value)
