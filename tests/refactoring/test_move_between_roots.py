"""A move takes code and objects together, and one that is killed is finished by the next run."""

import json
import shutil
import subprocess
import sys

import pytest

from iac_core.api import PlanRequest, Runtime, StateLocked
from iac_core.diagnostics import DiagnosticError
from tests.support.command import iac_tui
from tests.support.folders import initialised
from tests.support.refactoring import planned, refactor, repository, sources, tofu_plan

BACKEND = 'terraform {\n  backend "local" {}\n}\n'
SOURCE = """variable "size" { default = 2 }
locals {
  other = 1
  name  = "n-${var.size}" # why
}

# The database.
resource "terraform_data" "db" {
  count = var.size
  input = [local.name, "hunter2-password"]
} # end

resource "terraform_data" "stays" {}
"""
FILES = {
    "a/backend.tf": BACKEND,
    "a/main.tf": SOURCE,
    "a/override.tf": 'resource "terraform_data" "db" { triggers_replace = 1 }\n',
    "b/main.tf": BACKEND.replace("\n", "\r\n") + 'resource "terraform_data" "own" {}',
}


def stored(folder):
    resources = json.loads((folder / "terraform.tfstate").read_text())["resources"]
    return {r["name"]: [i["attributes"]["id"] for i in r["instances"]] for r in resources}


def test_the_code_and_the_objects_go_together_and_come_back(tmp_path):
    before = sources(repository(tmp_path, FILES, "a", "b"))
    ids = stored(tmp_path / "a")["db"]
    refactor(tmp_path / "a", "move", "terraform_data.db", "../b")
    assert stored(tmp_path / "b")["db"] == ids
    assert "database" not in (tmp_path / "a/main.tf").read_text()
    arrived = (tmp_path / "b/main.tf").read_bytes()
    assert b"# why\r\n" in arrived
    assert b"# The database.\r\n" in arrived
    assert arrived.endswith(b"} # end")
    assert all("No changes" in tofu_plan(tmp_path / root) for root in "ab")
    assert "hunter2" not in (tmp_path / "a/.terraform/iac-tui/undo.json").read_text()
    refactor(tmp_path / "a", "undo")
    assert sources(tmp_path) == before
    assert (stored(tmp_path / "a")["db"], list(stored(tmp_path / "b"))) == (ids, ["own"])


def test_a_module_call_in_json_gets_its_new_source_and_needs_no_init(tmp_path):
    call = {"source": "./m", "count": 2, "v": "${local.v}hunter2"}
    files = {
        "a/m/main.tf": 'variable "v" {}\nresource "terraform_data" "x" { input = var.v }',
        "a/main.tf.json": json.dumps({"module": {"m": call}, "locals": {"v": "v"}}),
        "deep/b/main.tf": BACKEND,
    }
    before = sources(repository(tmp_path, files, "a", "deep/b"))
    refactor(tmp_path / "a", "move", "module.m", "deep/b")
    assert (tmp_path / "a/main.tf.json").read_text() == '{"locals": {"v": "v"}}'
    assert all("No changes" in tofu_plan(tmp_path / root) for root in ("a", "deep/b"))
    assert "hunter2" not in (tmp_path / "a/.terraform/iac-tui/undo.json").read_text()
    refactor(tmp_path / "a", "undo")
    assert sources(tmp_path) == before


def test_a_heredoc_keeps_its_line_ends_and_the_destination_needs_no_state(tmp_path):
    text = 'resource "terraform_data" "db" {\n  input = <<-E\n    one\n    two\r\n  E\n}\n'
    repository(tmp_path, FILES | {"a/main.tf": text}, "a")
    assert iac_tui(tmp_path / "b", "init").code == 0
    refactor(tmp_path / "a", "move", "terraform_data.db", "../b")
    assert text.rstrip().encode() in (tmp_path / "b/main.tf").read_bytes()
    assert planned(tmp_path / "b") == {"terraform_data.own": "create"}


REFUSED = {
    "stays behind, and refers to": {"a/x.tf": 'output "o" { value = terraform_data.db[0].id }'},
    "terraform_data.stays, which stays": {
        "a/z_override.tf": 'resource "terraform_data" "db" { input = terraform_data.stays.id }'
    },
    "var.size gets its value from outside": {"a/terraform.tfvars": "size = 1"},
    "a different local.name": {"b/x.tf": 'locals { name = "other" }'},
    "The plan would differ": {"b/x.tf": 'variable "size" { default = 1 }'},
    "The name is taken": {"b/x.tf": 'resource "terraform_data" "db" {}'},
}


