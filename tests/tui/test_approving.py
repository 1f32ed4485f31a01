import pytest
from textual import events

from iac_core.plans.model import PlanMode, PlanOptions
from tests.support.app import data
from tests.support.command import iac_tui

pytestmark = pytest.mark.anyio


async def test_y_applies_a_plan_that_destroys_nothing(folder):
    folder.write(data("a"), 'output "greeting" { value = "hello" }')
    async with folder.opened() as user:
        await user.press("a")
        await user.sees("Nothing is destroyed")
        await user.does("enter")
        assert folder.stored() == set()
        await user.does("y")
        await user.sees("Apply complete", "1 created", 'greeting = "hello"')
        assert (folder.stored(), user.exit_code) == ({"a"}, 0)
        await user.does("p")
        await user.sees("No changes")


async def test_a_plan_that_destroys_names_what_and_needs_the_whole_word(folder):
    folder.applied(data("kept"), data("doomed"))
    folder.write(data("kept"))
    async with folder.opened() as user:
        await user.press("a")
        await user.sees("Destroyed (1)", "terraform_data.doomed")
        for attempt in [], ["y"], ["y", "e"], [*"yess"], [*"YES"]:
            await user.does(*attempt, "enter")
            assert folder.stored() == {"kept", "doomed"}
        await user.does(*"yes", "enter")
        assert folder.stored() == {"kept"}


async def test_every_name_that_is_destroyed_can_be_read_on_a_small_screen(folder):
    folder.applied(data("many", "count = 40"))
    async with folder.opened(options=PlanOptions(PlanMode.DESTROY), size=(80, 24)) as user:
        await user.press("a")
        await user.sees("Destroyed (40)", "↑↓ for more", "Type yes")
        await user.press("G")
        await user.sees("terraform_data.many[39]", "Type yes")


async def test_keys_typed_before_the_dialog_was_drawn_never_approve(folder):
    folder.write(data("a"))
    async with folder.opened() as user:
        early = events.Key("y", "y")
        await user.press("a")
        await user.sees("Apply to ")
        user.app.post_message(early)
        await user.settles()
        assert "Apply to " in user.screen
        assert folder.stored() == set()


async def test_a_name_that_arrives_all_at_once_is_not_also_taken_as_commands(folder):
    folder.write(data("a"))
    (folder.path / "iac-tui.toml").write_text('[roots.prox]\npath = "."\nprotected = true')
    async with folder.opened() as user:
        await user.press("a")
        await user.sees("Type prox")
        user.types_ahead(*"prox", "enter")
        await user.sees("Apply complete")


async def test_a_search_that_arrives_all_at_once_is_not_taken_as_commands(folder):
    folder.write(data("box") + data("other"))
    async with folder.opened() as user:
        user.types_ahead("slash", *"box")
        await user.until(lambda: "terraform_data.other" not in user.screen)
        assert "terraform_data.box" in user.screen and "Rejected" not in user.screen


async def test_escape_goes_back_and_x_rejects_with_the_lock_free(folder):
    folder.write(data("a"))
    async with folder.opened("apply") as user:
        await user.press("a", "escape")
        await user.sees("terraform_data.a", "Approve")
        await user.press("x")
        await user.sees("Rejected", "Nothing was changed")
        assert (folder.stored(), user.exit_code) == (set(), 1)
        assert iac_tui(folder.path, "plan").code == 0


async def test_plan_never_applies(folder):
    folder.write(data("a"))
    async with folder.opened("plan") as user:
        await user.does("a", "y")
        assert "read-only" in user.screen
        assert "Approve" not in user.screen
        assert (folder.stored(), user.exit_code) == (set(), 0)


@pytest.mark.parametrize("file", ["saved", "shown.json"])
async def test_review_opens_a_file_and_never_applies(folder, file):
    folder.write(data("a"))
    iac_tui(folder.path, "plan", "-out=saved")
    folder.write(iac_tui(folder.path, "show", "-json", "saved").out, name="shown.json")
    async with folder.opened("review", plan_file=file) as user:
        await user.sees("terraform_data.a")
        await user.does("space", "a", "y")
        assert "held back" not in user.screen
        assert folder.stored() == set()


async def test_a_saved_plan_is_applied_as_it_was_saved(folder):
    folder.write(data("then"))
    iac_tui(folder.path, "plan", "-out=saved")
    folder.write(data("now"))
    async with folder.opened("apply", plan_file="saved") as user:
        await user.approves()
        await user.sees("Apply complete")
        assert folder.stored() == {"then"}


async def test_a_plan_whose_state_has_moved_on_is_refused(folder):
    folder.write(data("a"), data("b"))
    async with folder.opened() as user:
        iac_tui(folder.path, "apply", "-auto-approve", "-target=terraform_data.a")
        await user.approves()
        await user.sees("Apply FAILED")
        assert (folder.stored(), user.exit_code) == ({"a"}, 1)
