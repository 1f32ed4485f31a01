"""What the first release left in a folder, after one whole apply and one that was killed."""

import shutil
from pathlib import Path

import pytest

from iac_core.history.store import History
from tests.support.command import iac_tui


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).with_name("version-1"), tmp_path / "project")


def test_a_journal_of_version_1_is_still_folded_in(stored):
    assert "finished" not in (stored / "terraform.tfstate").read_text()
    plan = iac_tui(stored, "plan")
    assert "In detail: 1 to replace." in plan.out
    assert "terraform_data.interrupted" in plan.text[plan.text.index("Warning") :]
    assert "finished" in (stored / "terraform.tfstate").read_text()


def test_a_history_of_version_1_still_opens(stored):
    history = History(stored / "data", "default")
    (run,) = history.runs()
    assert [change.address for change in run.changes] == ["terraform_data.first"]
    assert history.protected() == {"terraform_data.first"}
    assert history.estimate("terraform_data", "create") > 0
