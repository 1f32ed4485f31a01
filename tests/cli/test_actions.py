import json
import signal
import subprocess
import sys

from tests.support.command import iac_tui
from tests.support.folders import initialised, messages
from tests.support.program import MAIN as PROGRAM

MAIN = """
variable "exit" { default = 0 }
action "local_command" "tell" {
  config {
    command   = "sh"
    arguments = ["-c", "echo one; cat; exit ${var.exit}"]
    stdin     = sensitive("hunter2-hunter2")
  }
}
resource "terraform_data" "x" {
  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [action.local_command.tell]
    }
  }
}
"""
NAME = "action.local_command.tell (after_create of terraform_data.x)"


def test_plain_output_shows_an_action_its_progress_and_terraforms_summaries(tmp_path):
    out = iac_tui(initialised(tmp_path, {"main.tf": MAIN}), "apply", "-auto-approve").out
    assert f"► {NAME} will be invoked\n" in out
    assert "then invokes action.local_command.tell\n" in out
    assert "Plan: 1 to add, 0 to change, 0 to destroy. Actions: 1 to invoke.\n" in out
    assert f"{NAME}: one\n" in out
    assert "Resources: 1 added, 0 changed, 0 destroyed. Actions: 1 invoked.\n" in out
    assert "hunter2" not in out


def test_the_json_stream_has_terraforms_messages(tmp_path):
    initialised(tmp_path, {"main.tf": MAIN})
    finished = iac_tui(tmp_path, "apply", "-auto-approve", "-json")
    (planned,) = messages(finished, "planned_action_invocation")
    assert planned["invocation"]["lifecycle_trigger"]["triggering_event"] == "AfterCreate"
    types = [json.loads(line)["type"] for line in finished.out.splitlines()]
    hooks = [each for each in types if each.startswith("action_")]
    assert hooks == ["action_start", "action_progress", "action_complete"]
    counts = [each["changes"] for each in messages(finished, "change_summary")]
    assert [each["action_invocation"] for each in counts] == [1, 1]
    invoke = "-invoke=action.local_command.tell"
    failed = iac_tui(tmp_path, "apply", "-auto-approve", "-json", invoke, "-var=exit=3")
    (errored,) = messages(failed, "action_errored")
    assert errored["hook"]["invoke"] == {} and errored["hook"]["error"]
    assert "hunter2" not in finished.out + failed.out


def test_the_json_of_a_plan_with_actions_can_be_reviewed(tmp_path):
    iac_tui(initialised(tmp_path, {"main.tf": MAIN}), "plan", "-out=saved")
    document = iac_tui(tmp_path, "show", "-json", "saved").out
    (block,) = json.loads(document)["configuration"]["root_module"]["actions"]
    assert block["address"] == "action.local_command.tell"
    (tmp_path / "plan.json").write_text(document)
    out = iac_tui(tmp_path, "review", "plan.json").out
    assert f"{NAME} will be invoked" in out and "hunter2" not in out


def test_why_explains_an_action(tmp_path):
    out = iac_tui(initialised(tmp_path, {"main.tf": MAIN}), "why", "action.local_command.tell").out
    assert out.startswith(f"{NAME}\n") and "← terraform_data.x" in out


def test_a_kill_names_the_action_in_flight_and_the_one_that_was_still_due(tmp_path):
    killer = """action "local_command" "kill" {
      config {
        command   = "sh"
        arguments = ["-c", "kill -KILL $(cat pid)"]
      }
    }"""
    main = MAIN.replace("actions = [", "actions = [action.local_command.kill, ") + killer
    program = f"import os; open('pid', 'w').write(str(os.getpid())); {PROGRAM}"
    words = [sys.executable, "-c", program, "apply", "-auto-approve"]
    killed = subprocess.run(
        words, cwd=initialised(tmp_path, main), capture_output=True, check=False
    )
    assert killed.returncode == -signal.SIGKILL
    said = " ".join(iac_tui(tmp_path, "plan").text.split())
    assert "No changes." in said
    assert "during the invocation of action.local_command.kill (after_create" in said
    assert f"before it had invoked {NAME}" in said


def test_roots_invoke_in_order_and_invoke_names_its_root(tmp_path):
    own = 'provider "local" {}' + MAIN.replace("echo one;", "echo ${local.said} >> ../log;")
    net = 'locals { said = "net" }\noutput "o" { value = terraform_data.x.id }'
    app = """locals { said = data.terraform_remote_state.net.outputs.o }
    data "terraform_remote_state" "net" {
      backend = "local"
      config  = { path = "../net/terraform.tfstate" }
    }"""
    files = {"net/main.tf": own + net, "app/main.tf": own + app, "iac-tui.toml": ""}
    iac_tui(initialised(tmp_path, files, "-all"), "plan", "-all", "-out=saved")
    assert "Actions: 2 invoked." in iac_tui(tmp_path, "apply", "saved").out
    iac_tui(tmp_path, "apply", "-all", "-auto-approve", "-invoke=app:action.local_command.tell")
    id = iac_tui(tmp_path / "net", "output", "-raw", "o").out.strip()
    assert (tmp_path / "log").read_text().split() == ["net", id, id]
