import threading

import pytest
from textual import events

from iac_tui.preferences import Preferences
from iac_tui.screens.plan.changes import ChangeList
from tests.support.app import Folder, data
from tests.support.bench import occupy

pytestmark = pytest.mark.anyio
SECRETS = 'input = { a = sensitive("first-secret"), b = sensitive("second-secret") }'


async def test_v_reveals_one_secret_until_the_cursor_moves(folder):
    folder.write(data("a", SECRETS))
    async with folder.opened() as user:
        assert "-secret" not in user.screen
        await user.press("v")
        await user.sees("first-secret")
        assert "second-secret" not in user.screen
        await user.press("j")
        assert "-secret" not in user.screen
        await user.press("v")
        await user.sees("second-secret")
        await user.press("tab")
        assert "-secret" not in user.screen


async def test_secrets_reach_neither_search_nor_clipboard_nor_export(folder):
    folder.write(data("a", SECRETS))
    async with folder.opened() as user:
        await user.press("v", "C", "E", "E")
        await user.sees("Wrote plan_2.md")
        exported = (folder.path / "plan.md").read_text()
        for text in user.app.clipboard, exported:
            assert "terraform_data.a" in text
            assert "-secret" not in text
        assert (folder.path / "plan_2.md").read_text() == exported
        await user.press("/", *"first")
        await user.sees("Nothing matches")


async def test_text_is_never_markup_or_control_codes(folder):
    folder.write(data("a", 'for_each = { "[/bold]" = "[red]x\\u001b[2J" }\n input = each.value'))
    async with folder.opened() as user:
        await user.press("c")
        await user.sees('Copied terraform_data.a["[/bold]"]', "[red]x\\u001b[2J")
        assert user.app.clipboard == 'terraform_data.a["[/bold]"]'


async def test_search_and_filter_narrow_the_tree_and_escape_widens_it(folder):
    folder.applied(data("doomed", "input = 0"))
    folder.write(data("apple", 'input = "needle"'), data("pear", "input = 1"))
    async with folder.opened() as user:
        await user.press("/", *"needle", "enter")
        await user.no_longer_sees("terraform_data.pear")
        assert "+ terraform_data.apple" in user.screen
        await user.press("escape", "f", *"destroy", "enter")
        await user.sees("only destroy", "- terraform_data.doomed")
        assert "apple" not in user.screen
        await user.press("escape", "b")
        await user.sees("Changes by action", "apple", "pear", "doomed")


async def test_rows_and_diffs_fold(folder):
    folder.applied(data("a", 'count = 3\n input = 1\n triggers_replace = "steady"'))
    folder.write(data("a", 'count = 3\n input = 2\n triggers_replace = "steady"'))
    async with folder.opened() as user:
        await user.sees("terraform_data.a[0..2]")
        await user.press("l")
        await user.sees("~ terraform_data.a[1]")
        await user.press("j", "h", "h")
        await user.no_longer_sees("~ terraform_data.a[1]")
        assert "steady" not in user.screen
        await user.press("tab", "G", "l")
        await user.sees("steady")
        await user.press("h")
        await user.no_longer_sees("steady")
        await user.press("u")
        await user.sees("steady")


async def test_base64_is_decoded_on_a_key(folder):
    folder.write(data("a", 'input = base64encode("#!/bin/sh\\necho hidden words\\n")'))
    async with folder.opened() as user:
        assert "hidden words" not in user.screen
        await user.press("d")
        await user.sees("hidden words")


async def test_the_mouse_picks_rows_tabs_and_commands(folder):
    folder.write(data("a"), data("b", 'input = "of b"'))
    async with folder.opened() as user:
        await user.pilot.click(ChangeList, offset=(8, 2))
        await user.sees("of b")
        await user.pilot.click("#tabs", offset=(user.row("2 Graph").index("Graph"), 0))
        await user.sees("Plan graph")
        await user.pilot.click("Footer", offset=(user.row("? Help").index("Help"), 0))
        await user.sees("Confirm the plan, then apply it")


async def test_the_palette_runs_what_the_focused_pane_offers(folder):
    folder.write(data("a"))
    async with folder.opened() as user:
        await user.press("ctrl+p", *"reject")
        await user.sees("Drop the plan")
        await user.no_longer_sees("Confirm the plan")
        await user.press("enter")
        await user.sees("Nothing was changed")


async def test_the_palette_puts_a_name_before_a_description(folder):
    folder.write(data("a"))
    async with folder.opened() as user:
        await user.press("ctrl+p", *"plan")
        await user.sees("▌Plan again", "Confirm the plan")


async def test_a_theme_is_tried_under_the_cursor_and_kept_only_by_enter(folder):
    folder.write(data("a"))
    async with folder.opened() as user:
        await user.press("T", "down")
        assert user.app.theme == "light"
        await user.press("escape")
        assert user.app.theme == "dark"
        await user.press("T", *"nord", "enter")
        await user.sees('put theme = "nord" in')
        assert user.app.theme == "nord"


async def test_a_row_that_is_held_back_keeps_its_place(folder):
    folder.write(data("a"), data("b"))
    async with folder.opened() as user:
        await user.does("space")
        await user.sees("held back")
        assert user.screen.index("+ terraform_data.a") < user.screen.index("+ terraform_data.b")


async def test_a_long_folder_name_gives_way_to_the_totals(tmp_path):
    folder = Folder(tmp_path / ("company-" * 6) / ("production-" * 4))
    folder.write(data("a"), 'output "one" { value = 1 }')
    async with folder.opened(size=(80, 24)) as user:
        await user.sees("· default · local", "+1 create  1 output")


async def test_approving_during_a_plan_is_refused_aloud(folder):
    folder.write(data("a"))
    async with folder.opened() as user:
        gate = threading.Event()
        holding = occupy(user.session.root.api, gate)
        try:
            await user.press("p", "a")
            await user.sees("Still planning")
        finally:
            gate.set()
        await holding
        await user.settles()
        assert "Apply to " not in user.screen


async def test_a_rebound_key_works_and_is_shown(folder):
    folder.write(data("a"))
    async with folder.opened(preferences=Preferences("light", {"reject": "n"})) as user:
        await user.press("x")
        await user.sees("n Reject")
        await user.press("n")
        await user.sees("Nothing was changed")


async def test_the_focus_stays_where_it_was_while_another_window_is_used(folder):
    folder.write(data("a", "input = 1"))
    async with folder.opened() as user:
        await user.press("l")
        diff = user.app.focused
        user.app.post_message(events.AppBlur())
        folder.write(data("a", "input = 4711"))
        await user.sees("4711")
        user.app.post_message(events.AppFocus())
        await user.settles()
        assert user.app.focused is diff
