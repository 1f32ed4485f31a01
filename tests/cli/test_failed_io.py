"""When the disk or the backend fails, the user is told all that happened, with no traceback."""

import errno
import io
import os

import pytest

from iac_tui.cli.main import run
from iac_tui.cli.streams import Streams
from tests.support.command import iac_tui
from tests.support.folders import initialised, write
from tests.support.state_server import state_server

_ON_A_SERVER = """
terraform {
  backend "http" {
    address        = "URL"
    lock_address   = "URL"
    unlock_address = "URL"
    retry_max      = 0
  }
}
resource "terraform_data" "a" {
  provisioner "local-exec" { command = "exit 7" }
}
"""


@pytest.fixture
def never_unlocks(tmp_path):
    with state_server() as server:
        initialised(tmp_path, {"main.tf": _ON_A_SERVER.replace("URL", server.url)})
        server.faults["UNLOCK"] = 403
        yield tmp_path


@pytest.mark.parametrize(
    ("words", "also"),
    [
        (["apply", "-auto-approve"], "status 7"),
        (["apply"], "not approved"),
        (["state", "rm", "terraform_data.b"], "Not in the state"),
        (["plan"], "lock ID"),
    ],
)
def test_a_failed_unlock_hides_nothing_else(never_unlocks, words, also):
    finished = iac_tui(never_unlocks, *words, stdin="no\n")
    assert finished.code == 1
    assert finished.err.count("Cannot unlock the state") == 1
    assert also in finished.err


def test_a_data_folder_that_cannot_be_written_is_named(tmp_path):
    write(tmp_path, {"main.tf": 'module "m" { source = "./m" }', "m/a.tf": "", ".terraform": ""})
    finished = iac_tui(tmp_path, "get")
    assert finished.code == 1
    assert ".terraform/modules" in finished.err


def test_a_current_folder_that_is_gone_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    errors = io.TextIOWrapper(io.BytesIO())
    assert run(["plan"], os.environ, Streams(None, None, errors)) == 1
    assert b"current directory" in errors.buffer.getvalue()


@pytest.mark.parametrize(("number", "code"), [(errno.ENOSPC, 1), (errno.EPIPE, 0)])
def test_output_that_is_cut_short_fails_unless_its_reader_left(applied, monkeypatch, number, code):
    class Failing(io.BytesIO):
        def write(self, data):
            raise OSError(number, os.strerror(number))

    monkeypatch.chdir(applied)
    terminal = Streams(None, io.TextIOWrapper(Failing()), None)
    assert run(["state", "pull"], os.environ, terminal) == code


def test_a_move_into_the_same_state_by_another_name_loses_nothing(applied):
    before = (applied / "terraform.tfstate").read_bytes()
    flags = ["-lock=false", "-state-out=./terraform.tfstate"]
    finished = iac_tui(applied, "state", "mv", *flags, "terraform_data.secret", "terraform_data.b")
    assert (finished.code, (applied / "terraform.tfstate").read_bytes()) == (1, before)


def test_no_cache_holds_a_secret_that_a_file_spells_out(applied, user_folders):
    entries = list((user_folders["XDG_CACHE_HOME"]).glob("iac-tui/parsed/*"))
    assert entries
    assert not any(b"correct-horse" in entry.read_bytes() for entry in entries)


def test_an_argument_that_is_not_utf8_is_refused(fresh):
    finished = iac_tui(fresh, "import", "terraform_data.secret", os.fsdecode(b"\xff"))
    assert finished.code == 1
    assert "not UTF-8" in finished.err
