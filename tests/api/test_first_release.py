"""What the first release stored still opens. It made `first-release/` with an apply and a plan."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from iac_core.api import Settings
from iac_core.diagnostics import Code
from tests.support.program import MAIN


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).with_name("first-release"), tmp_path / "stored")


@pytest.fixture
def root(runtime, stored):
    return runtime.open(Settings(stored / "root", {**os.environ, "TF_DATA_DIR": "data"}))


def test_its_saved_plan_opens_with_its_warning_and_applies(root):
    plan = root.documents.open_plan(root.settings.folder / "saved.plan").result()
    (warning,) = plan.diagnostics
    assert (warning.summary, warning.code) == ("Check block assertion failed", Code.GENERAL)
    assert (warning.is_error, warning.range.text) == (False, "var.size > 5")
    assert list(root.causes(plan).result()) == [plan.changes[0].address]
    assert not root.apply(plan).result().failed
    assert '"value":"2"' in "".join(
        (root.settings.folder / "terraform.tfstate").read_text().split()
    )


def test_its_history_opens_and_is_added_to(root):
    (first,) = root.history().runs()
    assert [change.address for change in first.changes] == ["terraform_data.disk"]
    root.apply(root.plan().result()).result()
    assert root.history().runs()[-1] == first


def test_its_cache_changes_no_result(stored):
    def plan_with(cache):
        # The parser's tables are loaded once for each process.
        command = [sys.executable, "-c", MAIN, "plan", "-var=size=9"]
        environ = {**os.environ, "XDG_CACHE_HOME": str(stored / cache)}
        done = subprocess.run(command, cwd=stored / "root", env=environ, capture_output=True)
        return done.returncode, done.stdout, done.stderr

    code, printed, _ = result = plan_with("cache")
    assert code == 0 and b"1 to update" in printed
    assert result == plan_with("empty")
