import io
import os
import tarfile

import pytest

from iac_core.diagnostics import DiagnosticError
from iac_core.install import archives
from tests.support.registry import zipped


def tarred(entries):
    """Bytes are a file's content, and a string is a link's target."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in entries.items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, str):
                entry.type, entry.linkname = tarfile.SYMTYPE, content
                archive.addfile(entry)
            else:
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
    return data.getvalue()


@pytest.fixture
def unpack(tmp_path):
    def unpack(data):
        (tmp_path / "archive").write_bytes(data)
        archives.extract(tmp_path / "archive", tmp_path / "into")
        return tmp_path / "into"

    return unpack


def test_files_modes_and_inner_links_are_kept(unpack):
    assert os.access(unpack(zipped({"bin/run": b"x"})) / "bin/run", os.X_OK)
    assert (unpack(tarred({"a/link": "../b", "b": b"text"})) / "a/link").read_text() == "text"


@pytest.mark.parametrize(
    "make",
    [
        lambda outside: zipped({"../outside": b"x"}),
        lambda outside: zipped({outside: b"x"}),
        lambda outside: tarred({"a/../../outside": b"x"}),
        lambda outside: tarred({"link": outside}),
        lambda outside: tarred({"a/up": "..", "link": "a/up/../outside"}),
        lambda outside: tarred({"up": "..", "up/outside": "x"}),
        lambda outside: tarred({"up": "..", "up/outside": b"x"}),
    ],
)
def test_an_entry_that_leaves_its_folder_is_refused(unpack, tmp_path, make):
    with pytest.raises(DiagnosticError, match="Archive refused"):
        unpack(make(str(tmp_path / "outside")))
    assert not os.path.lexists(tmp_path / "outside")


@pytest.mark.parametrize(
    "data",
    [b"", b"<html>", zipped({"a": b"x"})[:-30], tarred({"a": bytes(range(256)) * 999})[:-400]],
    ids=["empty", "page", "zip", "tar"],
)
def test_a_damaged_archive_is_refused(unpack, data):
    with pytest.raises(DiagnosticError, match="Archive refused"):
        unpack(data)


def test_an_archive_past_the_size_limit_is_refused(unpack, monkeypatch):
    monkeypatch.setattr(archives, "MAX_BYTES", 10)
    with pytest.raises(DiagnosticError, match="more than"):
        unpack(zipped({"a": b"x" * 6, "b": b"x" * 6}))
