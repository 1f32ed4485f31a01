import json
import subprocess
import sys

import pytest

from iac_core.config.variable_flag import VariableFlag
from tests.support.command import iac_tui
from tests.support.folders import write
from tests.support.repositories import LOCAL, loaded, reading, refusal

TWO = {"x/main.tf": LOCAL, "y/main.tf": LOCAL}


def test_readers_come_after_what_they_read(tmp_path):
    files = TWO | {
        "a/main.tf": LOCAL + reading("b", "../b") + reading("own", ".") + reading("far", "/far"),
        "b/main.tf": LOCAL + reading("x", "../x"),
    }
    repository = loaded(tmp_path, files)
    assert list(repository.roots) == ["x", "y", "b", "a"]
    assert repository.groups() == (("x", "y"), ("b",), ("a",))
    assert repository.groups(frozenset("ax")) == (("x",), ("a",))
    assert (repository.needs("a"), repository.readers("x")) == (("b",), ("b",))
    assert [read.root for read in repository.reads_of("a")] == ["b", "a", None]
    assert not repository.warnings


def test_reads_are_evaluated_for_each_instance_of_each_module(tmp_path):
    files = TWO | {
        "a/main.tf": LOCAL
        + reading("never", "../y", "count = 0")
        + """
variable "names" { type = set(string) }
module "m" {
  for_each = var.names
  source   = "../mods/m"
  name     = each.key
}
module "off" {
  count  = 0
  source = "../mods/m"
  name   = "y"
}""",
        "mods/m/main.tf": 'variable "name" {}\nlocals { at = "${path.module}/../../${var.name}" }\n'
        + reading("s", "${local.at}", "count = 1"),
    }
    repository = loaded(tmp_path, files, VariableFlag(False, 'names=["x", "z"]'))
    assert [(read.address, read.root) for read in repository.reads] == [
        ('module.m["x"].data.terraform_remote_state.s[0]', "x"),
        ('module.m["z"].data.terraform_remote_state.s[0]', None),
    ]


def test_a_downloaded_module_counts_once_it_is_installed(tmp_path):
    source = "git::https://example.test/m.git"
    files = TWO | {"a/main.tf": LOCAL + f'module "m" {{ source = "{source}" }}'}
    assert loaded(tmp_path, files).needs("a") == ()
    record = {"Key": "m", "Source": source, "Dir": ".terraform/modules/m"}
    files["a/.terraform/modules/modules.json"] = json.dumps({"Modules": [record]})
    files["a/.terraform/modules/m/main.tf"] = reading("s", "../x")
    assert loaded(tmp_path, files).needs("a") == ("x",)


@pytest.mark.parametrize(
    "folder", ["${terraform_data.t.id}", '${try(terraform_data.t.id, "../x")}', "${var.unset}"]
)
def test_a_read_that_is_not_known_is_reported_and_not_guessed(tmp_path, folder):
    files = TWO | {"a/main.tf": LOCAL + reading("s", folder) + 'variable "unset" {}'}
    repository = loaded(tmp_path, files)
    (warning,) = repository.warnings
    assert str(warning.range) == "a/main.tf:4"
    assert '"after"' in warning.detail
    assert "no value yet: unset" in warning.detail
    assert repository.needs("a") == ()
    repository = loaded(tmp_path, {"iac-tui.toml": 'roots.a.after = ["y"]'})
    assert (repository.needs("a"), repository.warnings) == (("y",), ())


@pytest.mark.parametrize(
    ("use", "outputs"),
    [
        ('[S.outputs.a, S.outputs["b"].c]', {"a", "b"}),
        ("S[local.k].outputs.a", {"a"}),
        ("S[*].outputs.a", {"a"}),
        ("local.m[S.outputs.a].b", {"a"}),
        ("S.outputs[local.k]", "all"),
        ("S.outputs", "all"),
        ("[for s in S : s.outputs.a]", "all"),
        ("1", set()),
    ],
)
def test_a_read_knows_the_outputs_that_are_used(tmp_path, use, outputs):
    use = use.replace("S", "data.terraform_remote_state.s")
    files = {"main.tf": LOCAL + reading("s", "x") + f'output "o" {{ value = {use} }}'}
    assert loaded(tmp_path, files).reads[0].outputs == outputs


