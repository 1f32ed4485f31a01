"""`init -from-module` fills an empty directory as OpenTofu does."""

import pytest

from tests.support import peers
from tests.support.command import iac_tui
from tests.support.registry import zipped

FILES = {
    "main.tf": 'module "part" { source = "./part" }',
    "part/main.tf": 'resource "terraform_data" "a" {}',
    "part/.hidden": "",
    ".secret": "",
}


def listing(folder):
    paths = (str(path.relative_to(folder)) for path in folder.rglob("*"))
    return sorted(path for path in paths if not path.startswith(".terraform/"))


@pytest.fixture
def empty(tmp_path):
    for name, text in FILES.items():
        (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "source" / name).write_text(text)
    (tmp_path / "source.zip").write_bytes(zipped({f"top/{n}": text for n, text in FILES.items()}))
    (tmp_path / "ours").mkdir()
    return tmp_path / "ours"


@pytest.mark.parametrize("source", ["../source", "{}/source", "{}/source.zip//top"])
def test_the_module_is_copied_and_initialised(empty, tmp_path, source):
    flag, theirs = f"-from-module={source.format(tmp_path)}", tmp_path / "theirs"
    theirs.mkdir()
    peers.run("tofu", theirs, "init", flag)
    assert iac_tui(empty, "init", flag).code == 0
    assert listing(empty) == listing(theirs)
    assert "Plan: 1 to add" in iac_tui(empty, "plan").out
    assert (tmp_path / "source/main.tf").exists()


def test_a_directory_with_files_is_refused(empty):
    (empty / "main.tf").write_text("# mine")
    assert "not empty" in iac_tui(empty, "init", "-from-module=../source").err
    assert listing(empty) == ["main.tf"] and (empty / "main.tf").read_text() == "# mine"


@pytest.mark.parametrize("source", ["../absent", "{}/source.zip//absent"])
def test_a_source_that_is_missing_leaves_the_directory_empty(empty, tmp_path, source):
    assert iac_tui(empty, "init", f"-from-module={source.format(tmp_path)}").code == 1
    assert listing(empty) == []
