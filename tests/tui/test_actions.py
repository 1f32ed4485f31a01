import pytest

from iac_core.addresses.parsing import parse_action
from iac_core.plans.model import PlanMode, PlanOptions
from tests.support.app import data
from tests.support.folders import initialised

pytestmark = pytest.mark.anyio

TELL = """
action "local_command" "tell" {
  config {
    command   = "sh"
    arguments = ["-c", "echo ran >> log; echo said $(cat)"]
    stdin     = sensitive("hunter2-hunter2")
  }
}"""
TRIGGER = """lifecycle {
  action_trigger {
    events  = [after_create]
    actions = [action.local_command.tell]
  }
}"""


@pytest.fixture
def hooked(folder):
    folder.write(TELL, data("hooked", TRIGGER), data("other"))
    initialised(folder.path, {})
    return folder


async def test_an_action_is_reviewed_confirmed_and_followed(hooked):
    async with hooked.opened() as user:
        await user.goes_to("► action.local_command.tell")
        await user.sees("will be invoked", "echo ran >> log", "(sensitive value)")
        await user.press("w")
        await user.sees("triggered by after_create")
        await user.press("a")
        name = "► action.local_command.tell (after_create of terraform_data.hooked)"
        await user.sees("Actions invoked (1)", name, "1 action will be invoked. Press y")
        await user.does("y")
        await user.sees("1 invoked")
        await user.press("tab")
        await user.goes_to("► action.local_command.tell")
        await user.sees("said (sensitive value)")
    assert (hooked.path / "log").read_text() == "ran\n"


async def test_an_action_is_held_back_with_the_change_that_triggers_it(hooked):
    async with hooked.opened() as user:
        await user.goes_to("► action.local_command.tell")
        await user.does("space")
        assert "held back" in user.row("+ terraform_data.hooked")
        assert "held back" in user.row("► action.local")
        await user.does("space")
        assert "held back" not in user.screen
        await user.does("space")
        await user.approves()
        await user.sees("1 created")
    assert hooked.stored() == {"other"}
    assert not (hooked.path / "log").exists()


async def test_invoke_runs_its_action_once_and_cannot_be_held_back(hooked):
    options = PlanOptions(PlanMode.REFRESH_ONLY, invoke=parse_action("action.local_command.tell"))
    async with hooked.opened(options=options) as user:
        await user.does("space")
        assert "held back" not in user.screen and "terraform_data" not in user.screen
        await user.approves()
        await user.sees("1 invoked")
        await user.does("p")
        await user.sees("+ terraform_data.other")
    assert (hooked.path / "log").read_text() == "ran\n"
