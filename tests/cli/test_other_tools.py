"""Wrappers and pipelines find in our output what they look for in OpenTofu's."""

import json
import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from iac_core import LANGUAGE_VERSION, VERSION
from iac_core.api import PlanRequest, Runtime
from tests.support import peers
from tests.support.command import iac_tui
from tests.support.folders import initialised
from tests.support.registry import LoopbackRegistry

PROGRAM = Path(sys.executable).with_name("iac-tui")
SUMMARY = re.compile(
    r"^(?:Plan:|No changes\.|Apply complete|Destroy complete|Success!|OpenTofu has been succ"
    r"|Successfully |Created and |Switched to |Deleted work|Import succ).*",
    re.MULTILINE,
)
TWO = 'resource "terraform_data" "a" {\n  count = 2\n  input = "%s"\n}\n'
ADOPTING = """
resource "terraform_data" "b" {}
import {
  to = terraform_data.b
  id = "b"
}
removed {
  from = terraform_data.a
  lifecycle { destroy = false }
}
"""
MOVING = """
resource "terraform_data" "c" {}
moved {
  from = terraform_data.b
  to   = terraform_data.c
}
"""
STEPS = [
    (TWO % "one", "init", "validate", "plan -destroy", "apply -auto-approve", "plan"),
    (TWO % "two", "plan -refresh-only", "apply -auto-approve -replace=terraform_data.a[0]"),
    (ADOPTING, "apply -auto-approve"),
    (MOVING, "apply -auto-approve", "apply -auto-approve -destroy", "apply -auto-approve"),
    (MOVING, "refresh", "destroy -auto-approve", "workspace new w", "workspace select default"),
    (TWO % "one", "workspace delete w", "apply -auto-approve", "state rm terraform_data.a"),
    (TWO % "one", "import terraform_data.a[0] x"),
]


