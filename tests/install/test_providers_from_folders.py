import json

import pytest

from iac_core.diagnostics import DiagnosticError
from iac_core.install.platform import PLATFORM
from iac_core.install.providers import checksums
from iac_core.install.providers.lock_file import LockFile
from iac_core.install.providers.locked_versions import LOCK_FILE
from tests.support import peers
from tests.support.installing import Installation, source
from tests.support.registry import zipped


@pytest.fixture
def mirror(tmp_path):
    for version in ("1.0.0", "1.10.0", "1.9.0", "2.0.0", "3.0.0-beta"):
        package = tmp_path / f"mirror/registry.opentofu.org/acme/toy/{version}/{PLATFORM}"
        package.mkdir(parents=True)
        (package / f"terraform-provider-toy_v{version}").write_text(version)
    return tmp_path / "mirror"


@pytest.fixture
def work(tmp_path):
    return Installation(tmp_path / "work")


def summaries(diagnostics):
    return [diagnostic.summary for diagnostic in diagnostics]


@pytest.mark.parametrize(
    ("constraints", "version"),
    [("", "2.0.0"), ("~> 1.0", "1.10.0"), ("< 1.10.0", "1.9.0"), ("3.0.0-beta", "3.0.0-beta")],
)
def test_the_newest_allowed_version_is_installed(work, mirror, constraints, version):
    assert work.init({"acme/toy": constraints}, plugin_dirs=[mirror]) == []
    assert work.find("acme/toy", constraints).executable.read_text() == version
    assert work.locked("acme/toy").constraints == constraints
    assert json.loads((work.folder / ".terraform/plugin_path").read_text()) == [str(mirror)]


def test_a_locked_version_stays_until_upgrade(work, mirror):
    work.init({"acme/toy": "1.0.0"}, plugin_dirs=[mirror])
    assert work.init({"acme/toy": ""}, plugin_dirs=[mirror]) == []
    assert work.find("acme/toy").version == "1.0.0"
    assert summaries(work.init({"acme/toy": "> 1"}, plugin_dirs=[mirror])) == [
        "Locked version not allowed"
    ]
    with pytest.raises(DiagnosticError, match="init -upgrade"):
        work.find("acme/toy", "> 1")
    assert work.init({"acme/toy": "> 1"}, plugin_dirs=[mirror], upgrade=True) == []
    assert work.find("acme/toy").version == "2.0.0"
    assert len(work.locked("acme/toy").hashes) == 1


def test_a_failure_leaves_the_lock_file_alone_and_names_each_provider(work, mirror):
    problems = work.init({"acme/toy": "", "acme/a": "", "acme/b": ""}, plugin_dirs=[mirror])
    assert summaries(problems) == ["Provider not found"] * 2
    assert "acme/a" in problems[0].detail
    assert not (work.folder / LOCK_FILE).exists()


def test_a_provider_that_nothing_needs_leaves_the_lock_file(work, mirror):
    work.init({"acme/toy": ""}, plugin_dirs=[mirror])
    work.init({"terraform.io/builtin/terraform": ""}, plugin_dirs=[mirror])
    assert LockFile.read(work.folder).providers == {}


def test_a_readonly_lock_file_is_never_written(work, mirror):
    options = {"plugin_dirs": [mirror], "readonly_lock": True}
    assert summaries(work.init({"acme/toy": ""}, **options)) == ["Lock file is out of date"]
    work.init({"acme/toy": ""}, plugin_dirs=[mirror])
    before = (work.folder / LOCK_FILE).read_text()
    assert summaries(work.init({"acme/toy": "> 1"}, **options)) == ["Lock file was not updated"]
    assert summaries(work.init({}, upgrade=True, **options)) == ["Conflicting options"]
    assert (work.folder / LOCK_FILE).read_text() == before


def test_a_changed_binary_is_neither_run_nor_installed(work, mirror, monkeypatch):
    monkeypatch.setattr(checksums.time, "time_ns", lambda: 1 << 62)
    work.init({"acme/toy": ""}, plugin_dirs=[mirror])
    work.find("acme/toy").executable.write_text("something else")
    with pytest.raises(DiagnosticError, match="matches no checksum"):
        work.find("acme/toy")
    assert summaries(work.init({"acme/toy": ""}, plugin_dirs=[mirror])) == [
        "Wrong provider checksum"
    ]


