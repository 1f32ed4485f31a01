"""Another state's sensitive outputs are masked for people, and have no mark for programs."""

import json
import shutil

import pytest

from tests.support.command import iac_tui
from tests.support.state_server import state_server

ORIGIN = """
variable "token" { default = "first-token-value" }
output "token" {
  value     = var.token
  sensitive = true
}
output "small" {
  value     = { word = "qzx", pin = 7341, ratio = 0.625 }
  sensitive = true
}
output "zone" { value = "public-zone" }
"""
READER = """
data "terraform_remote_state" "origin" {
  backend  = "local"
  config   = { path = "../origin/terraform.tfstate" }
  defaults = { spare = "public-default" }
}
locals { read = data.terraform_remote_state.origin.outputs }
resource "terraform_data" "app" { input = merge(local.read, { url = "x://${local.read.token}@y" }) }
output "copy" { value = local.read }
"""
SECRETS = ("token-value", "qzx", "7341", "0.625")


@pytest.fixture
def run(tmp_path):
    for name, text in (("origin", ORIGIN), ("reader", READER)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "main.tf").write_text(text)
    iac_tui(tmp_path / "origin", "apply", "-auto-approve")
    return lambda *words, **options: iac_tui(tmp_path / "reader", *words, **options).text


def assert_masked(text, *shown):
    assert "(sensitive value)" in text
    assert [secret for secret in SECRETS if secret in text] == []
    assert [word for word in shown if word not in text] == []


def test_a_plan_masks_them_also_when_it_is_shown_and_applied_later(run, tmp_path):
    assert_masked(run("plan", "-refresh=false", "-out=saved"), "public-zone", "public-default")
    shutil.rmtree(tmp_path / "origin")
    for words in (["show"], ["show", "-markdown"], ["apply"]):
        assert_masked(run(*words, "saved"), "public-zone")


@pytest.mark.parametrize(
    "command",
    [
        "show",
        "show terraform.tfstate",
        "state show terraform_data.app",
        "state show data.terraform_remote_state.origin",
        "output",
        "console",
        "plan -destroy -refresh=false",
    ],
)
def test_what_is_stored_is_masked_in_a_fresh_checkout(run, tmp_path, command):
    run("apply", "-auto-approve")
    shutil.rmtree(tmp_path / "reader/.terraform")
    assert_masked(run(*command.split(), stdin="local.read\n"), "public-zone", "public-default")


def test_the_value_before_a_rotation_is_masked_too(run, tmp_path):
    run("apply", "-auto-approve")
    iac_tui(tmp_path / "origin", "apply", "-auto-approve", "-var=token=second-token-value")
    assert_masked(run("plan", "-out=saved"))
    assert_masked(run("show", "saved"))
    assert "token-value" not in run("why", "terraform_data.app")


def test_every_output_is_masked_if_its_origin_cannot_be_read(run, tmp_path):
    run("apply", "-auto-approve")
    shutil.rmtree(tmp_path / "origin")
    assert_masked(text := run("show"))
    assert "public-zone" not in text


def test_a_state_file_that_is_only_shown_makes_no_request(run, tmp_path):
    run("apply", "-auto-approve")
    state = json.loads((tmp_path / "reader/terraform.tfstate").read_text())
    data = next(each for each in state["resources"] if each["mode"] == "data")
    with state_server() as server:
        config = {"value": {"address": server.url}, "type": ["object", {"address": "string"}]}
        data["instances"][0]["attributes"] |= {"backend": "http", "config": config}
        (tmp_path / "reader/given").write_text(json.dumps({"version": 4} | state))
        assert_masked(run("show", "given"))
    assert server.requests == []


@pytest.mark.parametrize("part", ["token", "small.word"])
def test_an_error_does_not_quote_them(run, tmp_path, part):
    (tmp_path / "reader/more.tf").write_text(
        f'output "n" {{ value = tonumber(local.read.{part}) }}'
    )
    text = run("plan")
    assert "Error" in text
    assert_masked(text)


def test_programs_get_the_values_without_a_mark(run, tmp_path):
    run("plan", "-out=saved")
    (change,) = json.loads(run("show", "-json", "saved"))["resource_changes"]
    assert change["change"]["after"]["input"]["token"] == "first-token-value"
    assert "true" not in json.dumps(change["change"]["after_sensitive"])
    assert "first-token-value" in run("show", "-show-sensitive", "saved")
    run("apply", "saved")
    assert json.loads(run("output", "-json"))["copy"]["value"]["small"]["pin"] == 7341
    resources = json.loads(run("state", "pull"))["resources"]
    assert not any(each["instances"][0].get("sensitive_attributes") for each in resources)
