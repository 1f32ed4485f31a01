from tests.support.command import iac_tui
from tests.support.folders import initialised, messages

MODULE = """
variable "token" {
  ephemeral = true
  default   = "opensesame"
}
output "login" {
  value     = "${var.token}!"
  ephemeral = true
}
"""


def run(name, expected, *lines):
    inside = "\n".join(lines)
    check = f'condition = output.login == "{expected}"\nerror_message = "no"'
    return f'run "{name}" {{\n{inside}\nassert {{\n{check}\n}}\n}}\n'


def test_assertions_and_later_runs_read_an_ephemeral_output(tmp_path):
    runs = run("planned", "opensesame!", "command = plan") + run("applied", "opensesame!")
    runs += run("chained", "opensesame!!", "variables { token = run.applied.login }")
    initialised(tmp_path, {"main.tf": MODULE, "a.tftest.hcl": runs})
    assert "3 passed, 0 failed" in iac_tui(tmp_path, "test").out


def test_an_ephemeral_output_is_in_no_plan_or_state(tmp_path):
    runs = 'run "planned" { command = plan }\nrun "applied" {}'
    initialised(tmp_path, {"main.tf": MODULE, "a.tftest.hcl": runs})
    finished = iac_tui(tmp_path, "test", "-json", "-verbose")
    assert finished.code == 0
    assert "opensesame" not in finished.out
    (planned,), (applied,) = messages(finished, "test_plan"), messages(finished, "test_state")
    assert "output_changes" not in planned["test_plan"]
    assert "login" not in str(applied)


def test_only_a_helper_may_have_an_ephemeral_output_in_validate(tmp_path):
    helped = 'run "helped" {\nmodule { source = "./m" }\n}'
    initialised(tmp_path, {"main.tf": "", "m/main.tf": MODULE, "a.tftest.hcl": helped})
    assert iac_tui(tmp_path, "validate").code == 0
    assert iac_tui(tmp_path / "m", "validate").code == 1
