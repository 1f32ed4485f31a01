"""Whatever ends the rounds early, the command says what the next plan needs."""

import pytest

from tests.support.command import iac_tui
from tests.support.folders import initialised

MAIN = """
variable "n" { default = 1 }
variable "refuses" { default = false }
resource "terraform_data" "seed" { input = var.n }
resource "terraform_data" "keyed" {
  for_each = toset([tostring(terraform_data.seed.output)])
  lifecycle {
    postcondition {
      condition     = !var.refuses || self.id == ""
      error_message = "Refused."
    }
  }
}
resource "terraform_data" "asked" {
  depends_on = [terraform_data.keyed]
  lifecycle { create_before_destroy = true }
}
resource "terraform_data" "follower" {
  depends_on = [terraform_data.keyed]
  lifecycle {
    create_before_destroy = true
    replace_triggered_by  = [terraform_data.seed]
  }
}
"""
CHANGE = ("-allow-deferral", "-var=n=2", "-replace=terraform_data.asked")
ADVICE = "-allow-deferral -replace=terraform_data.asked -replace=terraform_data.follower\n"


@pytest.fixture
def folder(tmp_path):
    finished = iac_tui(initialised(tmp_path, MAIN), "apply", "-allow-deferral", "-auto-approve")
    assert (finished.code, "More rounds remain" in finished.text) == (0, False)
    return tmp_path


def test_a_saved_plan_names_the_replacements_that_it_leaves(folder):
    assert iac_tui(folder, "plan", *CHANGE, "-out=saved", "-detailed-exitcode").code == 2
    finished = iac_tui(folder, "apply", "saved")
    assert (finished.code, ADVICE in finished.text) == (0, True)


def test_a_declined_round_does_not_claim_that_nothing_was_changed(folder):
    finished = iac_tui(folder, "apply", *CHANGE, stdin="yes\nno\n")
    assert (finished.code, ADVICE in finished.text) == (1, True)
    assert "Nothing was changed" not in finished.text


def test_a_failed_round_names_the_replacements_that_it_did_not_reach(folder):
    finished = iac_tui(folder, "apply", *CHANGE, "-var=refuses=true", "-auto-approve")
    assert (finished.code, ADVICE in finished.text) == (1, True)
