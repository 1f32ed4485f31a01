"""States that older tools, or other shells, have written."""

import json

import pytest

from tests.support import peers
from tests.support.command import iac_tui

READER = """
data "terraform_remote_state" "old" {
  backend = "local"
  config  = { path = "old.tfstate" }
}
output "all" { value = data.terraform_remote_state.old.outputs }
"""
VALUES = {
    "text": "x",
    "list": ["a", "b"],
    "none": [],
    "map": {"k": ["v"]},
    "mix": ["a", {"b": "c"}],
}
TYPED = {name: {"type": "string", "value": value} for name, value in VALUES.items()}


@pytest.mark.parametrize(("version", "outputs"), [(1, {"text": "x"}), (2, TYPED), (3, TYPED)])
def test_the_outputs_of_old_formats_have_the_types_that_opentofu_gives(tmp_path, version, outputs):
    modules = [{"path": ["root"], "outputs": outputs}, {"path": ["root", "inner"], "outputs": {}}]
    state = {"version": version, "serial": 1, "modules": modules}
    (tmp_path / "old.tfstate").write_text(json.dumps(state))
    (tmp_path / "main.tf").write_text(READER)
    assert iac_tui(tmp_path, "apply", "-auto-approve").code == 0
    ours = json.loads(iac_tui(tmp_path, "output", "-json").out)
    (tmp_path / "terraform.tfstate").unlink()
    (tmp_path / "terraform.tfstate.backup").unlink(missing_ok=True)
    peers.run("tofu", tmp_path, "apply", "-auto-approve")
    assert ours == json.loads(peers.run("tofu", tmp_path, "output", "-json").stdout)


def test_a_state_in_utf_16_is_refused_by_its_encoding(tmp_path):
    (tmp_path / "terraform.tfstate").write_text('{"version": 4}', "utf-16")
    assert "UTF-16" in iac_tui(tmp_path, "state", "list").err


def test_a_legacy_provider_address_is_refused_with_a_command_that_cures_it(tmp_path):
    instance = {"schema_version": 0, "attributes": {"id": "1"}}
    resource = {"mode": "managed", "type": "null_resource", "name": "a", "instances": [instance]}
    state = {"version": 4, "lineage": "l", "resources": [resource | {"provider": "provider.null"}]}
    (tmp_path / "terraform.tfstate").write_text(json.dumps(state))
    (tmp_path / "main.tf").write_text('resource "null_resource" "a" {}')
    refusal = iac_tui(tmp_path, "init").err
    assert "Terraform 0.12" in refusal
    *_, old, new = next(line for line in refusal.splitlines() if "replace-provider" in line).split()
    assert iac_tui(tmp_path, "state", "replace-provider", "-auto-approve", old, new).code == 0
    assert "hashicorp/null" in (tmp_path / "terraform.tfstate").read_text()
