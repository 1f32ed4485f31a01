"""A shell asks for words through `COMP_LINE`."""

import os
import pty
import select
import shutil
import subprocess
import sys

import pytest

from tests.support.command import iac_tui


def offered(folder, line):
    return iac_tui(folder, environ=os.environ | {"COMP_LINE": line}).out.split()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("iac-tui ap", ["apply"]),
        ("iac-tui -chdir=. provi", ["providers"]),
        ("iac-tui providers ", ["lock", "mirror", "schema"]),
        ("iac-tui state pu", ["pull", "push"]),
        ("iac-tui providers lock -no-color -pl", ["-platform"]),
        ("iac-tui -refresh", ["-refresh", "-refresh-only"]),
        ("iac-tui completion ", ["bash", "fish", "zsh"]),
        ("iac-tui apply ", []),
        ("iac-tui plan -out=", []),
        ("iac-tui nonsense -v", []),
    ],
)
def test_commands_and_flags_are_completed(tmp_path, line, words):
    assert offered(tmp_path, line) == words


def test_workspaces_are_completed(fresh):
    iac_tui(fresh, "workspace", "new", "staging")
    assert offered(fresh, "iac-tui workspace select ") == ["default", "staging"]
    (fresh / "main.tf").write_text("{")
    assert offered(fresh, "iac-tui workspace select ") == []


def test_installing_twice_adds_one_line_and_uninstalling_removes_only_that(tmp_path):
    environ, profile = {"HOME": str(tmp_path)}, tmp_path / ".bashrc"
    profile.write_bytes(b"# caf\xe9\n")
    for _ in range(2):
        assert iac_tui(tmp_path, "-install-autocomplete", environ=environ).code == 0
    assert profile.read_bytes().count(b"\n") == 2
    said = subprocess.check_output(["bash", "-c", f". {profile}; complete -p iac-tui"], text=True)
    assert "-C 'iac-tui'" in said
    assert not (tmp_path / ".zshrc").exists()
    assert iac_tui(tmp_path, "-uninstall-autocomplete", environ=environ).code == 0
    assert profile.read_bytes() == b"# caf\xe9\n"


def typed(command, folder, environ, keys, until):
    """Types into an interactive shell, and gives what it shows once that includes `until`."""
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    shell = subprocess.Popen(command, cwd=folder, env=environ, start_new_session=True, **streams)
    shown = b""
    try:
        os.write(ours, keys)
        while until not in shown and select.select([ours], [], [], 30)[0]:
            shown += os.read(ours, 4096)
    finally:
        shell.kill()
        shell.wait()
        os.close(ours)
        os.close(theirs)
    return shown


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_each_real_shell_completes_a_command(tmp_path, shell):
    if not shutil.which(shell):
        pytest.skip(f"Install {shell}.")
    path = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
    environ = {"HOME": str(tmp_path), "PATH": path, "TERM": "dumb"}
    assert iac_tui(tmp_path, "completion", shell, "-install", environ=environ).code == 0
    if shell == "fish":
        # In a terminal, fish would start a background job that reads every manual page.
        asking = ["fish", "-c", "complete -C 'iac-tui providers mi'"]
        shown = subprocess.check_output(asking, cwd=tmp_path, env=environ)
    else:
        shown = typed([shell, "-i"], tmp_path, environ, b"iac-tui providers mi\t", b"rror ")
    assert b"mirror" in shown
