"""`fmt` finds, prints and exits as OpenTofu's does, and loses nothing when it writes."""

import errno
import os
import subprocess

import pytest

from iac_core import disk
from iac_core.operations import fmt
from tests.support import peers
from tests.support.command import iac_tui

UNTIDY, TIDY = "a=1\n", "a = 1\n"
FILES = {
    **dict.fromkeys(["a.tf", "B.tofu", "c.tfvars", "d.tftest.hcl", "e.tofutest.hcl"], UNTIDY),
    **dict.fromkeys([".f.tf", "g.hcl", "h.tf.json", "m/n/i.tf", ".terraform/j.tf"], UNTIDY),
    "empty.tf": "",
    "m/last.tf": "x = 1\n\ny=2",
    "tidy/a.tf": TIDY,
    "wrong/a.tf": "\na = = 1\n",
    "wrong/b.tf": UNTIDY,
}


def filled(folder, files=FILES):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        *["", "-check", "-check -diff", "-check -list=false -diff", "-check tidy", "-diff m"],
        *["-write=false", "-list=false", "-list=false -write=false . m", "-recursive -no-color"],
        *["-recursive -check", "-recursive ./m/ tidy/../a.tf", "a.tf a.tf .f.tf", "g.hcl a.tf"],
        *["a.tf missing B.tofu", "-", "-check -", "-diff -", "-write=true - a.tf"],
    ],
)
def test_output_exit_code_and_files_are_those_of_opentofu(tmp_path, line):
    ours, theirs = filled(tmp_path / "ours"), filled(tmp_path / "theirs")
    for folder in (ours, theirs):
        (folder / "link.tf").symlink_to("a.tf")
        (folder / "linked").symlink_to("m")
    words = ["fmt", *line.split()]
    expected = subprocess.run(
        [peers.program("tofu"), *words],
        cwd=theirs,
        env=peers.environment(),
        input="b=2",
        capture_output=True,
        text=True,
    )
    finished = iac_tui(ours, *words, stdin="b=2")
    assert (finished.code, finished.out) == (expected.returncode, expected.stdout)
    assert contents(ours) == contents(theirs)


def test_a_file_that_does_not_parse_is_named_and_left_untouched(tmp_path):
    finished = iac_tui(filled(tmp_path), "fmt", "wrong")
    assert (finished.code, finished.out) == (2, "wrong/b.tf\n")
    assert "wrong/a.tf:2" in finished.err
    assert contents(tmp_path / "wrong") == {"a.tf": b"\na = = 1\n", "b.tf": TIDY.encode()}


def test_a_file_that_formatting_would_break_is_left_untouched(tmp_path):
    assert iac_tui(filled(tmp_path, {"a.tf": "a=b.0 .1\n"}), "fmt").code == 2
    assert contents(tmp_path) == {"a.tf": b"a=b.0 .1\n"}


def test_a_mistake_in_a_variable_file_shows_none_of_its_values(tmp_path):
    finished = iac_tui(filled(tmp_path, {"a.tfvars": 'key = "correct-horse" 1\n'}), "fmt")
    assert "a.tfvars:1" in finished.err
    assert "horse" not in finished.text


def test_writing_keeps_the_mode_the_link_and_a_comment_in_another_encoding(tmp_path):
    (tmp_path / "real").write_bytes(b"a=1 # caf\xe9\n")
    (tmp_path / "real").chmod(0o654)
    (tmp_path / "a.tf").symlink_to("real")
    assert iac_tui(tmp_path, "fmt").code == 0
    assert (tmp_path / "a.tf").is_symlink()
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o654
    assert contents(tmp_path) == dict.fromkeys(["a.tf", "real"], b"a = 1 # caf\xe9\n")


def test_a_failed_write_leaves_the_file_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(disk, "sync", full)
    finished = iac_tui(filled(tmp_path, {"a.tf": UNTIDY}), "fmt")
    assert finished.code == 2
    assert "a.tf: No space left" in finished.err
    assert contents(tmp_path) == {"a.tf": UNTIDY.encode()}


def test_an_edit_made_while_formatting_is_kept(tmp_path, monkeypatch):
    def edit_then_format(text, format_file=fmt.format_file):
        (tmp_path / "a.tf").write_text("edited=2\n")
        return format_file(text)

    monkeypatch.setattr(fmt, "format_file", edit_then_format)
    iac_tui(filled(tmp_path, {"a.tf": UNTIDY}), "fmt")
    assert contents(tmp_path) == {"a.tf": b"edited = 2\n"}


def test_the_cache_never_changes_a_result(tmp_path):
    for text, code in [(TIDY, 0), (TIDY, 0), ("a =1 \n", 3), ("a =1 \n", 3), ("a = =\n", 2)] * 2:
        assert iac_tui(filled(tmp_path, {"a.tf": text}), "fmt", "-check").code == code


def test_several_processes_give_the_results_of_one(tmp_path, monkeypatch):
    monkeypatch.setattr(fmt, "_BYTES_PER_PROCESS", 1)
    filled(tmp_path)

    def results(processes):
        request = fmt.FormatRequest(tmp_path, recursive=True, write=False, processes=processes)
        files = fmt.format_files(request)
        return [(f.name, f.formatted, [str(d.range) for d in f.diagnostics]) for f in files]

    assert results(2) == results(1)
