import io
import re

import pytest

from iac_tui.cli.main import run
from iac_tui.cli.streams import Streams
from tests.support import peers
from tests.support.command import iac_tui
from tests.support.folders import initialised, messages, write

SECRET = "correct-horse-battery"
FILES = {
    "main.tf": """
    variable "password" { sensitive = true }
    resource "terraform_data" "a" {
      for_each = toset(["[bold]x"])
      input    = var.password
      provisioner "local-exec" { command = "sleep 0.25" }
    }""",
    "a.tftest.hcl": f"""
    variables {{ password = "{SECRET}" }}
    run "planned" {{ command = plan }}
    run "wrong" {{
      assert {{
        condition     = terraform_data.a["[bold]x"].output != "{SECRET}"
        error_message = "[red]It is\\u001b[2J ${{nonsensitive(var.password)}}"
      }}
    }}""",
}
HELPED = {
    "main.tf": "",
    "tests/a.tftest.hcl": 'run "a" {\n module { source = "./setup" }\n}',
    "setup/main.tf": 'module "inner" { source = "./inner" }',
    "setup/inner/main.tf": 'resource "random_pet" "p" {}',
}


class Screen(io.TextIOWrapper):
    def __init__(self):
        super().__init__(io.BytesIO())

    def isatty(self):
        return True


def test_the_plain_report_has_the_lines_that_scripts_look_for(tmp_path):
    finished = iac_tui(write(tmp_path, FILES), "test")
    assert list(filter(None, finished.out.splitlines())) == [
        "a.tftest.hcl... fail",
        '  run "planned"... pass',
        '  run "wrong"... fail',
        "Failure! 1 passed, 1 failed.",
    ]
    assert "a.tftest.hcl:6" in finished.err


@pytest.mark.parametrize("flags", [["-verbose"], ["-verbose", "-json"]])
def test_no_report_shows_a_secret_or_a_control_character(tmp_path, flags):
    text = iac_tui(write(tmp_path, FILES), "test", *flags).text
    assert "[red]It is" in text
    assert SECRET not in text
    assert "\x1b" not in text


def test_the_stream_has_opentofus_messages(tmp_path):
    finished = iac_tui(write(tmp_path, FILES), "test", "-json", "-verbose")

    def only(type):
        (message,) = messages(finished, type)
        return message

    assert only("test_abstract")["test_abstract"] == {"a.tftest.hcl": ["planned", "wrong"]}
    assert only("test_file")["test_file"] == {"path": "a.tftest.hcl", "status": "fail"}
    assert only("test_plan")["test_plan"]["resource_changes"][0]["change"]["actions"] == ["create"]
    assert len(only("test_state")["test_state"]["values"]["root_module"]["resources"]) == 1
    assert only("diagnostic")["@testrun"] == "wrong"
    assert "@testfile" not in only("test_summary")
    counts = {"passed": 1, "failed": 1, "errored": 0, "skipped": 0}
    assert only("test_summary")["test_summary"] == {"status": "fail", **counts}


def test_a_terminal_is_shown_what_is_running_and_is_handed_back(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, FILES))
    monkeypatch.setenv("TERM", "xterm")
    screen = Screen()
    assert run(["test"], peers.environment(), Streams(Screen(), screen, screen)) == 1
    raw = screen.buffer.getvalue().decode()
    text = re.sub(r"\x1b\[[\d;?]*\w", "", raw)
    assert "✓ planned" in text
    assert 'Provisioning terraform_data.a["[bold]x"]' in text
    assert text.endswith("Failure! 1 passed, 1 failed.\n")
    assert SECRET not in text
    assert raw.count("\x1b[?25l") == raw.count("\x1b[?25h") > 0


def test_a_helper_needs_init(tmp_path):
    finished = iac_tui(write(tmp_path, HELPED), "test")
    assert finished.code == 1
    assert "iac-tui init" in finished.err


def test_either_tool_can_install_the_helpers_for_the_other(tmp_path):
    peers.run("tofu", initialised(tmp_path / "ours", HELPED), "test")
    peers.run("tofu", write(tmp_path / "theirs", HELPED), *peers.init_args())
    assert "1 passed" in iac_tui(tmp_path / "theirs", "test").out


def test_validate_checks_helpers_unless_told_not_to(tmp_path):
    initialised(tmp_path, HELPED | {"setup/inner/main.tf": 'output "o" { value = var.nothing }'})
    assert "setup/inner/main.tf:1" in iac_tui(tmp_path, "validate").err
    assert iac_tui(tmp_path, "validate", "-no-tests").code == 0


@pytest.mark.parametrize(
    ("role", "block", "hints"),
    [
        ("aws_iam_role.a.arn", "", ["A mock generated", "written for Terraform"]),
        ("aws_iam_role.a.arn", "test {}", ["A mock generated"]),
        ('"plain"', "", []),
    ],
)
def test_a_generated_string_that_a_provider_refuses_is_put_down_to_the_mock(
    tmp_path, role, block, hints
):
    main = f"""
    resource "aws_iam_role" "a" {{ assume_role_policy = "{{}}" }}
    resource "aws_api_gateway_account" "a" {{ cloudwatch_role_arn = {role} }}"""
    suite = f'{block}\nmock_provider "aws" {{}}\nrun "a" {{}}'
    initialised(tmp_path, {"main.tf": main, "a.tftest.hcl": suite})
    finished = iac_tui(tmp_path, "test")
    assert finished.code == 1 and "cloudwatch_role_arn" in finished.err
    assert [h for h in ("A mock generated", "written for Terraform") if h in finished.err] == hints