@pytest.mark.parametrize("words", REFUSED)
def test_what_would_break_is_named_and_nothing_is_written(tmp_path, words):
    before = sources(repository(tmp_path, FILES | REFUSED[words], "a", "b"))
    with pytest.raises(DiagnosticError, match=words):
        refactor(tmp_path / "a", "move", "terraform_data.db", "../b")
    assert sources(tmp_path) == before
    assert "db" in stored(tmp_path / "a")


def test_another_workspace_with_the_objects_refuses_the_move(tmp_path):
    repository(tmp_path, FILES, "a", "b")
    for words in ("workspace new w", "apply -auto-approve", "workspace select default"):
        assert iac_tui(tmp_path / "a", *words.split()).code == 0
    with pytest.raises(DiagnosticError, match='workspace "w" of a has'):
        refactor(tmp_path / "a", "move", "terraform_data.db", "../b")


def test_a_missing_provider_is_named(tmp_path):
    repository(tmp_path, {"b/main.tf": BACKEND}, "b")
    initialised(tmp_path / "a", 'resource "random_id" "r" { byte_length = 1 }')
    with pytest.raises(DiagnosticError, match=r"b lacks .*hashicorp/random"):
        refactor(tmp_path / "a", "move", "random_id.r", "../b")


def test_both_locks_are_needed(tmp_path):
    before = sources(repository(tmp_path, FILES, "a", "b"))
    with Runtime() as runtime, pytest.raises(StateLocked):
        hold = lambda: runtime.open(tmp_path / "b").plan(PlanRequest(keep_lock=True)).result()  # noqa: E731
        refactor(tmp_path / "a", "move", "terraform_data.db", "../b", between=hold)
    assert sources(tmp_path) == before


# Forks one child for each request, which dies by SIGKILL before its Nth change to a file.
KILLER = """
import os, signal, sys
from pathlib import Path
from iac_core.api import Runtime
import iac_core.operations.refactor.move, iac_core.operations.refactor.writing

for line in sys.stdin:
    left, folder = int(line.split(" ", 1)[0]), Path(line.rstrip("\\n").split(" ", 1)[1])
    if child := os.fork():
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
        continue

    def count(event, arguments):
        global left
        if event in ("os.rename", "os.remove", "os.truncate") and (left := left - 1) < 0:
            os.kill(os.getpid(), signal.SIGKILL)

    with Runtime() as runtime:
        root = runtime.open(folder)
        move = root.refactor.move("terraform_data.db", "../b").result()
        sys.addaudithook(count)
        root.refactor.write(move).result()
    os._exit(0)
"""


def test_a_move_that_is_killed_at_any_step_is_finished_by_either_root(tmp_path):
    (tmp_path / "start").mkdir()
    start = repository(tmp_path / "start", FILES, "a", "b")
    ids, homes = stored(start / "a")["db"], []

    def holders(top):
        return [root for root in "ab" if stored(top / root).get("db") == ids]

    def finished(top, first, second):
        assert planned(top / first) == {}
        (home,) = holders(top)
        assert planned(top / second) == {}
        assert not list(top.glob("*/.iac-tui-refactoring.json"))
        return home

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", KILLER], text=True, **pipes) as killer:
        code = -9
        while code:
            top = shutil.copytree(start, tmp_path / str(len(homes)))
            print(len(homes), top / "a", file=killer.stdin, flush=True)
            code = int(killer.stdout.readline())
            assert code in (0, -9)
            assert holders(top)
            assert all('"db"' in (top / root / "main.tf").read_text() for root in holders(top))
            records = list(top.glob("*/.iac-tui-refactoring.json"))
            for record in records:
                assert json.loads(record.read_text())["version"] == 1
                assert "hunter2" not in record.read_text()
            twin = shutil.copytree(top, tmp_path / f"{len(homes)}-twin")
            homes.append(finished(top, "a", "b"))
            assert not records or finished(twin, "b", "a") == homes[-1]
    assert homes == sorted(homes)
    assert homes.count("b") > 8
