"""A shell asks for words through `COMP_LINE`."""

import os
import subprocess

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
