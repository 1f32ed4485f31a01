"""`modules`, `show -module`, `metadata functions` and `state identities` match the peers."""

import json

from tests.support import peers
from tests.support.command import iac_tui
from tests.support.folders import initialised

MODULE = """
terraform {
  required_providers {
    cloud = { source = "acme/cloud", version = "~> 2.0", configuration_aliases = [cloud.far] }
  }
}
provider "cloud" { region = var.region }
variable "region" {
  type        = string
  description = "Where."
}
resource "cloud_disk" "d" {
  count      = 2
  provider   = cloud.far
  size       = 3
  depends_on = [data.cloud_zone.z]
  provisioner "local-exec" { command = "true" }
}
data "cloud_zone" "z" {}
module "net" {
  source     = "acme/net/cloud"
  version    = ">= 1.2"
  for_each   = {}
  size       = 1
  depends_on = [cloud_disk.d]
}
output "id" {
  value     = cloud_disk.d[0].id
  sensitive = true
}
"""


def same_json(peer, folder, *words):
    theirs = json.loads(peers.run(peer, folder, *words).stdout)
    return json.loads(iac_tui(folder, *words).out), theirs


def test_a_single_module_is_shown_with_nothing_installed(tmp_path):
    (tmp_path / "disks").mkdir()
    (tmp_path / "disks/main.tf").write_text(MODULE)
    ours, theirs = same_json("tofu", tmp_path, "show", "-json", "-module=disks")
    assert ours == theirs
    assert iac_tui(tmp_path, "show", "-json", "-module=absent").code == 1


def test_modules_are_listed_as_terraform_lists_them(tmp_path):
    files = {
        "main.tf": 'module "b" { source = "./m" }\nmodule "a" { source = "./m/../m/n" }',
        "m/main.tf": 'module "inner" { source = "./n" }',
        "m/n/main.tf": "",
    }
    ours, theirs = same_json("terraform", initialised(tmp_path, files), "modules", "-json")
    theirs["modules"].sort(key=lambda module: module["key"])
    assert ours == theirs
    assert "module.b.module.inner  ./n" in iac_tui(tmp_path, "modules").out


def test_identities_are_listed_as_terraform_lists_them(tmp_path):
    initialised(tmp_path, {"main.tf": 'resource "terraform_data" "a" { count = 3 }'})
    iac_tui(tmp_path, "apply", "-auto-approve")
    state = json.loads((tmp_path / "terraform.tfstate").read_text())
    instances = state["resources"][0]["instances"]
    for number in 0, 2:
        instances[number] |= {"identity": {"n": number, "zone": None}, "identity_schema_version": 0}
    (tmp_path / "terraform.tfstate").write_text(json.dumps(state))
    id = instances[2]["attributes"]["id"]
    for words, count in ([], 2), (["terraform_data.a[0]"], 1), ([f"-id={id}"], 1):
        ours, theirs = same_json("terraform", tmp_path, "state", "identities", "-json", *words)
        assert ours == theirs and len(ours) == count


def parameters(signature):
    fixed, variadic = signature.get("parameters", []), signature.get("variadic_parameter")
    return [each and (each["type"], each.get("is_nullable")) for each in (*fixed, variadic)]


def test_functions_have_opentofus_signatures_and_a_description(tmp_path):
    ours, theirs = same_json("tofu", tmp_path, "metadata", "functions", "-json")
    assert ours["format_version"] == theirs["format_version"]
    for name, expected in theirs["function_signatures"].items():
        signature = ours["function_signatures"][name]
        # From 1.13 on, `contains` looks for a null too.
        if name.removeprefix("core::") != "contains":
            assert parameters(signature) == parameters(expected), name
        assert signature["description"], name
        # For these three OpenTofu says "dynamic", though each has only one type of result.
        if name.removeprefix("core::") not in ("contains", "index", "sum"):
            assert signature["return_type"] == expected["return_type"], name