def test_an_unchanged_binary_is_hashed_once_across_folders(work, mirror, tmp_path, monkeypatch):
    monkeypatch.setattr(checksums.time, "time_ns", lambda: 1 << 62)
    work.init({"acme/toy": ""}, plugin_dirs=[mirror])
    monkeypatch.delattr(checksums.hashlib, "file_digest")
    other = Installation(tmp_path / "other")
    assert other.init({"acme/toy": ""}, plugin_dirs=[mirror]) == []
    assert other.find("acme/toy").checksum == work.find("acme/toy").checksum


def test_a_folder_that_was_not_initialised_says_to_run_init(work):
    with pytest.raises(DiagnosticError, match=r"Provider not installed.*acme/toy.*iac-tui init"):
        work.find("acme/toy")


def test_a_packed_mirror_is_unpacked(work, tmp_path):
    folder = tmp_path / "packed/registry.opentofu.org/acme/toy"
    folder.mkdir(parents=True)
    archive = zipped({"terraform-provider-toy_v1.2.3_x5": b"toy"})
    (folder / f"terraform-provider-toy_1.2.3_{PLATFORM}.zip").write_bytes(archive)
    assert work.init({"acme/toy": ""}, plugin_dirs=["../packed"]) == []
    assert work.find("acme/toy").executable.read_text() == "toy"


def test_a_filesystem_mirror_serves_only_what_it_includes(work, mirror):
    block = 'provider_installation {{\nfilesystem_mirror {{\npath = "{}"\n{}\n}}\n}}'
    work.configure(block.format(mirror, 'exclude = ["acme/*"]'))
    assert summaries(work.init({"acme/toy": ""})) == ["Provider not found"]
    work.configure(block.format(mirror, 'include = ["registry.opentofu.org/*/*"]'))
    assert work.init({"acme/toy": ""}) == []


def test_a_development_override_needs_no_lock_and_is_announced(work, mirror):
    build = mirror / f"registry.opentofu.org/acme/toy/1.9.0/{PLATFORM}"
    work.configure(f'provider_installation {{\ndev_overrides {{\n"acme/toy" = "{build}"\n}}\n}}')
    found = work.find("acme/toy", "> 5")
    assert (found.executable.parent, found.checksum) == (build, None)
    assert summaries(work.init({"acme/toy": ""})) == [
        "Provider development overrides are in effect"
    ]


@pytest.mark.parametrize(
    "text",
    [
        'provider "acme/toy" { version = "1.0.0" }',
        'provider "registry.opentofu.org/acme/toy" { version = "new" }',
        'provider "registry.opentofu.org/acme/toy" {}',
        'provider "registry.opentofu.org/acme/toy" { version = "1.0.0" }\n' * 2,
        "<<<<<<< HEAD\n",
    ],
)
def test_a_bad_lock_file_is_refused_with_its_line(work, mirror, text):
    (work.folder / LOCK_FILE).write_text(text)
    problem, *_ = work.init({"acme/toy": ""}, plugin_dirs=[mirror])
    assert str(problem.range).startswith(f"{LOCK_FILE}:")
    assert (work.folder / LOCK_FILE).read_text() == text


@pytest.mark.parametrize(
    ("peer", "host"), [("tofu", "registry.opentofu.org"), ("terraform", "registry.terraform.io")]
)
def test_either_tool_works_after_the_others_init(tmp_path, peer, host):
    name = f"{host}/hashicorp/null"
    ours, theirs = Installation(tmp_path / "ours"), Installation(tmp_path / "theirs")
    for each in (ours, theirs):
        (each.folder / "main.tf").write_text(
            'terraform {\nrequired_providers {\nnull = { version = ">= 3.0, < 4" }\n}\n}\n'
        )
    assert ours.init({name: ">= 3.0, < 4"}, plugin_dirs=[peers.plugin_dir()]) == []
    peers.run(peer, ours.folder, "validate")
    peers.run(peer, theirs.folder, *peers.init_args())
    assert theirs.find(name).checksum == ours.find(name).checksum
    written = (theirs.folder / LOCK_FILE).read_text()
    assert (ours.folder / LOCK_FILE).read_text().partition("\n\n")[2] == written.partition("\n\n")[
        2
    ]
    LockFile.read(theirs.folder).write(theirs.folder)
    assert (theirs.folder / LOCK_FILE).read_text() == written
    assert list(LockFile.read(theirs.folder).providers) == [source(name)]
