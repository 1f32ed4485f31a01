import pytest

from iac_tui.present.markdown.document import plan_markdown
from iac_tui.present.text.lines import joined
from iac_tui.session.ending import parting_lines
from tests.support.app import data, running, until_exists
from tests.support.command import iac_tui

pytestmark = pytest.mark.anyio
ZONES = data("zone", "for_each = toset(terraform_data.network.output)\ninput = each.key")
HOSTS = data("host", 'for_each = toset([terraform_data.zone["a"].output])\ninput = each.key')
NETWORK = data("network", 'input = ["a", "b"]')
THREE_ROUNDS = NETWORK, ZONES, HOSTS


async def applies_round(user, number):
    await user.approves()
    await user.sees(f"Round {number} complete")
    await user.settles()


def parting(user):
    return joined(parting_lines(user.session))


async def test_each_round_is_planned_at_once_and_waits_for_its_own_approval(folder):
    folder.write(*THREE_ROUNDS)
    async with folder.opened("apply") as user:
        await user.sees("2 blocks deferred")
        await applies_round(user, 1)
        await user.sees("1 block deferred", "+ terraform_data.zone")
        assert folder.stored() == {"network"}
        await applies_round(user, 2)
        assert folder.stored() == {"network", "zone"}
        await applies_round(user, 3)
        assert folder.stored() == {"network", "zone", "host"}
        assert user.exit_code == 0
        assert parting(user).count(" complete after ") == 3
        assert "Left for" not in parting(user)
        await user.does("p")
        await user.sees("No changes")
        assert "Round" not in user.screen


@pytest.mark.parametrize(("command", "code"), [("apply", 1), ("open", 0)])
async def test_rejecting_a_later_round_says_what_is_left(folder, command, code):
    folder.write(*THREE_ROUNDS)
    async with folder.opened(command) as user:
        await applies_round(user, 1)
        assert user.exit_code == code
        await user.does("x")
        await user.sees("Nothing more was changed", "Left for a later round (2)")
        assert "» terraform_data.host" in parting(user)
        assert user.exit_code == code


async def test_a_failed_round_is_not_followed_by_another(folder):
    folder.write(*THREE_ROUNDS, data("broken", running("false")))
    async with folder.opened() as user:
        await user.approves()
        await user.settles()
        await user.sees("Round 1 FAILED")
        assert "Left for a later round (2)" in parting(user)
        assert user.exit_code == 1


async def test_a_round_that_was_asked_to_stop_is_not_followed_by_another(folder):
    folder.write(*THREE_ROUNDS, data("slow", running(until_exists("go"))))
    async with folder.opened("apply") as user:
        await user.approves()
        await user.sees("provisioning")
        user.session.applier.stop()
        folder.write("", name="go")
        await user.settles()
        await user.sees("Result", "Left for a later round (2)")
        assert user.exit_code == 1


async def test_a_hold_lasts_through_the_rounds_and_can_be_released_in_any(folder):
    folder.write(*THREE_ROUNDS, data("other"))
    async with folder.opened() as user:
        await user.goes_to("terraform_data.other")
        await user.does("space")
        await applies_round(user, 1)
        await applies_round(user, 2)
        assert folder.stored() == {"network", "zone"}
        await user.goes_to("terraform_data.other")
        assert "held back" in user.row("+ terraform_data.other")
        await user.does("space")
        await applies_round(user, 3)
        assert folder.stored() == {"network", "zone", "host", "other"}


async def test_an_edit_between_rounds_may_defer_the_same_blocks_again(folder):
    folder.write(NETWORK, ZONES)
    async with folder.opened() as user:
        await applies_round(user, 1)
        folder.write(data("network", 'input = ["c"]'), ZONES)
        await user.sees("~ terraform_data.network", "1 block deferred")


