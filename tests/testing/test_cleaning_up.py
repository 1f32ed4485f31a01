import json
import stat

import pytest

from iac_core.testing import runner
from iac_tui.cli.invocation import Crash
from tests.support.command import iac_tui
from tests.support.folders import initialised, messages, write

LOGGED = """
resource "terraform_data" "logged" {
  provisioner "local-exec" {
    when    = destroy
    command = "echo destroyed >> log"
  }
}
"""
STUCK = """
resource "terraform_data" "stuck" {
  provisioner "local-exec" {
    when    = destroy
    command = "exit 1"
  }
}
"""
TWO_RUNS = 'run "first" {}\nrun "second" {}'


def running(command):
    """Its provisioner is a child of this process, which it can so interrupt."""
    return f"""{LOGGED}
    resource "terraform_data" "slow" {{
      depends_on = [terraform_data.logged]
      provisioner "local-exec" {{ command = "{command}" }}
    }}"""


def test_the_real_state_is_neither_read_nor_written(tmp_path):
    files = {"main.tf": LOGGED, "a.tftest.hcl": TWO_RUNS, "terraform.tfstate": "damaged"}
    assert iac_tui(write(tmp_path, files), "test").code == 0
    assert {path.name for path in tmp_path.iterdir()} == {*files, "log"}
    assert (tmp_path / "terraform.tfstate").read_text() == "damaged"


def test_what_is_left_is_named_and_saved_and_no_earlier_rescue_is_replaced(tmp_path):
    write(tmp_path, {"main.tf": LOGGED + STUCK, "a.tftest.hcl": TWO_RUNS, "b.tftest.hcl": TWO_RUNS})
    finished = iac_tui(tmp_path, "test")
    saved = list(tmp_path.glob("errored_test*.tfstate"))
    assert len(saved) == finished.err.count("- terraform_data.stuck") == 2
    for path in saved:
        assert path.name in finished.err
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        assert iac_tui(tmp_path, "state", "list", f"-state={path}").out == "terraform_data.stuck\n"


def test_the_stream_names_what_is_left(tmp_path):
    write(tmp_path, {"main.tf": STUCK, "a.tftest.hcl": TWO_RUNS})
    (left,) = messages(iac_tui(tmp_path, "test", "-json"), "test_cleanup")
    assert left["test_cleanup"] == {"failed_resources": [{"instance": "terraform_data.stuck"}]}
    assert (left["@testfile"], left["@testrun"]) == ("a.tftest.hcl", "second")


def test_an_interrupt_skips_the_rest_and_still_cleans_up(tmp_path):
    write(tmp_path, {"main.tf": running("kill -INT $PPID; sleep 0.4"), "a.tftest.hcl": TWO_RUNS})
    finished = iac_tui(tmp_path, "test")
    assert finished.code == 1
    assert "0 passed, 0 failed, 2 skipped" in finished.out
    assert (tmp_path / "log").read_text() == "destroyed\n"
    assert not list(tmp_path.glob("errored*"))


def test_a_second_interrupt_saves_what_it_leaves(tmp_path):
    twice = "kill -INT $PPID; sleep 0.4; kill -INT $PPID; sleep 60"
    finished = iac_tui(
        write(tmp_path, {"main.tf": running(twice), "a.tftest.hcl": TWO_RUNS}), "test"
    )
    saved = json.loads((tmp_path / "errored_test.tfstate").read_text())
    assert finished.code == 1
    assert [resource["name"] for resource in saved["resources"]] == ["logged", "slow"]
    assert not (tmp_path / "log").exists()


def test_a_bug_of_ours_still_cleans_up(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "judge_all", lambda *_: 1 / 0)
    with pytest.raises(Crash):
        iac_tui(write(tmp_path, {"main.tf": LOGGED, "a.tftest.hcl": TWO_RUNS}), "test")
    assert (tmp_path / "log").read_text() == "destroyed\n"


def test_a_plan_that_no_longer_works_does_not_stop_the_cleaning_up(tmp_path):
    main = (
        running("rm input")
        + '\noutput "o" { value = 1 }\ndata "local_file" "f" { filename = "input" }'
    )
    initialised(tmp_path, {"main.tf": main, "input": "", "a.tftest.hcl": TWO_RUNS})
    assert "1 passed, 1 failed" in iac_tui(tmp_path, "test").out
    assert (tmp_path / "log").read_text() == "destroyed\n"


def test_a_real_object_is_destroyed_though_a_later_run_overrides_it(tmp_path):
    main = 'resource "local_file" "f" {\n filename = "real"\n content = "c"\n}'
    runs = """
    run "real" {
      assert {
        condition     = fileexists(local_file.f.filename)
        error_message = "It is really made."
      }
    }
    run "overridden" {
      override_resource { target = local_file.f }
    }"""
    assert iac_tui(initialised(tmp_path, {"main.tf": main, "a.tftest.hcl": runs}), "test").code == 0
    assert not (tmp_path / "real").exists()
