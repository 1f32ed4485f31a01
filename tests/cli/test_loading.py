"""The short commands load nothing that they do not need."""

import subprocess
import sys

import pytest

SCRIPT = """
import os, sys
from iac_tui.cli.main import Streams, run
code = run(sys.argv[1:], os.environ, Streams(sys.stdin, sys.stderr, sys.stderr))
print(*sys.modules)
sys.exit(code)
"""
LIBRARIES = ("asyncio", "boto3", "google", "grpc", "lark", "networkx", "rich", "textual", "uvloop")
ENGINE = ("evaluation", "events", "lifecycle", "planning", "plans", "plugins", "providers")


def imported(folder, line):
    command = [sys.executable, "-c", SCRIPT, *line.split()]
    return set(subprocess.check_output(command, cwd=folder, text=True).split())


def loaded(folder, line):
    modules = imported(folder, line)
    return {name.removeprefix("iac_core.").partition(".")[0] for name in modules}


@pytest.mark.parametrize("line", ["output", "output -raw text", "state list", "state pull"])
def test_reading_the_state_starts_no_engine(applied, line):
    modules = loaded(applied, line)
    assert "state" in modules
    assert not modules & {*LIBRARIES, *ENGINE, "install"}


@pytest.mark.parametrize("line", ["-help", "plan -help", "version"])
def test_help_and_version_load_neither_state_nor_configuration(tmp_path, line):
    assert not loaded(tmp_path, line) & {*LIBRARIES, *ENGINE, "config", "hcl", "msgspec", "state"}


@pytest.mark.parametrize("line", ["init", "validate"])
def test_a_command_that_shows_no_diff_loads_no_renderer_and_no_extra(tmp_path, line):
    (tmp_path / "main.tf").write_text('resource "terraform_data" "a" {}')
    unwanted = {"iac_tui.present.diff.whole", "asyncssh", "azure", "kubernetes", "requests"}
    assert not imported(tmp_path, line) & unwanted


def test_a_plain_plan_loads_no_feature_that_it_does_not_use(tmp_path):
    (tmp_path / "main.tf").write_text('resource "terraform_data" "a" {}')
    unwanted = (
        "iac_core.api.console",
        "iac_core.api.finder",
        "iac_core.api.refactorings",
        "iac_core.api.roots",
        "iac_core.applying",
        "iac_core.listing",
        "iac_core.operations.refactor",
        "iac_core.planning.actions",
        "iac_core.planning.destroy_mode",
        "iac_core.planning.previews",
        "iac_tui.cli.output.json_",
    )
    modules = imported(tmp_path, "plan")
    assert "iac_core.planning.planner" in modules
    assert not [name for name in modules if name.startswith(unwanted)]
