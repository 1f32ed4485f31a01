"""At 80x24, and without colour, what matters is still in sight."""

import pytest

from iac_core.events import GraphBuilt, GraphNode, NodeKind, Phase
from iac_tui.present.text.lines import plain
from iac_tui.screens.walk_lines import node_row
from iac_tui.session.walk import Walk
from iac_tui.widgets.themes import THEMES
from tests.support.app import data, running, until_exists

pytestmark = pytest.mark.anyio
SMALL = 80, 24
LONG = "settings_of_the_primary_database_cluster_in_the_first_of_the_three_regions"
TALL = "input = { for n in range(12) : n => n * 1111 }"


async def test_a_short_tree_leaves_its_room_to_the_diff(folder):
    folder.write(data("a", TALL))
    async with folder.opened(size=SMALL) as user:
        await user.sees("1111", "9999")


async def test_why_shares_the_screen_with_the_tree_and_the_diff(folder):
    folder.write(*(data(f"r{n}", TALL) for n in range(9)))
    async with folder.opened(size=SMALL) as user:
        await user.press("w")
        await user.sees("+ terraform_data.r2", "will be created", "1111", "Because")
        await user.press("l", "G")
        await user.sees("+ terraform_data.r2", "9999", "Because")


@pytest.mark.parametrize("tab", "13")
async def test_an_address_too_long_for_a_title_is_given_whole(folder, tab):
    folder.applied(data(LONG))
    folder.write(data(LONG, "input = 1"))
    async with folder.opened(size=SMALL) as user:
        await user.press(tab)
        await user.until(
            lambda: LONG in "".join(row.strip("│ ") for row in user.screen.split("\n"))
        )


async def test_a_waiting_step_keeps_its_own_name_whole(folder):
    first, second = "primary_cluster", "record_of_the_primary_cluster"
    folder.write(
        data(first, running(until_exists("go"))),
        data(second, f"input = terraform_data.{first}.id"),
    )
    async with folder.opened(size=SMALL) as user:
        await user.approves()
        await user.sees("1 running")
        assert "waits for …cluster" in user.row(f"terraform_data.{second}")


async def test_a_failed_apply_shows_its_error_without_scrolling(folder):
    after = data("after", "count = 30\n input = terraform_data.bad.id")
    folder.write(data("bad", running("echo no room; exit 3")), after)
    async with folder.opened(size=SMALL) as user:
        await user.approves()
        await user.sees("Apply FAILED after", "exited with status 3", "  no room")


async def test_a_hold_counts_what_it_takes_along_and_calls_none_of_it_new(folder):
    folder.write(
        data("a"),
        data(LONG, "count = 9\n input = terraform_data.a.id"),
        'output "id" { value = terraform_data.a.id }',
    )
    async with folder.opened(size=(140, 24)) as user:
        await user.does("space")
        await user.sees("and with it", "and 8 more")
        assert "●" not in user.screen


async def test_an_empty_list_says_so_where_its_rows_would_be(folder):
    async with folder.opened(size=SMALL) as user:
        for tab, text in ("2", "draws its graph"), ("3", "is empty"), ("5", "Nothing has been"):
            await user.press(tab)
            await user.sees(text)
            assert text in user.screen.splitlines()[3]
            assert ("▌" in user.screen, user.screen.count("╭")) == (False, 1)
        await user.press("ctrl+p", *"zzz")
        await user.sees("Nothing matches")


async def test_without_colour_the_cursor_and_empty_fields_can_be_seen(folder, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    folder.write(data("a"), data("b"))
    async with folder.opened(size=SMALL) as user:
        rows = (user.app.screen.get_style_at(10, y) for y in (3, 4))
        assert [bool(style.reverse) for style in rows] == [True, False]
        await user.press("i")
        await user.sees("Name  │")


async def test_every_theme_can_be_drawn(folder):
    folder.write(data("a"))
    async with folder.opened(size=SMALL) as user:
        for name in THEMES:
            user.app.theme = name
            await user.sees("+ terraform_data.a")


async def test_a_long_address_is_edited_at_its_end(folder):
    folder.applied(data(LONG))
    async with folder.opened(size=SMALL) as user:
        await user.press("3")
        await user.sees("1 object")
        await user.press("M")
        await user.until(lambda: user.app.focused.scroll_x > 0)


async def test_the_footer_drops_whole_commands_at_any_width(folder):
    folder.write(data("a"))
    async with folder.opened() as user:
        for width in range(20, 90, 7):
            await user.pilot.resize_terminal(width, 8)
            await user.sees("? Help")
            assert "…" not in user.row("? Help")


def test_a_provider_that_is_waited_for_goes_by_its_short_name():
    label = 'provider["registry.opentofu.org/hashicorp/aws"].west'
    nodes = (
        GraphNode(NodeKind.PROVIDER, label, (), ()),
        GraphNode(NodeKind.RESOURCE, "a.b", (), [0]),
    )
    row = node_row(Walk(GraphBuilt(Phase.PLAN, nodes)), 1, (), 0, 40)
    assert plain(row).strip() == "waits for provider aws.west"
