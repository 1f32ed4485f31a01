import pytest

from tests.support.app import data, running, until_exists

pytestmark = pytest.mark.anyio
SLOW = data("slow", running(f"echo working; {until_exists('go')}"))
LATER = data("later", "input = terraform_data.slow.id")


async def test_the_monitor_shows_what_runs_what_waits_and_the_log(folder):
    folder.write(SLOW, LATER)
    async with folder.opened() as user:
        await user.approves()
        await user.sees("provisioning", "│ working", "1 running", "time left: unknown")
        assert "waits for terraform_data.slow" in user.row("terraform_data.later")
        await user.press("j", "j")
        await user.sees("Waits for")
        assert "working" not in user.screen
        folder.write(name="go")
        await user.sees("Apply complete", "2/2")
        assert "█" in user.row("terraform_data.slow")


@pytest.mark.parametrize(("seconds", "rings"), [(1, 0), (60, 1)])
async def test_a_bell_ends_a_long_run(folder, monkeypatch, seconds, rings):
    folder.write(SLOW)
    async with folder.opened() as user:
        rung = []
        monkeypatch.setattr(user.app, "bell", lambda: rung.append(True))
        user.session.workflow.progress.clock = lambda: 100
        await user.approves()
        user.session.workflow.progress.clock = lambda: 100 + seconds
        folder.write(name="go")
        await user.settles()
        assert len(rung) == rings


async def test_time_left_comes_from_past_timings(folder):
    folder.applied(data("earlier"))
    folder.write(data("earlier"), SLOW)
    async with folder.opened() as user:
        await user.approves()
        await user.sees("time left: about")


async def test_a_failure_shows_at_once_while_other_work_goes_on(folder):
    folder.write(
        SLOW, data("bad", running("exit 3")), data("next", "input = terraform_data.bad.id")
    )
    async with folder.opened() as user:
        await user.approves()
        await user.sees("independent work goes on", "1 failed", "1 running")
        folder.write(name="go")
        await user.sees("Apply FAILED", "blocked by terraform_data.bad")
        assert "Apply complete" not in user.screen
        await user.does("p")
        await user.sees("± terraform_data.bad")
        assert user.exit_code == 1


async def test_quitting_asks_first_and_lets_what_runs_finish(folder):
    folder.write(SLOW, LATER)
    async with folder.opened() as user:
        await user.approves()
        await user.sees("working")
        await user.press("q")
        await user.sees("Stop the apply?")
        await user.press("escape", "ctrl+c", "y")
        await user.sees("Stopping: nothing new will start")
        folder.write(name="go")
        await user.sees("Apply STOPPED", "1 created")
        assert (folder.stored(), user.exit_code) == ({"slow"}, 1)


async def test_asking_again_interrupts_what_runs(folder):
    folder.write(SLOW)
    async with folder.opened() as user:
        await user.approves()
        await user.sees("working")
        await user.press("q", "y", "q")
        await user.sees("Interrupt what is running?")
        await user.does("y")
        await user.sees("1 failed")


async def test_the_graph_follows_the_work_and_says_what_a_node_waits_for(folder):
    folder.write(SLOW, LATER)
    async with folder.opened() as user:
        await user.approves()
        await user.press("2")
        await user.sees("Apply graph", "│ working", "Leads to  terraform_data.later")
        assert "▌" in user.row("provisioning")
        assert "waits for terraform_data.slow" in user.row("+ terraform_data.later")


async def test_the_graph_folds_modules_and_can_show_values(folder):
    folder.write('module "m" { source = "./m" }')
    folder.write("locals { n = 1 }", data("a", "input = local.n"), data("b"), name="m/main.tf")
    async with folder.opened() as user:
        await user.press("2")
        await user.goes_to("module.m.terraform_data.a")
        await user.press("h")
        await user.sees("▸ module.m")
        await user.press("l", ".")
        await user.sees("module.m.local.n")


async def test_history_tells_an_import_from_a_move(folder):
    folder.applied(data("old"))
    folder.applied(
        data("new"),
        data("found"),
        "moved {\n from = terraform_data.old\n to = terraform_data.new\n}",
        'import {\n to = terraform_data.found\n id = "x"\n}',
    )
    async with folder.opened() as user:
        await user.press("5")
        await user.sees("→ terraform_data.new", "← terraform_data.found")


async def test_history_lists_each_apply_as_it_ends(folder):
    folder.write(data("good"), data("bad", running("exit 1")))
    async with folder.opened() as user:
        await user.press("5")
        await user.sees("Nothing has been applied")
        await user.press("1")
        await user.approves()
        await user.does("5")
        await user.sees("FAILED · 2 changes", "✗ + terraform_data.bad", "✓ + terraform_data.good")
