"""Both tools plan one change to one state, and must describe it in the same JSON."""

import json
import re

import pytest

from iac_core import LANGUAGE_VERSION
from iac_core.plans.json.reader import plan_from_json
from iac_tui.present.plan.plain import plan_lines
from iac_tui.present.text.lines import joined
from tests.support import peers
from tests.support.changes import review_of
from tests.support.command import iac_tui
from tests.support.folders import write

CHILD = """
variable "n" {
  type        = object({ size = number, note = optional(string) })
  description = "The size."
  validation {
    condition     = var.n.size > 0
    error_message = "Too small."
  }
}
resource "random_integer" "leaf" {
  for_each = toset(["a"])
  min      = 1
  max      = var.n.size
}
output "results" { value = [for leaf in random_integer.leaf : leaf.result] }
"""
BOTH = """
terraform {
  required_providers {
    random = { source = "hashicorp/random", version = ">= 3.0" }
  }
}
provider "random" { alias = "other" }
variable "word" {
  default   = "hunter-two"
  sensitive = true
}
resource "random_password" "kept" {
  provider = random.other
  length   = 8
}
resource "local_file" "drifts" {
  filename = "drifts.txt"
  content  = "x"
}
data "local_file" "read" {
  filename   = "child/main.tf"
  depends_on = [terraform_data.updated]
}
output "same" { value = { a = [1.5, null] } }
output "never_stored" { value = tostring(null) }
"""
FIRST = """
resource "terraform_data" "updated" { input = { pw = var.word, n = 1 } }
resource "terraform_data" "marked" { input = "plain" }
resource "terraform_data" "old_name" {}
resource "terraform_data" "gone" { count = 1 }
resource "terraform_data" "forgotten" {}
module "child" {
  source = "./child"
  count  = 1
  n      = { size = 5 }
}
output "removed" { value = 1 }
"""
SECOND = """
resource "terraform_data" "updated" {
  input = { pw = var.word, n = 2, later = [1, module.child[0].results[0]] }
  lifecycle {
    precondition {
      condition     = var.word != ""
      error_message = "Empty."
    }
  }
  provisioner "local-exec" { command = "echo ${self.id}" }
}
resource "terraform_data" "marked" { input = sensitive("plain") }
resource "terraform_data" "new_name" { depends_on = [module.child] }
moved {
  from = terraform_data.old_name
  to   = terraform_data.new_name
}
removed {
  from = terraform_data.forgotten
  lifecycle { destroy = false }
}
import {
  to = random_integer.imported
  id = "3,1,5"
}
resource "random_integer" "imported" {
  min = 1
  max = 5
}
module "child" {
  source = "./child"
  count  = 1
  n      = { size = 6 }
}
check "fails" {
  assert {
    condition     = random_integer.imported.max == 0
    error_message = "Not zero."
  }
}
output "unknown" { value = module.child[0].results[0] }
output "partly" { value = { known = 1, later = module.child[0].results } }
output "hidden" {
  value     = var.word
  sensitive = true
}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("json")
    write(folder, {"both.tf": BOTH, "main.tf": FIRST, "child/main.tf": CHILD})
    peers.run("tofu", folder, *peers.init_args())
    peers.run("tofu", folder, "apply", "-auto-approve")
    write(folder, SECOND)
    (folder / "drifts.txt").unlink()
    peers.run("tofu", folder, "plan", "-out=theirs.plan")
    return folder


def theirs(folder, *words):
    said = peers.run("tofu", folder, *words).stdout
    return re.sub(r'(?<="terraform_version":")[^"]*', LANGUAGE_VERSION, said)


def ours(folder, *words):
    finished = iac_tui(folder, *words, environ=peers.environment())
    assert finished.code == 0, finished.text
    return finished.out


@pytest.mark.parametrize("flags", [(), ("-destroy",), ("-refresh-only",)])
def test_a_plan_is_described_as_opentofu_describes_it(folder, flags):
    ours(folder, "plan", "-out=ours.plan", *flags)
    theirs(folder, "plan", "-out=same.plan", *flags)
    mine = json.loads(ours(folder, "show", "-json", "ours.plan"))
    expected = json.loads(theirs(folder, "show", "-json", "same.plan"))
    del expected["timestamp"], mine["timestamp"]
    for plan in (mine, expected):
        plan["relevant_attributes"] = set(map(json.dumps, plan.get("relevant_attributes", ())))
    # OpenTofu lists an object that it forgets among those that will exist.
    changes = expected.get("resource_changes", ())
    forgotten = {c["address"] for c in changes if c["change"]["actions"] == ["forget"]}
    assert bool(forgotten) == (not flags)
    planned = expected["planned_values"]["root_module"].get("resources", [])
    planned[:] = [resource for resource in planned if resource["address"] not in forgotten]
    # Only Terraform's format has these two.
    assert (mine.pop("applyable"), mine.pop("complete")) == (True, True)
    assert list(mine) == list(expected)
    for part in expected:
        assert mine[part] == expected[part], part


def test_a_state_is_described_as_opentofu_describes_it(folder):
    words = "show", "-json"
    assert json.loads(ours(folder, *words)) == json.loads(theirs(folder, *words))


@pytest.mark.parametrize("words", [("output",), ("output", "-json")])
def test_outputs_are_printed_as_opentofu_prints_them(folder, words):
    assert ours(folder, *words) == theirs(folder, *words)


def test_the_json_of_opentofu_can_be_reviewed(folder):
    plan = plan_from_json(theirs(folder, "show", "-json", "theirs.plan").encode(), "plan.json")
    text = joined(plan_lines(review_of(plan)))
    assert text.endswith(
        "In detail: 1 to replace, 1 to destroy, 1 to update, 1 to create, 1 to import, 1 to move, "
        "1 to forget, 1 to change in sensitivity only, 1 to read, 4 outputs to change.\n"
    )
    assert "= 5 → 6  # forces replacement" in text
    assert "hunter-two" not in text
