"""The `refactor` commands show their edits and their proof, and write only what was approved."""

import pytest

from tests.support.command import iac_tui
from tests.support.refactoring import planned, repository, sources

BACKEND = 'terraform {\n  backend "local" {}\n}\n'
CALL = BACKEND + 'module "m" { source = "../shared" }\n'
FILES = {
    "shared/main.tf": 'resource "terraform_data" "old" { input = "x" } # \x1b[31m stays\n',
    "dev/main.tf": CALL + 'resource "terraform_data" "own" {}\n',
    "prod/main.tf": CALL,
}
RENAME = "refactor", "rename", "module.m.terraform_data.old", "new"


@pytest.fixture
def dev(tmp_path):
    return repository(tmp_path, FILES, "dev", "prod") / "dev"


def test_nothing_is_written_without_a_yes(dev):
    before = sources(dev.parent)
    assert iac_tui(dev, *RENAME, stdin="y\n").code == 1
    assert "-auto-approve" in iac_tui(dev, *RENAME, "-input=false").err
    assert iac_tui(dev, *RENAME, "-dry-run", "-auto-approve").code == 0
    assert sources(dev.parent) == before


def test_the_diff_and_each_roots_plan_come_before_the_question(dev):
    before = sources(dev.parent)
    done = iac_tui(dev, *RENAME, stdin="yes\n")
    shown = done.text.partition("Write these edits?")[0]
    assert done.code == 0
    assert '- │ resource "terraform_data" "old" { input = "x" } # \\u001b[31m stays' in shown
    assert "../shared/moved.tf  # new file" in shown
    assert "  prod  Plan: 1 to move." in shown
    assert iac_tui(dev, "refactor", "undo", "-auto-approve").code == 0
    assert sources(dev.parent) == before


def test_move_and_moved(dev):
    done = iac_tui(dev, "refactor", "move", "-auto-approve", "terraform_data.own", "prod")
    assert "from the state of dev to that of prod" in done.out
    assert "+ │ \n" in done.out and "\\n" not in done.out
    prod = dev.parent / "prod"
    (prod / "main.tf").write_text((prod / "main.tf").read_text().replace('"own"', '"new"'))
    assert iac_tui(prod, "refactor", "moved", "-auto-approve").code == 0
    assert planned(dev) == planned(prod) == {}


def test_a_move_into_a_protected_root_and_back_takes_its_name(dev):
    (dev.parent / "iac-tui.toml").write_text("[roots.prod]\nprotected = true\n")
    for words in (("move", "terraform_data.own", "prod"), ("undo",)):
        before = sources(dev.parent)
        refused = iac_tui(dev, "refactor", *words, stdin="yes\n")
        assert (refused.code, sources(dev.parent)) == (1, before)
        assert "The root prod is protected." in refused.text
        assert iac_tui(dev, "refactor", *words, stdin="prod\n").code == 0
        assert sources(dev.parent) != before
    assert iac_tui(dev, *RENAME, stdin="yes\n").code == 0


def test_a_missing_variable_is_asked_for_and_its_secret_is_masked(dev):
    variable = 'variable "key" { sensitive = true }\n# Was hunter2-key.\nlocals { a = var.key }\n'
    (dev / "more.tf").write_text(variable)
    done = iac_tui(dev, "refactor", "rename", "var.key", "token", stdin="hunter2-key\nyes\n")
    assert (done.code, "hunter2" in done.text, "# Was" in done.out) == (0, False, True)
    assert (dev / "more.tf").read_text().count("token") == 2
