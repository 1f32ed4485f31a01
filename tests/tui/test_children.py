"""Children prompt on a terminal, with plain output and in the app, and outlast a first Ctrl-C."""

import os

import pytest

from tests.support.app import data, running, until_exists
from tests.support.command import iac_tui
from tests.support.program import Program

PLAIN = ("apply", "-auto-approve")
SECRETLY = "stty -echo </dev/tty; printf 'Pass%s: ' word >/dev/tty; read x </dev/tty; echo $x >got"
FAILS_WITH_A_SECRET = """provisioner "local-exec" {
  command     = "echo disk-$((6 * 7)); exit 1"
  environment = { KEY = sensitive("open-sesame") }
}"""


@pytest.fixture
def start(folder):
    programs = []

    def start(command, *words):
        folder.write(data("a", running(f"touch started; {until_exists('approved')}; {command}")))
        programs.append(program := Program(folder, *words, controlling=True))
        if not words:
            program.shows("Approve")
            os.write(program.terminal, b"a")
            program.until((folder.path / "started").exists, key=b"y")
        folder.write(name="approved")
        return program

    yield start
    for program in programs:
        program.process.kill()
        program.process.wait()
        program.lose_terminal()


@pytest.mark.parametrize("words", [PLAIN, ()], ids=["plain", "app"])
def test_a_password_reaches_the_child_and_is_not_shown(folder, start, words):
    program = start(SECRETLY, *words)
    program.shows("Password:")
    os.write(program.terminal, b"swordfish\r")
    program.shows("Apply complete")
    assert (folder.path / "got").read_text() == "swordfish\n"
    assert b"swordfish" not in program.output


def test_a_child_that_reads_without_a_prompt_is_answered(folder, start):
    program = start("read x </dev/tty; echo $x >got; echo fine >/dev/stderr", *PLAIN)
    os.write(program.terminal, b"ahead\r")
    assert program.finish() == 0
    assert (folder.path / "got").read_text() == "ahead\n"


def test_a_prompt_that_is_declined_in_the_app_ends_the_wait(start):
    program = start("read x </dev/tty")
    program.shows("is waiting for a line")
    os.write(program.terminal, b"\x03")
    program.shows("exited with status 1")


def test_a_first_ctrl_c_lets_a_command_finish_however_long_it_takes(folder, start):
    program = start(f"touch began; {until_exists('go')}; sleep 3.5; touch ended", *PLAIN)
    program.until((folder.path / "began").exists)
    os.write(program.terminal, b"\x03")
    program.shows("Interrupt again to end it")
    folder.write(name="go")
    program.finish()
    assert (folder.path / "ended").exists()


def test_what_a_command_leaves_in_the_background_goes_on(folder, start):
    program = start(f"({until_exists('go')}; touch late) >/dev/null 2>&1 &", *PLAIN)
    assert program.finish() == 0
    folder.write(name="go")
    program.until((folder.path / "late").exists)


def test_a_credential_process_asks_on_its_standard_streams(folder, monkeypatch):
    asks = "printf 'Token: ' >&2; read x; echo refused-$x >&2; exit 1"
    folder.write(f"[default]\ncredential_process = {asks}\n", name="aws")
    settings = 'bucket = "b"\nkey = "k"\nregion = "eu-west-1"'
    folder.write(f'terraform {{\nbackend "s3" {{\n{settings}\n}}\n}}')
    monkeypatch.setenv("AWS_CONFIG_FILE", str(folder.path / "aws"))
    program = Program(folder, "init", controlling=True)
    program.shows("Token:")
    os.write(program.terminal, b"123\r")
    assert program.finish() == 1
    program.lose_terminal()
    assert b"refused-123" in program.output.partition(b"exited with status 1")[2]


def files_holding(folder, text):
    return [p for p in folder.path.rglob("*") if p.is_file() and text.encode() in p.read_bytes()]


def test_withheld_output_is_shown_only_with_show_sensitive_and_reaches_no_file(folder):
    folder.write(data("a", FAILS_WITH_A_SECRET))
    hidden = iac_tui(folder.path, *PLAIN).text
    assert "-show-sensitive" in hidden and "disk-42" not in hidden
    assert "disk-42" in iac_tui(folder.path, *PLAIN, "-show-sensitive").text
    assert not files_holding(folder, "disk-42")


@pytest.mark.anyio
async def test_v_shows_withheld_output_in_the_app(folder):
    folder.write(data("a", FAILS_WITH_A_SECRET))
    async with folder.opened() as user:
        await user.approves()
        await user.sees("FAILED", "withheld")
        assert "disk-42" not in user.screen
        await user.press("v")
        await user.sees("disk-42")
    assert not files_holding(folder, "disk-42")
