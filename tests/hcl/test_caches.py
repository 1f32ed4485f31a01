import os
import subprocess
import sys
from pathlib import Path
from shutil import copytree, ignore_patterns

import pytest

import iac_core
from iac_core import cache
from iac_core.diagnostics import Source
from iac_core.hcl.eval.evaluate import constant
from iac_core.hcl.syntax.files import parse_file
from iac_core.hcl.syntax.parse_cache import code_stamp
from iac_core.values.model import same
from tests.support.hcl import value

TEXT = '[null, 0.1, "a${1}", { b = true }]'


@pytest.fixture(autouse=True)
def own_cache(isolated, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def test_a_cached_file_has_the_same_values_and_belongs_to_its_own_source():
    parse_file(Source("first.tf", f"a = {TEXT}"))
    source = Source("second.tf", f"a = {TEXT}")
    expression = parse_file(source).arguments["a"].expression
    assert len(list(cache.cache_folder("parsed").iterdir())) == 1
    assert expression.range.source is source
    assert same(constant(expression), value(TEXT))


def test_a_change_to_the_parser_outdates_the_cache_even_with_its_size_and_date_kept(
    tmp_path, monkeypatch
):
    copy, stamp = tmp_path / "iac_core", code_stamp.__wrapped__
    copytree(Path(iac_core.__file__).parent, copy, ignore=ignore_patterns("__pycache__"))
    monkeypatch.setattr(iac_core, "__file__", str(copy / "__init__.py"))
    before, file = stamp(), copy / "hcl" / "nodes.py"
    assert stamp() == before
    was = file.stat()
    # The file system's clock moves in ticks.
    while file.stat().st_ctime_ns == was.st_ctime_ns:
        file.write_bytes(b"#" * was.st_size)
        os.utime(file, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert stamp() != before


def test_a_cached_file_needs_no_parser():
    script = (
        "import sys; from iac_core.diagnostics import Source;"
        "from iac_core.hcl.syntax.files import parse_file;"
        "parse_file(Source('a.tf', 'a = 1')); print('lark' in sys.modules, 'hcl2' in sys.modules)"
    )
    runs = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert runs == ["True False\n", "False False\n"]


def test_a_file_of_values_is_not_kept():
    parse_file(Source("a.tfvars", 'password = "hunter2"'), cached=False)
    assert not cache.cache_folder("parsed").exists()


def test_entries_are_private():
    cache.write("kind", "key", b"data")
    folder = cache.cache_folder("kind")
    assert cache.read("kind", "key") == b"data"
    assert [p.stat().st_mode & 0o777 for p in (folder, folder / "key")] == [0o700, 0o600]


def test_a_damaged_entry_is_a_miss():
    cache.write("kind", "key", b"data")
    entry = cache.cache_folder("kind") / "key"
    entry.write_bytes(entry.read_bytes()[:-1])
    assert cache.read("kind", "key") is None


def test_a_folder_that_cannot_be_written_is_a_miss(tmp_path):
    (tmp_path / "iac-tui").write_text("a file in the way")
    cache.write("kind", "key", b"data")
    assert cache.read("kind", "key") is None


def test_the_oldest_entries_go_when_a_folder_is_full(monkeypatch):
    monkeypatch.setattr(cache, "MAX_FOLDER_BYTES", 25_000)
    folder = cache.cache_folder("kind")
    folder.mkdir(parents=True)
    for time, name in enumerate("abc"):
        (folder / name).write_bytes(bytes(10_000))
        os.utime(folder / name, (time, time))
    cache.write("kind", "d", b"data")
    assert sorted(path.name for path in folder.iterdir()) == ["b", "c", "d"]
