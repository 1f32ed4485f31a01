"""The app's keys offer a proved refactoring, write it on `w`, and take it back on one key."""

import pytest

from tests.support.app import FILES, data, opened
from tests.support.command import iac_tui
from tests.support.refactoring import planned, repository, sources

pytestmark = pytest.mark.anyio
BACKEND = 'terraform {\n  backend "local" {}\n}\n'
CALL = BACKEND + 'module "m" { source = "../shared" }\n'
REPOSITORY = {
    "shared/main.tf": data("old", 'input = "x"'),
    "dev/main.tf": CALL,
    "prod/main.tf": CALL,
}
MOVABLE = {"dev/main.tf": BACKEND + data("a"), "prod/main.tf": BACKEND}


async def moves_to_prod(user):
    await user.press("O")
    await user.sees("Move what")
    await user.press("enter")
    await user.sees("Another directory")
    await user.press("enter")
    await user.sees("both states")
    await user.press("w")


async def renames(user, name):
    await user.press("n")
    await user.sees("Rename what?")
    await user.press("enter")
    await user.sees("A new name")
    await user.press(*name, "enter")
    await user.sees("w write")
    await user.press("w")
    await user.sees("undoes it")
    await user.settles()


async def test_the_object_under_the_cursor_is_renamed_and_one_key_undoes_it(folder):
    folder.applied(data("a"), data("b"))
    before = sources(folder.path)
    async with folder.opened() as user:
        await user.press("3")
        await user.sees("2 objects")
        await user.press("G")
        await renames(user, "c")
        assert "to   = terraform_data.c" in (folder.path / "moved.tf").read_text()
        assert '"b"' not in (folder.path / "main.tf").read_text()
        await user.press("Z")
        await user.sees("Undo: Rename")
        await user.until(lambda: sources(folder.path) == before)


async def test_a_hold_on_the_old_name_is_dropped_aloud(folder):
    folder.applied(data("a"))
    folder.write(data("a", "input = 1"))
    async with folder.opened() as user:
        await user.goes_to("terraform_data.a")
        await user.does("space")
        await renames(user, "c")
        await user.sees("no longer held", "terraform_data.c")
        assert "FAILED" not in user.screen


async def test_a_typed_value_follows_its_variable(folder):
    folder.write('variable "v" {}')
    async with folder.opened() as user:
        await user.sees("var.v")
        await user.does("1", "enter")
        await renames(user, "w")
        assert user.session.root.settings.answers == {"w": "1"}


async def test_moved_blocks_go_in_the_shared_module(tmp_path):
    repository(tmp_path, REPOSITORY, "dev", "prod")
    (tmp_path / "shared/main.tf").write_text(data("new", 'input = "x"'))
    async with opened(tmp_path / "dev") as user:
        await user.press("M")
        await user.sees("../shared/moved.tf", "prod  Plan: 1 to move")
        await user.press("w")
        await user.sees("undoes it")
    assert planned(tmp_path / "prod") == {}


async def test_a_move_to_another_root_is_undone_only_after_asking(tmp_path):
    repository(tmp_path, MOVABLE, "dev", "prod")
    before = sources(tmp_path)
    async with opened(tmp_path) as user:
        await moves_to_prod(user)
        await user.sees("undoes it")
        await user.settles()
        assert iac_tui(tmp_path / "prod", "state", "list").out == "terraform_data.a\n"
        await user.press("Z")
        await user.sees("Undo: Move", "both states")
        assert sources(tmp_path) != before
        await user.press("w")
        await user.until(lambda: sources(tmp_path) == before)


async def test_a_move_into_a_protected_root_takes_its_name(tmp_path):
    repository(tmp_path, MOVABLE, "dev", "prod")
    (tmp_path / "iac-tui.toml").write_text("[roots.prod]\nprotected = true\n")
    before = sources(tmp_path)
    async with opened(tmp_path) as user:
        await moves_to_prod(user)
        await user.sees("Type prod to continue")
        await user.press("escape")
        await user.sees("both states")
        assert sources(tmp_path) == before
        await user.press("w")
        await user.sees("Type prod to continue")
        await user.press(*"prod", "enter")
        await user.sees("undoes it")
    assert iac_tui(tmp_path / "prod", "state", "list").out == "terraform_data.a\n"


async def test_drift_is_kept_in_its_literal_or_ignored(folder):
    folder.applied(FILES, 'resource "files_file" "a" {\n path = "a.txt"\n content = "old"\n}')
    (folder.path / "a.txt").write_text("new")
    async with folder.opened() as user:
        await user.goes_to("files_file.a")
        await user.press("K")
        await user.sees('content = "new"')
        await user.press("i")
        await user.sees("ignore_changes = [content]")
        await user.press("i")
        await user.sees('content = "new"')
        await user.press("w")
        await user.sees("undoes it")
    assert 'content = "new"' in (folder.path / "main.tf").read_text()
