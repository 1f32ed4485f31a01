"""The app, opened above several roots."""

import re
import subprocess

import pytest

from iac_core.plans.model import PlanMode, PlanOptions
from iac_tui.present.text.lines import joined
from iac_tui.session.ending import parting_lines
from iac_tui.session.root_selection import RootSelection
from tests.support.app import FILES, data, opened, running, until_exists
from tests.support.app_roots import Repository
from tests.support.command import iac_tui
from tests.support.many_roots import from_root, output
from tests.support.repositories import reading

pytestmark = pytest.mark.anyio


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "shop").lay()


def plans(user):
    return user.session.workflow.stage.review.plan.plans


async def selects(user, name):
    await user.press("o", *name, "enter")
    await user.sees(f"shop · {name}")


async def test_a_repository_comes_up_from_nothing_with_one_approval(repository):
    async with repository.opened() as user:
        await user.sees("✓ Init", "Changes by root", "dev/app", "prod/net")
        await user.press("0")
        await user.sees("4 planned", "Needed by", "dev/net/terraform.tfstate")
        assert "+2" in user.row("prod/app")
        await user.press("1", "a")
        await user.sees("Apply to 4 roots?", "6 to create", "State")
        await user.does("y")
        await user.sees("Apply complete", "4 applied")
        assert user.exit_code == 0
        assert "prod/app  Apply complete" in joined(parting_lines(user.session))
    assert repository.stored("prod/app") == {"vm": "small", "web": "prod-range"}


async def test_a_saved_module_plans_only_its_roots_and_reads_as_one_row(repository):
    await repository.applied()
    async with repository.opened() as user:
        await user.sees("No changes", "4 roots")
        before = plans(user)
        repository.server("large")
        await user.sees("2 changes new or different")
        await user.settles()
        assert [n for n, plan in plans(user).items() if plan is not before[n]] == [
            "dev/app",
            "prod/app",
        ]
        await user.press("b")
        await user.sees("by cause", "in 2 roots")
        await user.no_longer_sees("Finding the causes")
        await user.goes_to("in 2 roots")
        await user.sees("2 instances in dev/app, prod/app")
        await user.press("a")
        await user.sees("Apply to 2 roots?", "No changes in 2 other roots")
        assert not any(plan is before[name] for name, plan in plans(user).items())
        await user.does("y")
    assert repository.stored("dev/app")["vm"] == repository.stored("prod/app")["vm"] == "large"


async def test_the_confirmation_of_several_roots_leads_with_what_is_destroyed(repository):
    await repository.applied()
    repository.server("large")
    repository.write("prod/app", reading("net", "../net"))
    async with repository.opened(size=(80, 24)) as user:
        await user.press("a")
        await user.sees("Apply to 2 roots?", "2 resources will be destroyed")
        assert "Destroys prod/app:terraform_data.web," in user.screen
        assert "prod/app:module.server.terraform_data.vm" in user.screen


async def test_a_kept_plan_that_a_refresh_changes_is_read_again(repository):
    await repository.applied()
    async with repository.opened() as user:
        repository.server("large")
        await user.sees("2 changes new or different")
        await user.settles()
        (repository.top / "dev/net/terraform.tfstate").unlink()
        await user.does("a")
        await user.sees("Read it again", "+ terraform_data.vpc")
        assert "go back" not in user.screen


async def test_a_root_is_held_back_with_its_followers(repository):
    async with repository.opened() as user:
        await user.goes_to("prod/net")
        await user.press("space")
        await user.sees("Held back: prod/net, and with it: prod/app")
        await user.goes_to("prod/app")
        await user.press("space")
        await user.sees("Include that one first")
        await user.press("a")
        await user.sees("Apply to 2 roots?", "Roots held back (2)", "follows prod/net")
        await user.does("y")
        await user.sees("2 applied", "2 held back")
    assert repository.stored("dev/app")
    assert repository.stored("prod/net") == repository.stored("prod/app") == {}


async def test_a_held_change_keeps_back_what_follows_from_it_in_another_root(repository):
    await repository.applied()
    repository.net("prod", "wider")
    repository.server("large")
    async with repository.opened() as user:
        await user.goes_to("~ terraform_data.web")
        await user.press("w")
        await user.sees("Because", "in prod/net", "prod/net:output.cidr")
        await user.goes_to("~ terraform_data.vpc")
        await user.sees("prod/app:terraform_data.web")
        await user.does("space")
        await user.sees("prod/net:terraform_data.vpc, and with it: prod/app:")
        await user.approves()
        await user.sees("Apply complete")
    assert repository.stored("prod/net") == {"vpc": "prod-range"}
    assert repository.stored("prod/app") == {"vm": "large", "web": "prod-range"}