def test_the_summary_lines_are_opentofus(tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    environ = peers.environment() | {"TF_CLI_ARGS": "-no-color"}
    seen = []
    for text, *lines in STEPS:
        for folder in ours, theirs:
            folder.mkdir(exist_ok=True)
            (folder / "main.tf").write_text(text)
        for words in map(str.split, lines):
            expected = SUMMARY.findall(peers.run("tofu", theirs, *words, environ=environ).stdout)
            assert SUMMARY.findall(iac_tui(ours, *words, environ=environ).out) == expected, words
            seen += expected
    assert "Plan: 1 to import, 0 to add, 0 to change, 0 to destroy, 2 to forget." in seen


def test_the_fuller_counts_follow_the_summary(applied):
    out = iac_tui(applied, "plan", "-replace=terraform_data.secret").out
    assert out.endswith("Plan: 1 to add, 0 to change, 1 to destroy.\nIn detail: 1 to replace.\n")


def test_a_change_of_outputs_alone_is_not_called_no_changes(tmp_path):
    out = iac_tui(initialised(tmp_path, {"main.tf": 'output "o" { value = 1 }'}), "plan").out
    assert re.search("You can apply this plan.+without changing any real infrastructure", out)
    assert "No changes" not in out


def test_the_progress_of_a_refresh_ends_where_atlantis_cuts(applied):
    *_, rest = iac_tui(applied, "plan").out.rpartition("Refreshing state...")
    assert rest.split("\n")[1:] == [
        "",
        "No changes. Your infrastructure matches the configuration.",
        "",
    ]


def test_the_first_line_of_version_has_the_language_level_and_our_release(tmp_path):
    first = iac_tui(tmp_path, "-version").out.splitlines()[0]
    assert first == f"OpenTofu v{LANGUAGE_VERSION} (iac-tui v{VERSION})"


@pytest.mark.parametrize(
    ("flag", "code"),
    [
        ("-refresh=true", 0),
        ("-refresh-only=false", 0),
        ("-destroy=false", 0),
        ("-refresh=false", 1),
        ("-refresh-only", 1),
        ("-target=module.m", 1),
    ],
)
def test_a_saved_plan_takes_only_planning_flags_that_change_nothing(fresh, flag, code):
    assert iac_tui(fresh, "plan", "-out=saved").code == 0
    assert iac_tui(fresh, "apply", flag, "saved").code == code
    assert (iac_tui(fresh, "state", "list").code == 0) == (code == 0)


def test_a_saved_plan_takes_the_flags_that_it_was_made_with(fresh):
    flags = ["-refresh=false", "-target=terraform_data.secret"]
    iac_tui(fresh, "plan", *flags, "-out=saved")
    assert iac_tui(fresh, "apply", *flags, "-target=module.m", "saved").code == 1
    assert "1 added" in iac_tui(fresh, "apply", *flags, "saved").out


def test_import_reads_the_configuration_from_another_directory(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    text = 'resource "terraform_data" "a" {}\noutput "at" { value = path.module }'
    (tmp_path / "elsewhere/main.tf").write_text(text)
    results = []
    words = ["import", "-no-color", "-config=elsewhere", "terraform_data.a", "x"]
    for run in partial(peers.run, "tofu"), iac_tui:
        run(tmp_path, *words)
        state = json.loads((tmp_path / "terraform.tfstate").read_text())
        results.append((state["resources"][0]["instances"][0]["attributes"], state["outputs"]))
        (tmp_path / "terraform.tfstate").unlink()
    assert results[0] == results[1]
    assert os.listdir(tmp_path / "elsewhere") == ["main.tf"]


def test_the_stream_reports_the_refresh_of_an_import(tmp_path):
    initialised(tmp_path, {"main.tf": ADOPTING})
    streams = (
        peers.run("tofu", tmp_path, "plan", "-json").stdout,
        iac_tui(tmp_path, "plan", "-json").out,
    )
    theirs, ours = ([json.loads(line)["type"] for line in each.splitlines()] for each in streams)
    assert ours == theirs and "refresh_complete" in ours


def test_the_command_lines_of_terraform_exec_are_accepted(fresh):
    walking = "-no-color -input=false -lock-timeout=0s -lock=true -parallelism=10 -refresh=true"
    for line in [
        "init -no-color -input=false -backend=true -get=true -upgrade=false -json",
        "get -no-color -update=false",
        "validate -no-color -json",
        f"plan {walking} -out=saved -var n=1 -json",
        f"apply -auto-approve {walking} -json saved",
        "refresh -no-color -input=false -lock-timeout=0s -lock=true -var n=1 -json",
        "show -json -no-color",
        "output -no-color -json",
        'taint -no-color -lock=true module.m.terraform_data.k["x"]',
        "state mv -no-color -lock-timeout=0s -lock=true terraform_data.secret terraform_data.b",
        "state rm -no-color -lock-timeout=0s -lock=true terraform_data.b",
        "providers schema -json -no-color",
        "providers lock",
        "metadata functions -json",
        "graph -draw-cycles -type=plan",
        f"destroy -auto-approve {walking} -json",
    ]:
        done = iac_tui(fresh, *line.split())
        assert done.code == 0, (line, done.text)
        if "-json" in line:
            assert json.JSONDecoder().raw_decode(done.out)[0], line


def test_errors_have_the_words_that_wrappers_match(applied):
    said = iac_tui(applied, "workspace", "select", "absent").err
    assert 'Workspace "absent" doesn\'t exist.' in said
    assert (
        'Workspace "default" already exists' in iac_tui(applied, "workspace", "new", "default").err
    )
    with Runtime() as runtime:
        runtime.open(applied).plan(PlanRequest(keep_lock=True)).result()
        command = [PROGRAM, "plan", "-no-color"]
        said = subprocess.run(command, cwd=applied, capture_output=True, text=True).stderr
    fields = ("ID", "Path", "Operation", "Who", "Version", "Created")
    assert "Error acquiring the state lock" in said
    assert re.search("Lock Info:\n" + "".join(rf" *{name}: *\S.*\n" for name in fields), said)
    (applied / "more.tf").write_text('variable "v" {}')
    said = iac_tui(applied, "plan", "-input=false").err
    assert 'The root module input variable "v" is not set, and has no default' in said


TRACED = """
terraform {
  required_providers {
    terraform = { source = "terraform.io/builtin/terraform" }
  }
}
variable "copies" { default = 2 }
resource "terraform_data" "a" { count = 4 }
resource "terraform_data" "b" {
  input = provider::terraform::decode_tfvars(provider::terraform::encode_tfvars({ a = 1 })).a
}
module "one" {
  source = "./m"
  given  = terraform_data.a[0].id
}
module "none" {
  source = "./m"
  count  = 0
  given  = terraform_data.a[1].id
}
module "some" {
  source = "./m"
  count  = var.copies
  given  = terraform_data.a[2].id
}
"""


def test_policies_see_provider_functions_and_what_modules_without_objects_read(tmp_path):
    module = 'variable "given" {}\noutput "same" { value = var.given }'
    initialised(tmp_path, {"main.tf": TRACED, "m/main.tf": module})
    peers.run("tofu", tmp_path, "plan", "-out=theirs")
    theirs = json.loads(peers.run("tofu", tmp_path, "show", "-json", "theirs").stdout)
    iac_tui(tmp_path, "plan", "-out=ours")
    ours = json.loads(iac_tui(tmp_path, "show", "-json", "ours").out)
    assert ours["configuration"] == theirs["configuration"]
    assert ours["relevant_attributes"] == sorted(theirs["relevant_attributes"], key=str) != []


def terragrunt(folder, *words, environ=()):
    settings = {"TG_TF_PATH": str(PROGRAM), "TG_NON_INTERACTIVE": "true", "TG_NO_COLOR": "true"}
    done = subprocess.run(
        [peers.extra("terragrunt"), *words],
        cwd=folder,
        env=peers.environment() | peers.LOOPBACK_ONLY | settings | dict(environ),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_terragrunt_passes_one_units_outputs_to_the_next(tmp_path):
    files = {
        "base/main.tf": 'resource "terraform_data" "a" {}\noutput "name" { value = "north" }',
        "base/terragrunt.hcl": f'terraform_version_constraint = "= {LANGUAGE_VERSION}"',
        "top/main.tf": 'variable "name" {}\noutput "said" { value = "${var.name}!" }',
        "top/terragrunt.hcl": 'dependency "base" { config_path = "../base" }\n'
        "inputs = { name = dependency.base.outputs.name }",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert "Apply complete! Resources: 1 added" in terragrunt(tmp_path, "run", "--all", "apply")
    (state,) = (tmp_path / "top").rglob("terraform.tfstate")
    assert json.loads(state.read_text())["outputs"]["said"]["value"] == "north!"


POLICY = """
package main
import rego.v1
deny contains message if {
  some change in input.resource_changes
  "delete" in change.change.actions
  message := sprintf("destroys %s", [change.address])
}
deny contains message if {
  some resource in input.configuration.root_module.resources
  "var.password" in resource.expressions.input.references
  message := sprintf("stores the password in %s", [resource.address])
}
"""


def test_conftest_reads_the_changes_and_the_configuration_of_a_plan(applied):
    assert iac_tui(applied, "plan", "-var=n=1", "-out=saved").code == 0
    (applied / "plan.json").write_text(iac_tui(applied, "show", "-json", "saved").out)
    (applied / "rules.rego").write_text(POLICY)
    command = [peers.extra("conftest"), "test", "-p", "rules.rego", "-o", "json", "plan.json"]
    environ = os.environ | peers.LOOPBACK_ONLY
    done = subprocess.run(command, cwd=applied, env=environ, capture_output=True, timeout=60)
    assert {failure["msg"] for failure in json.loads(done.stdout)[0]["failures"]} == {
        "destroys terraform_data.a[1]",
        "stores the password in terraform_data.secret",
    }


def test_terragrunts_provider_cache_serves_init(tmp_path):
    with LoopbackRegistry(tmp_path) as registry:
        registry.publish("acme/toy", "1.0.0", b"binary")
        unit, source = tmp_path / "unit", f"{registry.host}/acme/toy"
        unit.mkdir()
        (unit / "terragrunt.hcl").touch()
        required = f'required_providers {{\n    toy = {{ source = "{source}" }}\n  }}'
        (unit / "main.tf").write_text(f"terraform {{\n  {required}\n}}")
        environ = registry.environ | {
            "TG_PROVIDER_CACHE": "1",
            "TG_PROVIDER_CACHE_DIR": str(tmp_path / "cache"),
            "TG_PROVIDER_CACHE_REGISTRY_NAMES": registry.host,
        }
        terragrunt(unit, "init", environ=environ)
    (installed,) = unit.rglob(f".terraform/providers/{source}/1.0.0/*")
    assert installed.resolve().is_relative_to(tmp_path / "cache")
