"""A saved plan of version 3 still opens. `plan -all -var zone=south` made `saved-roots/`.

That file stands for the plans that users hold, so it is never made again.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.command import iac_tui


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).with_name("saved-roots"), tmp_path / "stored")


def test_it_opens_whole_with_its_unknowns_its_secrets_and_its_later_round(stored):
    assert (stored / "saved.plan").read_bytes().startswith(b"iac-tui plan 3\n")
    shown = iac_tui(stored, "show", "saved.plan").out
    assert "terraform_data.route waits for" in shown and "key-of-" not in shown
    document = json.loads(iac_tui(stored, "show", "-json", "saved.plan").out)
    changes = {
        (name, each["address"]): each["change"]
        for name, root in document["roots"].items()
        for each in root["resource_changes"]
    }
    assert changes["net", "terraform_data.vpc"]["actions"] == ["delete", "create"]
    web = changes["app", "terraform_data.web"]
    assert web["after"]["input"] == {"key": "key-of-south"}
    assert web["after_unknown"]["input"] == {"id": True}
    assert document["not_planned"] == {"dns": {"status": "later", "blocked_by": "app"}}


def test_it_applies_in_order(stored):
    applied = iac_tui(stored, "apply", "saved.plan")
    assert applied.code == 0 and "1 added, 1 changed, 1 destroyed" in applied.out
    id = iac_tui(stored / "net", "output", "-raw", "id").out
    assert id in iac_tui(stored / "app", "state", "show", "terraform_data.web").out