async def test_a_root_that_cannot_be_planned_blocks_approval_until_it_is_held(repository):
    repository.net("dev", "x", "triggers_replace = var.missing")
    async with repository.opened() as user:
        await user.sees("The plan of dev/net FAILED", "skipped")
        assert "Approve" not in user.screen
        assert user.exit_code == 1
        assert "In dev/net" in joined(parting_lines(user.session))
        await user.goes_to("dev/net")
        await user.press("space")
        await user.approves()
        await user.sees("Apply complete")
    assert repository.stored("prod/app")


async def test_a_failed_apply_skips_only_its_readers(repository):
    repository.net("dev", "x", running("exit 3"))
    async with repository.opened() as user:
        await user.approves()
        await user.sees("Apply FAILED", "skipped: dev/net did not finish", "In dev/net")
        assert user.exit_code == 1
        assert "+2" not in user.row("dev/app/terraform.tfstate")
    assert repository.stored("dev/app") == {}
    assert repository.stored("prod/app")


async def test_stopping_lets_running_roots_finish_and_starts_no_other(repository):
    for stage in "dev", "prod":
        repository.net(stage, "x", running(f"touch began; {until_exists('../../go')}"))
    async with repository.opened() as user:
        await user.approves()
        await user.until(lambda: len(list(repository.top.glob("*/net/began"))) == 2)
        await user.sees("2 applying", "2 waiting")
        await user.press("q")
        await user.sees("Stop the apply?")
        await user.press("y")
        await user.sees("nothing new will start")
        (repository.top / "go").touch()
        await user.sees("Apply STOPPED")
        assert user.exit_code == 1
    assert repository.stored("dev/net") == {"vpc": "x"}
    assert repository.stored("dev/app") == {}


async def test_each_root_is_asked_for_its_own_values(repository):
    for stage in "dev", "prod":
        secret = 'variable "key" { sensitive = true }\n'
        repository.app(stage, secret, data("key", "input = var.key"))
    async with repository.opened() as user:
        for stage in "dev", "prod":
            await user.sees(f"Values for {stage}/app")
            await user.press(*f"{stage}-secret", "enter")
        await user.sees("Approve")
        await user.press("slash", *"prod/app:", "space", *"data.key", "enter")
        await user.no_longer_sees("dev/app")
        await user.goes_to("terraform_data.key")
        assert "prod-secret" not in user.screen
        await user.press("v")
        await user.sees("prod-secret")
        await user.approves()
        await user.sees("Apply complete")
    assert repository.stored("dev/app")["key"] == "dev-secret"
    assert repository.stored("prod/app")["key"] == "prod-secret"


async def test_what_stays_unknown_takes_another_round(tmp_path):
    repository = Repository(tmp_path / "shop")
    each = data("each", f"for_each = toset([{from_root('a', 'id')}])")
    repository.write("a", data("a"), output("id", "terraform_data.a.id"))
    repository.write("b", reading("a", "../a"), each, output("n", "length(terraform_data.each)"))
    repository.write("c", reading("b", "../b"), data("c", f"input = {from_root('b', 'n')}"))
    async with repository.opened() as user:
        await user.press("a")
        await user.sees("Apply round 1", "Later roots (1)", "waits for b")
        await user.does("y")
        await user.sees("Round 2", "Round 1 complete", "+ terraform_data.c")
        assert list(plans(user)) == ["b", "c"]
        await user.approves()
        await user.sees("Round 2 complete")
        assert user.exit_code == 0
    assert repository.stored("c") == {"c": 1}


async def test_the_other_tabs_and_state_edits_work_on_the_selected_root(repository):
    await repository.applied()
    async with repository.opened() as user:
        await user.press("3")
        await selects(user, "prod/net")
        await user.sees("terraform_data.vpc")
        await selects(user, "prod/app")
        await user.sees("terraform_data.web")
        await user.press("5")
        await user.sees("3 changes")
        await user.press("2")
        await user.sees("Plan graph", "terraform_data.web")
        await user.press("4", *"terraform_data.web.input", "enter")
        await user.sees('"prod-range"')
        await user.press("escape", "3")
        await user.goes_to("terraform_data.web")
        await user.press("D")
        await user.sees("Forget")
        await user.press("y")
        await user.until(lambda: "web" not in repository.stored("prod/app"))
        await user.press("1")
        await user.sees("+ terraform_data.web")
    assert "web" in repository.stored("dev/app")


