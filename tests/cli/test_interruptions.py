"""A real process, struck while the last of four objects is being provisioned."""

import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.command import iac_tui

CONFIGURATION = """
resource "terraform_data" "quick" { count = 3 }
resource "terraform_data" "slow" {
  depends_on = [terraform_data.quick]
  provisioner "local-exec" { command = "echo > started; read go < gate" }
}
resource "terraform_data" "last" { depends_on = [terraform_data.slow] }
"""
QUICK = [f"terraform_data.quick[{index}]" for index in range(3)]


@pytest.fixture
def applying(tmp_path, request):
    """A parameter names the signals that the run is handed as ignored."""
    (tmp_path / "main.tf").write_text(CONFIGURATION)
    for name in ("started", "gate"):
        os.mkfifo(tmp_path / name)
    command = [Path(sys.executable).with_name("iac-tui"), "apply", "-auto-approve"]
    if ignored := getattr(request, "param", ""):
        command = ["sh", "-c", f'trap "" {ignored}; exec "$@"', "sh", *command]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        (tmp_path / "started").read_text()
        yield process
        process.kill()


def listed(folder):
    return iac_tui(folder, "state", "list").out.split()


def test_after_a_kill_the_next_run_has_what_finished_and_names_what_did_not(applying, tmp_path):
    with open(tmp_path / "gate", "w") as gate:
        applying.kill()
        applying.wait()
        # The pipe loses its reader only if the provisioner ends with us.
        unread = select.poll()
        unread.register(gate, select.POLLERR)
        assert unread.poll(30_000)
    plan = iac_tui(tmp_path, "plan")
    assert plan.code == 0
    assert "terraform_data.slow" in plan.text[plan.text.index("Warning") :]
    assert "In detail: 1 to replace, 1 to create." in plan.out
    assert listed(tmp_path) == [*QUICK, "terraform_data.slow"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_lets_what_runs_finish_and_starts_nothing(applying, tmp_path, number):
    applying.send_signal(number)
    assert "In 3 seconds" in next(line for line in applying.stdout if line.startswith("Stopping"))
    (tmp_path / "gate").write_text("go\n")
    assert applying.wait() == 1
    assert listed(tmp_path) == [*QUICK, "terraform_data.slow"]
    assert "1 to create" in iac_tui(tmp_path, "plan").out


@pytest.mark.parametrize(
    ("applying", "number"), [("", signal.SIGTERM), ("INT", signal.SIGINT)], indirect=["applying"]
)
def test_one_signal_from_a_pipeline_ends_what_runs_and_saves_it(applying, tmp_path, number):
    applying.send_signal(number)
    assert applying.wait(60) == 1
    assert listed(tmp_path) == [*QUICK, "terraform_data.slow"]
    assert "Warning" not in iac_tui(tmp_path, "plan").text


@pytest.mark.parametrize("applying", ["HUP"], indirect=True)
def test_a_run_under_nohup_outlives_a_hang_up(applying, tmp_path):
    applying.send_signal(signal.SIGHUP)
    (tmp_path / "gate").write_text("go\n")
    assert applying.wait() == 0


@pytest.mark.parametrize("closing", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_closed_standard_stream_harms_nothing(tmp_path, closing):
    (tmp_path / "main.tf").write_text('resource "terraform_data" "a" {}')
    program = Path(sys.executable).with_name("iac-tui")
    subprocess.run(
        ["sh", "-c", f'"$0" apply -auto-approve {closing}', program], cwd=tmp_path, check=True
    )
    assert listed(tmp_path) == ["terraform_data.a"]


def test_a_closed_pipe_does_not_cut_an_approved_apply_short(applying, tmp_path):
    applying.stdout.close()
    (tmp_path / "gate").write_text("go\n")
    assert applying.wait() == 0
    assert len(listed(tmp_path)) == 5
