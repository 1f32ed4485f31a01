import json
import signal
import stat
import subprocess
import sys

import pytest

from iac_core.moduletest import runner
from iac_tui.cli.invocation import Crash
from tests.support.command import iac_tui
from tests.support.folders import initialised, messages, write
from tests.support.program import MAIN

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


def run_until_killed(folder):
    killed = subprocess.run(
        [sys.executable, "-c", MAIN, "test"], cwd=folder, capture_output=True, check=False
    )
    assert killed.returncode == -signal.SIGKILL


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


def test_no_provisioner_starts_after_the_second_interrupt(tmp_path):
    main = """resource "terraform_data" "x" {
      provisioner "local-exec" {
        command    = "kill -INT $PPID; sleep 0.4; kill -INT $PPID; sleep 60"
        on_failure = continue
      }
      provisioner "local-exec" { command = "touch started" }
    }"""
    finished = iac_tui(write(tmp_path, {"main.tf": main, "a.tftest.hcl": TWO_RUNS}), "test")
    assert "It had not started yet" in finished.text
    assert not (tmp_path / "started").exists()


def test_a_bug_of_ours_still_cleans_up(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "check_assertions", lambda *_: 1 / 0)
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


def test_a_killed_test_leaves_a_state_that_the_next_one_names(tmp_path):
    write(tmp_path, {"main.tf": running("kill -KILL $PPID"), "a.tftest.hcl": TWO_RUNS})
    run_until_killed(tmp_path)
    (saved,) = tmp_path.glob(".terraform/iac-tui/tests/*.tfstate")
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    finished = iac_tui(write(tmp_path, {"a.tftest.hcl": 'run "r" { command = plan }'}), "test")
    assert saved.name in finished.out + finished.err
    destroyed = iac_tui(tmp_path, "destroy", "-auto-approve", f"-state={saved}")
    assert "Resources: 2 destroyed" in destroyed.out
    assert "during the create of terraform_data.slow" in destroyed.text
    assert (tmp_path / "log").read_text() == "destroyed\n"


ENCRYPTED = """
variable "phrase" {}
terraform {
  encryption {
    key_provider "pbkdf2" "k" {
      passphrase = var.phrase
      iterations = 200000
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m }
  }
}
"""
PHRASE = "a phrase that is long enough"


def test_what_is_left_is_encrypted_as_the_configuration_asks(tmp_path):
    write(tmp_path, {"main.tf": ENCRYPTED + STUCK, "a.tftest.hcl": TWO_RUNS})
    iac_tui(tmp_path, "test", f"-var=phrase={PHRASE}")
    assert "terraform_data" not in (tmp_path / "errored_test.tfstate").read_text()
    listed = iac_tui(
        tmp_path, "state", "list", "-state=errored_test.tfstate", f"-var=phrase={PHRASE}"
    )
    assert listed.out == "terraform_data.stuck\n"


def test_the_key_of_what_is_left_may_come_from_the_test_file(tmp_path):
    runs = f'variables {{ phrase = "{PHRASE}" }}\n{TWO_RUNS}'
    iac_tui(write(tmp_path, {"main.tf": ENCRYPTED + STUCK, "a.tftest.hcl": runs}), "test")
    assert "terraform_data" not in (tmp_path / "errored_test.tfstate").read_text()
    listed = iac_tui(
        tmp_path, "state", "list", "-state=errored_test.tfstate", f"-var=phrase={PHRASE}"
    )
    assert listed.out == "terraform_data.stuck\n"


@pytest.mark.parametrize("given", ["{}", 'run "later" {{\n{}\n}}'])
def test_a_killed_helper_module_leaves_only_encrypted_files(tmp_path, given):
    runs = 'run "setup" {\nmodule { source = "./helper" }\n}\n'
    runs += given.format(f'variables {{ phrase = "{PHRASE}" }}')
    helper = running("kill -KILL $PPID")
    write(tmp_path, {"main.tf": ENCRYPTED, "helper/main.tf": helper, "a.tftest.hcl": runs})
    iac_tui(tmp_path, "init", "-backend=false")
    run_until_killed(tmp_path)
    saved, journal = sorted(tmp_path.glob(".terraform/iac-tui/tests/*"))
    assert b"terraform_data" not in saved.read_bytes() + journal.read_bytes()
    listed = iac_tui(tmp_path, "state", "list", f"-state={saved}", f"-var=phrase={PHRASE}")
    assert {"terraform_data.logged", "terraform_data.slow"} <= set(listed.out.splitlines())


def test_what_is_left_is_saved_with_a_warning_if_there_is_no_key(tmp_path):
    runs = 'run "setup" {\nmodule { source = "./helper" }\n}'
    write(tmp_path, {"main.tf": ENCRYPTED, "helper/main.tf": STUCK, "a.tftest.hcl": runs})
    iac_tui(tmp_path, "init", "-backend=false")
    finished = iac_tui(tmp_path, "test")
    assert "not encrypted" in finished.out + finished.err
    assert "terraform_data" in (tmp_path / "errored_test.tfstate").read_text()


def test_the_objects_of_an_overridden_module_wait_for_later_runs(tmp_path):
    runs = """
    run "real" {}
    run "overridden" {
      override_module { target = module.m }
    }
    run "again" {
      assert {
        condition     = output.id == run.real.id && !fileexists("log")
        error_message = "It was destroyed."
      }
    }"""
    main = 'module "m" { source = "./m" }\noutput "id" { value = module.m.id }'
    child = LOGGED + 'output "id" { value = terraform_data.logged.id }'
    initialised(tmp_path, {"main.tf": main, "m/main.tf": child, "a.tftest.hcl": runs})
    assert iac_tui(tmp_path, "test").code == 0
    assert (tmp_path / "log").read_text() == "destroyed\n"


def test_the_objects_of_a_module_that_the_last_run_overrides_are_destroyed(tmp_path):
    runs = 'run "real" {}\nrun "overridden" {\noverride_module { target = module.m }\n}'
    child = 'resource "local_file" "f" {\n filename = "real"\n content = "c"\n}'
    files = {"main.tf": 'module "m" { source = "./m" }', "m/main.tf": child, "a.tftest.hcl": runs}
    assert iac_tui(initialised(tmp_path, files), "test").code == 0
    assert not (tmp_path / "real").exists()
