import pytest

from iac_core.diagnostics import DiagnosticError
from tests.support.expressions import value_of


def test_paths_start_at_the_folder_whatever_its_name(tmp_path):
    folder = tmp_path / "odd [name] {a,b}"
    folder.mkdir()
    (folder / "a.txt").write_bytes(b"\xef\xbb\xbfone\r\n")
    assert value_of('file("a.txt")', folder) == "\ufeffone\r\n"
    assert value_of('fileset(".", "*.txt")', folder).items == ["a.txt"]
    assert value_of('abspath("x/../a.txt")', folder) == str(folder / "a.txt")


def test_a_tilde_means_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "a").write_text("x")
    assert value_of('[pathexpand("~/a"), file("~/a")]').items == [str(tmp_path / "a"), "x"]


def test_fileset_follows_links_but_not_in_circles(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "real" / "a").touch()
    (tmp_path / "link").symlink_to("real")
    (tmp_path / "real" / "up").symlink_to("..")
    assert value_of('fileset(".", "**")', tmp_path).items == ["link/a", "real/a"]


def test_bytes_that_are_not_text_need_filebase64(tmp_path):
    (tmp_path / "a").write_bytes(b"\xff")
    assert value_of('filebase64("a")', tmp_path) == "/w=="
    with pytest.raises(DiagnosticError, match="filebase64"):
        value_of('file("a")', tmp_path)
