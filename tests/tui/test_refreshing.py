"""While reads keep a plan waiting, the app shows the diff from the stored state."""

import shutil
from contextlib import asynccontextmanager

import pytest

from iac_core.api import Stop
from iac_core.events import Phase
from iac_tui.present.text.lines import joined
from iac_tui.session.ending import parting_lines
from iac_tui.session.progress import PhaseTime
from tests.support.app import User, make_app
from tests.support.bench import Bench, thing

pytestmark = pytest.mark.anyio
MARK = "Not yet refreshed. This diff"
NEW = 'value = "new"'


@pytest.fixture(scope="module")
def shared_bench(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("refreshing") / "shop")
    yield bench
    bench.close()


@pytest.fixture
def bench(shared_bench):
    """`b` and `c` are edited, and `a` has drifted. Reads wait at a gate, `slow`'s at its own."""
    bench = shared_bench
    bench.reset()
    bench.apply(*map(thing, ("a", "b", "c", "slow")))
    bench.write(thing("a"), thing("b", NEW), thing("c", 'value = "other"'), thing("slow"))
    bench.world.edit("a-1", value="edited")
    close_gates(bench.world)
    return bench


def close_gates(world):
    for gate in world.folder.glob("gate-*"):
        gate.unlink()
    world.behave()
    world.on("refresh", gate="reads")
    world.on("refresh", "slow", gate="slow")


def open_gates(world):
    world.open_gate("reads")
    world.open_gate("slow")


@asynccontextmanager
async def watching(folder, world, command="open", size=(140, 40), **arguments):
    """Opens the app without waiting for its plan, and keeps every frame in `user.frames`."""
    app = make_app(folder, command, **arguments)
    try:
        async with app.run_test(size=size, notifications=True) as pilot:
            user = User(pilot)
            user.frames = []
            app.post_display_hook = lambda: user.frames.append(user.screen)
            yield user
    finally:
        open_gates(world)
        app.session.runtime.stop(Stop.INTERRUPT)
        app.session.runtime.close()


def cursor_row(user):
    return next(line for line in user.screen.splitlines() if line[1] == "▌").split("│")[1]


async def test_an_edit_shows_at_once_and_drift_joins_it_without_moving_the_cursor(bench):
    async with watching(bench.folder, bench.world) as user:
        await user.sees(MARK, "~ scripted_thing.b", "refreshing 0/4")
        assert "scripted_thing.a" not in user.screen
        await user.goes_to("scripted_thing.c")
        bench.world.open_gate("reads")
        await user.sees(MARK, "~ scripted_thing.a", "Changed outside", "refreshing 3/4")
        assert "scripted_thing.c" in cursor_row(user)
        bench.world.open_gate("slow")
        await user.settles()
        await user.sees("1 change new or different after the refresh", "Approve")
        assert MARK not in user.screen and "scripted_thing.c" in cursor_row(user)
        await user.approves()
        await user.sees("Apply complete")
    assert sorted(bench.world.changes()[-3:]) == ["update a", "update b", "update c"]


async def test_what_needs_a_true_plan_is_refused_until_the_refresh_is_done(bench):
    async with watching(bench.folder, bench.world, "apply") as user:
        await user.sees(MARK)
        for key, verb in ("a", "Approve"), ("E", "Export"), ("C", "Copy the diff"):
            await user.press(key)
            await user.sees(f"Not yet refreshed. {verb} once")
        user.app.clear_notifications()
        await user.press("w")
        await user.sees("traced as soon as the refresh is done")
        assert user.exit_code == 1 and not user.app.clipboard
        assert "Nothing was applied" in joined(parting_lines(user.session))
        open_gates(bench.world)
        await user.settles()
        await user.sees("main.tf:")
        assert "Not yet refreshed" not in user.screen and "esc go back" not in user.screen
    assert not list(bench.folder.glob("*.md"))


async def test_the_console_has_planned_values_only_once_the_refresh_is_done(bench):
    async with watching(bench.folder, bench.world) as user:
        await user.sees(MARK)
        await user.press("colon")
        await user.sees("Planned values are loaded as soon as")
        open_gates(bench.world)
        await user.settles()
        await user.no_longer_sees("not loaded")
        await user.press(*"upper(scripted_thing.b.value)", "enter")
        await user.sees('"NEW"')


async def test_no_changes_is_never_said_before_everything_has_been_read(bench):
    bench.write(*map(thing, ("a", "b", "c", "slow")))
    async with watching(bench.folder, bench.world, "plan") as user:
        await user.until(lambda: bench.world.calls("plan", "slow")[1:])
        assert user.exit_code == 1
        bench.world.open_gate("reads")
        await user.sees(MARK, "~ scripted_thing.a")
        bench.world.open_gate("slow")
        await user.settles()
        assert user.frames and not any("No changes" in frame for frame in user.frames)


