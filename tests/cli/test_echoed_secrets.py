"""A secret that recurs with no mark is masked, wherever the plan or the state comes from."""

import pytest

from tests.support.command import iac_tui
from tests.support.folders import initialised

MAIN = """
resource "terraform_data" "echo" { input = "db://tall-lantern@host" }
output "url" { value = terraform_data.echo.input }
output "key" {
  value     = "tall-lantern"
  sensitive = true
}
"""


@pytest.fixture
def folder(tmp_path):
    return initialised(tmp_path, {"main.tf": MAIN})


def assert_masked(folder, *words):
    text = iac_tui(folder, *words).text
    assert "db://(sensitive value)@host" in text
    assert "tall-lantern" not in text


def test_a_new_plan_a_saved_one_and_its_json_are_masked(folder):
    assert_masked(folder, "plan", "-out=saved")
    assert_masked(folder, "show", "saved")
    (folder / "plan.json").write_text(iac_tui(folder, "show", "-json", "saved").text)
    assert_masked(folder, "show", "plan.json")


def test_an_apply_its_state_and_a_state_file_are_masked(folder):
    assert_masked(folder, "apply", "-auto-approve")
    assert_masked(folder, "output")
    (folder / "terraform.tfstate").rename(folder / "copy.tfstate")
    assert_masked(folder, "show", "copy.tfstate")