async def test_keys_that_every_apply_changes_end_with_an_error(folder):
    folder.write(data("network", "input = [uuid()]"), ZONES)
    async with folder.opened() as user:
        await applies_round(user, 1)
        await user.sees("Plan FAILED", "did not settle", "Left for a later round (1)")
        assert user.exit_code == 1


async def test_a_saved_plan_applies_its_own_round_and_says_what_is_left(folder):
    folder.write(*THREE_ROUNDS)
    assert iac_tui(folder.path, "plan", "-allow-deferral", "-out=saved").code == 0
    async with folder.opened("apply", plan_file="saved") as user:
        await applies_round(user, 1)
        await user.sees("Left for a later round (2)")
        assert user.exit_code == 0


async def test_a_deferred_block_shows_its_preview_its_stored_objects_and_why_it_waits(folder):
    folder.applied(data("zone", 'for_each = toset(["x", "y"])'))
    folder.write(*THREE_ROUNDS)
    async with folder.opened() as user:
        await user.goes_to("» terraform_data.zone")
        assert "2 stored" in user.row("» terraform_data.zone")
        await user.press("w")
        await user.sees(
            "waits for terraform_data.network.output",
            "may change or destroy 2 stored objects",
            "+ terraform_data.zone[*] may be created",
            "Because terraform_data.network.output is not known until apply",
        )
        await user.press("a")
        await user.sees("Apply round 1 to prod?", "Later (2)", "Nothing is destroyed")


async def test_a_block_that_waits_for_a_held_change_is_held_and_starts_no_round(folder):
    folder.write(*THREE_ROUNDS, data("other"))
    async with folder.opened("apply") as user:
        await user.goes_to("+ terraform_data.network")
        await user.does("space")
        assert "held back" in user.row("» terraform_data.zone")
        await user.approves()
        await user.sees("Apply complete")
        await user.settles()
        assert (folder.stored(), user.exit_code) == ({"other"}, 0)


async def test_the_header_the_graph_and_the_history_show_the_round(folder):
    folder.write(*THREE_ROUNDS)
    async with folder.opened() as user:
        await applies_round(user, 1)
        assert "Round 2" in user.row("shop/prod")
        await user.press("2")
        await user.sees("Plan graph of round 2")
        assert "deferred to a later round" in user.row("terraform_data.host")
        assert "+2 create" in user.row("terraform_data.zone")
        await user.press("5")
        await user.sees("Round 1 · 1 change", "2 blocks deferred")


async def test_a_new_round_is_read_from_its_first_change(folder):
    folder.write(*THREE_ROUNDS)
    async with folder.opened() as user:
        await user.goes_to("» terraform_data.host")
        await applies_round(user, 1)
        assert "▌" in user.row('+ terraform_data.zone["a"]')


async def test_a_triggered_replacement_is_named_on_leaving_and_outlasts_a_failure(folder):
    trigger = "lifecycle { replace_triggered_by = [terraform_data.network] }"
    zone = data("zone", f"for_each = toset(terraform_data.network.output)\n{trigger}")
    folder.applied(data("network", 'input = ["a"]'), data("zone", 'for_each = toset(["a"])'))
    folder.write(NETWORK, zone, data("broken", running("false")))
    async with folder.opened() as user:
        await user.approves()
        await user.sees("Round 1 FAILED")
        await user.settles()
        assert "Still to be replaced (1)" in parting(user)
        await user.does("p")
        await user.sees('± terraform_data.zone["a"]')


async def test_the_markdown_has_a_later_section(folder):
    folder.write(*THREE_ROUNDS)
    async with folder.opened() as user:
        text = plan_markdown(user.session.workflow.stage.review.lone)
    assert text.startswith("### `prod` · Round 1 · Plan: 1 to create, 2 blocks deferred.")
    later = text.partition("<summary>Later (2)</summary>")[2]
    assert "terraform_data.zone waits for terraform_data.network.output" in later
    assert "terraform_data.zone[*] may be created" in later