@pytest.mark.parametrize("ending", ["fails", "is stopped"])
async def test_a_refresh_that_does_not_finish_takes_its_diff_off_the_screen(bench, ending):
    if ending == "fails":
        bench.world.on("refresh", "slow", gate="slow", fail="no route to host")
    async with watching(bench.folder, bench.world) as user:
        await user.sees(MARK)
        if ending == "is stopped":
            user.session.runtime.stop(Stop.GRACEFUL)
        open_gates(bench.world)
        await user.settles()
        await user.sees("Plan FAILED")
        assert "~ scripted_thing.b" not in user.screen and "Approve" not in user.screen
        assert user.session.workflow.approvable is None and user.exit_code == 1


async def test_planning_again_returns_the_cursor_to_a_change_that_only_drift_explains(bench):
    open_gates(bench.world)
    async with watching(bench.folder, bench.world) as user:
        await user.settles()
        await user.goes_to("~ scripted_thing.a")
        close_gates(bench.world)
        await user.press("p")
        await user.sees(MARK)
        assert "scripted_thing.a" not in user.screen and "Approve" not in user.screen
        open_gates(bench.world)
        await user.settles()
        assert "~ scripted_thing.a" in cursor_row(user) and "new or different" not in user.screen


async def test_a_failure_when_planning_again_leaves_the_earlier_plan_marked_out_of_date(bench):
    open_gates(bench.world)
    async with watching(bench.folder, bench.world) as user:
        await user.settles()
        close_gates(bench.world)
        bench.world.on("refresh", "slow", gate="slow", fail="no route to host")
        await user.press("p")
        await user.sees(MARK)
        open_gates(bench.world)
        await user.settles()
        await user.sees("no route to host", "out of date")
        assert MARK not in user.screen and user.session.workflow.approvable is None


async def test_a_held_change_stays_listed_while_planning_again(bench):
    open_gates(bench.world)
    async with watching(bench.folder, bench.world) as user:
        await user.settles()
        await user.goes_to("scripted_thing.b")
        await user.does("space")
        close_gates(bench.world)
        await user.press("p")
        await user.sees(MARK, "Held back: scripted_thing.b")
        assert "held back" in cursor_row(user)


async def test_the_scroll_folds_and_search_outlast_the_refresh(bench):
    bench.world.behave()
    names = [f"web_{n:02}" for n in range(30)]
    bench.apply(thing("web_0"), thing("slow"))
    bench.write(
        thing("web_0"),
        thing("slow", NEW),
        *(thing(name, f'value = "{name}"') for name in names),
        thing("web_zz", "count = 3", label="same"),
    )
    bench.world.edit("web_0-1", value="edited")
    close_gates(bench.world)
    async with watching(bench.folder, bench.world, size=(140, 24)) as user:
        await user.sees(MARK)
        await user.press("slash", *"web", "enter")
        await user.no_longer_sees("scripted_thing.slow")
        await user.goes_to("web_zz")
        await user.press("enter", *"k" * 6)

        def listed():
            return [line.split("│")[1] for line in user.screen.splitlines() if "+ script" in line]

        before = [row[:40] for row in listed()]
        assert any("web_zz[1]" in row for row in before)
        bench.world.open_gate("reads")
        await user.sees("1 drifted")
        assert [row[:40] for row in listed()] == before
        bench.world.open_gate("slow")
        await user.settles()
        assert [row[:40] for row in listed()] == before and "/web" in user.screen


async def test_each_of_several_roots_shows_as_soon_as_it_can(bench, tmp_path):
    for name in ("dev", "prod", "web"):
        shutil.copytree(bench.folder, tmp_path / "shop" / name, symlinks=True)
    (tmp_path / "shop" / "iac-tui.toml").write_text('[roots."web"]\nafter = ["prod"]\n')
    async with watching(tmp_path / "shop", bench.world) as user:
        await user.sees(MARK, "▾ dev", "▾ prod", "1 more root to come", "refreshing 0/3 roots")
        await user.press("G", "a")
        await user.sees("Approve once the refresh is done")
        row = user.app.main.tab.view.changes.row.key
        open_gates(bench.world)
        await user.settles()
        await user.sees("▾ web", "Changed outside")
        assert user.app.main.tab.view.changes.row.key == row and MARK not in user.screen
        await user.press("a")
        await user.sees("Apply to 3 roots?", "9 to update")


@pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids=["80x24", "140x40"])
def test_picture(bench, snap_compare, size):
    app = make_app(bench.folder)

    async def prepare(pilot):
        user = User(pilot)
        await user.sees(MARK)
        bench.world.open_gate("reads")
        await user.sees("Changed outside", "refreshing 3/4")
        phases = user.session.workflow.progress.phases
        phases[Phase.PLAN] = PhaseTime(0)
        user.session.workflow.progress.clock = lambda: 1.5
        user.app.main.sync()
        await pilot.pause()

    try:
        assert snap_compare(app, terminal_size=size, run_before=prepare)
    finally:
        open_gates(bench.world)
        app.session.runtime.close()
