import json

import pytest

from tests.support.command import iac_tui

MISTAKES = """
output "o" { value = terraform_data.b.outptu }
resource "terraform_data" "a" {
  input = [var.sise, self.id, path.nowhere, module.none.x, each.key, bare]
  inptu = 1
}
resource "terraform_dta" "c" {}
resource "terraform_data" "b" { count = "many" }
variable "size" {}
"""


def test_validate_reports_every_mistake_once_and_in_the_order_of_the_file(tmp_path):
    (tmp_path / "main.tf").write_text(MISTAKES)
    found = json.loads(iac_tui(tmp_path, "validate", "-json").out)["diagnostics"]
    assert [each["range"]["start"]["line"] for each in found] == [2, *[4] * 6, 5, 7, 8]
    assert 'Did you mean "size"?' in found[1]["detail"]
    assert 'Did you mean "input"?' in found[7]["detail"]


def test_the_new_object_of_a_replacement_is_not_given_the_old_id(tmp_path):
    (tmp_path / "main.tf").write_text('resource "terraform_data" "a" {}\n')
    iac_tui(tmp_path, "apply", "-auto-approve")
    said = iac_tui(tmp_path, "apply", "-auto-approve", "-replace=terraform_data.a").out
    assert "terraform_data.a: Creating...\n" in said


@pytest.mark.parametrize(
    "words",
    ["plan -nonsense", "apply", "destroy a", "plan -destroy -refresh-only", "refresh -lock=x"],
)
def test_a_mistake_in_the_command_line_goes_into_the_json_stream(tmp_path, words):
    ran = iac_tui(tmp_path, *words.split(), "-json")
    version, mistake = map(json.loads, ran.text.splitlines())
    assert (ran.code, version["type"], mistake["@level"]) == (1, "version", "error")


def test_refresh_needs_no_configuration_and_removes_nothing(tmp_path):
    assert iac_tui(tmp_path, "refresh").code == 0
    (tmp_path / "main.tf").write_text('resource "terraform_data" "a" {}\noutput "o" { value = 1 }')
    iac_tui(tmp_path, "apply", "-auto-approve")
    (tmp_path / "main.tf").unlink()
    assert iac_tui(tmp_path, "refresh").code == 0
    assert iac_tui(tmp_path, "state", "list").out == "terraform_data.a\n"
    assert iac_tui(tmp_path, "output").out == "o = 1\n"


@pytest.mark.parametrize("flag", ["-target", "-exclude"])
def test_an_address_that_matches_nothing_is_pointed_out(tmp_path, flag):
    (tmp_path / "main.tf").write_text('resource "terraform_data" "gone" {}')
    iac_tui(tmp_path, "apply", "-auto-approve")
    (tmp_path / "main.tf").write_text('resource "terraform_data" "server" { count = 0 }')
    names = "terraform_data.gone", "terraform_data.server[1]", "terraform_data.servr", "module.m"
    said = iac_tui(tmp_path, "plan", *(f"{flag}={name}" for name in names)).out
    assert said.count("Neither the configuration nor the state") == 2
    assert 'Did you mean "terraform_data.server"?' in said


@pytest.mark.parametrize("flag", ["-target", "-exclude"])
@pytest.mark.parametrize("mode", [(), ("-destroy",), ("-refresh-only",)])
@pytest.mark.parametrize(
    ("block", "address"),
    [
        ('resource "terraform_data" "a" {', 'terraform_data.a["KEY"]'),
        ('module "m" {\n source = "./m"', 'module.m["KEY"]'),
    ],
)
def test_a_misspelt_key_is_pointed_out(tmp_path, flag, mode, block, address):
    (tmp_path / "m").mkdir()
    (tmp_path / "m/main.tf").write_text('resource "terraform_data" "a" {}')
    (tmp_path / "main.tf").write_text(block + '\n for_each = toset(["old"])\n}')
    iac_tui(tmp_path, "init")
    iac_tui(tmp_path, "apply", "-auto-approve")
    (tmp_path / "main.tf").write_text(block + '\n for_each = toset(["new"])\n}')
    named = [address.replace("KEY", key) for key in ("old", "new", "nwe")]
    said = iac_tui(tmp_path, "plan", *mode, *(f"{flag}={each}" for each in named)).out
    assert [f"There is nothing at {each}." in said for each in named] == [False, False, True]


def test_a_key_of_a_block_that_is_left_out_whole_is_not_judged(tmp_path):
    (tmp_path / "main.tf").write_text("""
        resource "terraform_data" "a" {}
        resource "terraform_data" "b" {
          count = 1
          input = terraform_data.a.id
        }""")
    said = iac_tui(tmp_path, "plan", "-exclude=terraform_data.a", "-exclude=terraform_data.b[0]")
    assert "This plan is partial" in said.out
    assert "There is nothing at" not in said.out
