"""Without a record of the last apply, git shows the edit and its commit."""

import shutil
import subprocess

import pytest

from tests.support.app import data
from tests.support.command import iac_tui

MAIN = (
    'variable "size" {}\nvariable "zone" { default = "a" }\nlocals { class = "db.${var.size}" }\n'
    'module "m" {\n source = "../m"\n class = local.class\n}\n' + data("z", "input = var.zone")
)
MODULE = 'variable "class" {}\nlocals { name = upper(var.class) }\n' + data(
    "a", "input = local.name"
)
A = "module.m.terraform_data.a"


class Repository:
    def __init__(self, top):
        self.top, self.root = top, top / "prod"
        self.git("init", "-q", "-b", "main")
        files = {"prod/main.tf": MAIN, "m/m.tf": MODULE, ".gitignore": "*.tfstate*\n.terraform\n"}
        for name, text in (files | {"prod/terraform.tfvars": 'size = "small"\n'}).items():
            (top / name).parent.mkdir(exist_ok=True)
            (top / name).write_text(text)
        self.commit("Start")
        assert iac_tui(self.root, "init").code == 0
        self.apply_elsewhere()

    def git(self, *words):
        who = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
        done = subprocess.run(["git", *who, *words], cwd=self.top, check=True, capture_output=True)
        return done.stdout.decode().strip()

    def apply_elsewhere(self):
        assert iac_tui(self.root, "apply", "-auto-approve").code == 0
        shutil.rmtree(self.root / ".terraform/iac-tui")

    def edit(self, name, old, new):
        text = (self.top / name).read_text()
        assert old in text
        (self.top / name).write_text(text.replace(old, new))

    def commit(self, subject):
        self.git("add", ".")
        self.git("commit", "-qm", subject)
        return f"commit {self.git('rev-parse', '--short', 'HEAD')}: {subject}"

    def why(self, *words):
        finished = iac_tui(self.root, "why", *words)
        assert finished.code == 0, finished.text
        return [line.strip() for line in finished.out.splitlines()[1:]]


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path)


def test_each_edit_is_laid_to_its_own_commit(repository):
    repository.edit("prod/terraform.tfvars", "small", "large")
    grown = repository.commit("Grow the database")
    repository.edit("prod/main.tf", '"a"', '"b"')
    moved = repository.commit("Use another zone")
    lines = repository.why(A)
    assert lines[:2] == ["Because var.size changed  (a variable)", grown]
    assert '"db.small" → "db.large"' in lines
    assert repository.why("terraform_data.z")[1] == moved


def test_an_edit_that_was_applied_since_is_not_blamed(repository):
    repository.edit("prod/terraform.tfvars", "small", "large")
    repository.commit("Grow the database")
    repository.apply_elsewhere()
    repository.edit("m/m.tf", "upper", "title")
    commit = repository.commit("Spell names quietly")
    lines = repository.why(A)
    assert lines[:2] == ["Because local.name in ../m was edited  (an edit)", commit]
    assert "was upper(var.class)" in lines
    assert not any("var.size" in line for line in lines)


def test_an_edit_in_the_working_tree_is_not_committed(repository):
    repository.edit("prod/main.tf", '"db.', '"pg.')
    assert repository.why(A)[:2] == ["Because local.class was edited  (an edit)", "not committed"]


def test_a_merge_is_followed_to_the_commit_on_its_branch(repository):
    repository.git("switch", "-qc", "grow")
    repository.edit("prod/terraform.tfvars", "small", "large")
    grown = repository.commit("Grow the database")
    repository.git("switch", "-q", "main")
    repository.edit("prod/main.tf", '"a"', '"b"')
    repository.commit("Use another zone")
    repository.git("merge", "-q", "--no-edit", "grow")
    assert repository.why(A)[1] == grown


def test_a_block_that_comes_or_goes_has_its_commit(repository):
    repository.edit("prod/main.tf", data("z", "input = var.zone"), data("y", "input = 1"))
    commit = repository.commit("Swap z for y")
    assert repository.why("terraform_data.y")[:2] == [
        "Because terraform_data.y is new  (an edit)",
        commit,
    ]
    assert repository.why("terraform_data.z")[1] == commit


def test_a_flag_is_not_laid_to_a_commit(repository):
    repository.edit("prod/main.tf", '"a"', '"b"')
    repository.commit("Use another zone")
    lines = repository.why("-var=size=huge", A)
    assert lines[0] == "Probably because var.size changed  (a variable)"
    assert '(not recorded) → "huge"' in lines
    assert not any(line.startswith(("commit", "not committed")) for line in lines)


def test_a_history_that_lacks_the_applied_commit_leaves_a_guess(repository):
    repository.edit("prod/terraform.tfvars", "small", "large")
    repository.git("commit", "-qa", "--amend", "--no-edit")
    lines = repository.why(A)
    assert lines[0].startswith("Probably because var.size")
    assert not any("commit" in line for line in lines)