def test_a_partial_backend_is_completed_by_what_init_recorded(tmp_path):
    write(tmp_path, {"x/main.tf": LOCAL, "a/main.tf": LOCAL + reading("s", "../states")})
    flag = "-backend-config=path=../states/terraform.tfstate"
    assert iac_tui(tmp_path / "x", "init", flag).code == 0
    assert loaded(tmp_path, {}).needs("a") == ("x",)


def test_a_backend_that_is_still_partial_is_reported(tmp_path):
    repository = loaded(tmp_path, {"a/main.tf": 'terraform {\n  backend "s3" {}\n}'})
    assert repository.roots["a"].identity is None
    assert [str(each.range) for each in repository.warnings] == ["a/main.tf:2"]


def test_a_loop_is_refused_by_name_and_line(tmp_path):
    files = TWO | {"x/r.tf": "\n" + reading("s", "../y"), "iac-tui.toml": '[roots.y]\nafter=["x"]'}
    detail = refusal(tmp_path, files).detail
    assert '"x" reads "y" at x/r.tf:2; "y" comes after "x" at iac-tui.toml:2' in detail


def test_two_roots_on_one_state_are_refused_by_name_and_line(tmp_path):
    other = LOCAL.replace("{}", '{ path = "../x/terraform.tfstate" }')
    detail = refusal(tmp_path, TWO | {"y/main.tf": other}).detail
    assert '"x" (x/main.tf:2) and "y" (y/main.tf:2)' in detail


def test_a_backend_that_is_not_supported_is_a_mistake_of_that_root(tmp_path):
    roots = loaded(tmp_path, TWO | {"y/main.tf": LOCAL.replace("local", "oss")}).roots
    assert [str(each.range) for each in roots["y"].diagnostics] == ["y/main.tf:2"]
    assert roots["x"].identity


def test_expressions_may_be_nested_as_deeply_as_in_a_plan(tmp_path):
    write(tmp_path, LOCAL + "locals { a = " + "[" * 900 + 'file("x")' + "]" * 900 + " }")
    code = "from iac_tui.cli.main import main; main()"
    out = subprocess.check_output([sys.executable, "-c", code, "roots", "-json"], cwd=tmp_path)
    assert json.loads(out)["roots"][0]["diagnostics"] == []


def _on_servers(type, own, read):
    source = (
        f'data "terraform_remote_state" "net" {{\nbackend = "{type}"\nconfig = {{ {read} }}\n}}'
    )
    return {
        "net/main.tf": f'terraform {{\nbackend "{type}" {{\n{own.replace(", ", chr(10))}\n}}\n}}',
        "app/main.tf": LOCAL + source,
    }


@pytest.mark.parametrize(
    ("type", "settings", "own", "read"),
    [
        ("http", 'address = "https://%s/net"', "states", "states.example.test"),
        ("s3", 'bucket = "b", key = "net", endpoint = "https://%s"', "minio", "10.0.0.1"),
        ("consul", 'path = "net", address = "%s:8500"', "one", "two"),
        ("pg", 'conn_str = "%s"', "host=primary dbname=d", "host=replica dbname=d"),
        ("pg", 'conn_str = "%s"', "host=primary dbname=d", "service=states"),
        ("pg", 'conn_str = "%s"', "service=writer", "service=reader"),
    ],
)
def test_a_state_under_another_name_for_its_server_is_reported(tmp_path, type, settings, own, read):
    files = _on_servers(type, settings % own, settings % read)
    repository = loaded(tmp_path, files, PGHOST="ignored", PGDATABASE="ignored")
    (warning,) = repository.warnings
    assert (warning.summary, str(warning.range)) == (
        "Cannot match a remote state to a root",
        "app/main.tf:4",
    )
    assert 'The root "net"' in warning.detail and repository.needs("app") == ()
    assert not loaded(tmp_path, {"iac-tui.toml": '[roots.app]\nafter = ["net"]'}).warnings


def test_a_state_in_another_database_is_plainly_another(tmp_path):
    files = _on_servers("pg", *(f'conn_str = "host={at} dbname={at}"' for at in "ab"))
    assert not loaded(tmp_path, files).warnings