async def test_a_dialog_names_the_root_that_it_would_write_to(repository):
    async with repository.opened() as user:
        await user.goes_to("prod/app")
        for key, title in ("i", "Import an object"), ("D", "Discover"), ("n", "Rename what"):
            await user.settles()
            await user.press(key)
            await user.sees(f"{title} in prod/app")
            await user.press("escape")
            await user.until(lambda title=title: f"{title} in" not in user.screen)


async def test_a_destroy_holds_back_what_a_held_reader_needs(repository):
    await repository.applied()
    options = PlanOptions(PlanMode.DESTROY, allow_deferral=True)
    async with repository.opened("destroy", options=options, roots=RootSelection()) as user:
        await user.goes_to("prod/app")
        await user.press("space")
        await user.sees("Held back: prod/app, and with it: prod/net")
        await user.approves()
        await user.sees("3 destroyed")
    assert repository.stored("dev/net") == {}
    assert repository.stored("prod/net")


async def test_a_cycle_is_reported_until_it_is_mended(repository):
    repository.write("dev/net", reading("app", "../app"))
    async with repository.opened() as user:
        await user.sees("Plan FAILED", "dev/app")
        repository.net("dev", "x")
        await user.does("p")
        await user.sees("Changes by root", "Approve")


async def test_inside_one_root_the_review_warns_of_its_readers(repository):
    await repository.applied()
    (repository.top / "iac-tui.toml").touch()
    repository.write("prod/net", data("vpc", 'input = "prod-range"'))
    async with opened(repository.top / "prod/net") as user:
        await user.sees("Warnings")
        await user.press("G")
        await user.sees("prod/app")
        assert "Roots" not in user.screen


async def test_a_shared_module_is_one_cause_for_roots_at_any_depth(repository):
    repository.write("tools", 'module "server" {\n source = "../modules/server"\n}\n')
    await repository.applied()
    repository.server("large")
    async with repository.opened(size=(100, 40)) as user:
        await user.press("b")
        await user.sees("▾ terraform_data.vm.input in modules/server was edited", "in 3 roots")


async def test_the_table_keeps_chains_together_and_shows_drift(repository):
    note = 'resource "files_file" "note" {\n path = "note"\n content = "a"\n}\n'
    repository.app("prod", FILES, "\n", note)
    await repository.applied()
    (repository.top / "prod/app/note").write_text("by hand")
    options = PlanOptions(PlanMode.REFRESH_ONLY, allow_deferral=True)
    async with repository.opened("plan", options=options, roots=RootSelection()) as user:
        await user.press("0")
        await user.sees("3 no changes")
        assert "1 differs" in user.row("prod/app/terraform.tfstate")
        listed = re.findall(r"(\S+)/terraform.tfstate", user.screen)
        assert listed[:4] == ["dev/net", "dev/app", "prod/net", "prod/app"]


async def test_with_changed_a_save_chooses_the_roots_that_it_reaches(repository):
    await repository.applied()
    (repository.top / ".gitignore").write_text(".terraform*\n*.tfstate*\n")
    author = "-c", "user.name=test", "-c", "user.email=test@example.com"
    for words in ["init"], ["add", "."], [*author, "commit", "-m", "first"]:
        subprocess.run(["git", *words], cwd=repository.top, check=True, capture_output=True)
    async with repository.opened("apply", roots=RootSelection(changed_since="HEAD")) as user:
        await user.sees("No root is chosen")
        assert user.exit_code == 0
        for key in "02345o1":
            await user.press(key, "escape")
        repository.net("prod", "wider")
        await user.sees("~ terraform_data.web")
        assert list(plans(user)) == ["prod/net", "prod/app"]


async def test_a_state_that_has_moved_on_stops_every_root(repository):
    async with repository.opened() as user:
        await user.press("a")
        await user.sees("esc go back")
        assert iac_tui(repository.top / "prod/net", "apply", "-auto-approve").code == 0
        await user.does("y")
        await user.sees("Apply FAILED", "prod/net")
        assert user.exit_code == 1
        await user.press("0")
        await user.sees("4 not applied")
    assert repository.stored("dev/net") == {}
