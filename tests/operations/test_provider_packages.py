"""`providers lock` and `providers mirror` write what OpenTofu writes."""

import socket
import struct
import threading

import pytest

from tests.support import peers
from tests.support.command import iac_tui
from tests.support.registry import LoopbackRegistry, zipped

PLATFORMS = ("darwin_arm64", "windows_amd64")
FLAGS = [f"-platform={platform}" for platform in PLATFORMS]
LOCK = ".terraform.lock.hcl"
MAIN = """
terraform {
  required_providers {
    toy = { source = "%(host)s/acme/toy", version = "%(toy)s" }
    ball = { source = "%(host)s/acme/ball" }
  }
}
resource "terraform_data" "a" {}
"""


class Work:
    def __init__(self, folder, registry):
        self.registry = registry
        self.ours, self.theirs = folder / "ours", folder / "theirs"
        self.environ = peers.environment() | peers.LOOPBACK_ONLY | registry.environ
        self.environ["TF_REGISTRY_DISCOVERY_RETRY"] = "0"
        self.paths = {
            (name, version): registry.publish(f"acme/{name}", version, b"binary", PLATFORMS)
            for name, version in [("toy", "1.0.0"), ("toy", "1.1.0"), ("ball", "2.0.0")]
        }
        self.require("~> 1.0")

    def require(self, toy):
        for folder in self.ours, self.theirs:
            folder.mkdir(exist_ok=True)
            (folder / "main.tf").write_text(MAIN % {"host": self.registry.host, "toy": toy})

    def run(self, *words):
        return iac_tui(self.ours, *words, environ=self.environ)

    def both(self, *words):
        peers.run("tofu", self.theirs, *words, environ=self.environ)
        done = self.run(*words)
        assert done.code == 0, done.text
        return done


@pytest.fixture
def work(tmp_path):
    with LoopbackRegistry(tmp_path) as registry:
        yield Work(tmp_path, registry)


def locks(folder):
    return (folder / LOCK).read_text().partition("\nprovider")[2]


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_locking_adds_each_platform_and_keeps_the_locked_version(work):
    work.require("1.0.0")
    work.both("providers", "lock", f"{work.registry.host}/acme/toy")
    assert locks(work.ours) == locks(work.theirs)
    work.require("~> 1.0")
    assert "updated the lock file" in work.both("providers", "lock", *FLAGS).out
    assert locks(work.ours) == locks(work.theirs)
    assert locks(work.ours).count("h1:") == 5 and "1.1.0" not in locks(work.ours)
    assert "no need for changes" in work.run("providers", "lock", *FLAGS).out
    assert not (work.ours / ".terraform/providers").exists()


def test_a_mirror_is_opentofus_and_serves_as_either_kind(work):
    work.both("providers", "mirror", *FLAGS, "mirror")
    assert files(work.ours / "mirror") == files(work.theirs / "mirror") != {}
    work.both("providers", "lock", "-fs-mirror=mirror", *FLAGS)
    assert locks(work.ours) == locks(work.theirs)


def test_locking_from_a_network_mirror_gives_opentofus_checksums(work):
    for folder in work.ours, work.theirs:
        (folder / "main.tf").write_text(MAIN % {"host": "registry.opentofu.org", "toy": "1.0.0"})
    work.both("providers", "lock", f"-net-mirror={work.registry.mirror_url}", *FLAGS)
    assert locks(work.ours) == locks(work.theirs)


def test_a_mirror_follows_the_lock_file_and_indexes_what_it_had(work):
    work.require("1.0.0")
    work.run("providers", "lock")
    work.require("~> 1.0")
    toy = work.ours / "mirror" / work.registry.host / "acme/toy"
    work.run("providers", "mirror", "mirror")
    assert "1.1.0" not in (toy / "index.json").read_text()
    work.run("providers", "mirror", "-lock-file=false", "mirror")
    assert all(version in (toy / "index.json").read_text() for version in ("1.0.0", "1.1.0"))


@pytest.mark.parametrize("words", [["lock"], ["mirror", "mirror"]])
def test_a_package_with_the_wrong_checksum_is_neither_locked_nor_mirrored(work, words):
    archive = work.paths["toy", "1.1.0"]["archive"]
    work.registry.routes[archive] = zipped({"terraform-provider-toy": b"another"})
    done = work.run("providers", *words)
    assert done.code == 1 and "Wrong provider checksum" in done.err
    assert not [path for path in files(work.ours) if "toy" in str(path) or path.name == LOCK]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["-platform=linux"], "Invalid target platform"),
        (["-platform=../../a_b"], "Invalid target platform"),
        (["-platform=plan9_arm", *FLAGS], "no package for plan9_arm"),
        (["acme/other"], "does not require"),
        (["-fs-mirror=a", "-net-mirror=https://127.0.0.1:9/"], "cannot be used with"),
        (["-net-mirror=http://127.0.0.1:9/"], "needs an https address"),
    ],
)
def test_a_mistake_leaves_no_lock_file(work, words, said):
    done = work.run("providers", "lock", *words)
    assert done.code == 1 and said in done.err
    assert not (work.ours / LOCK).exists()


def test_a_status_is_named_as_terragrunts_provider_cache_expects(work):
    work.registry.routes[work.paths["toy", "1.1.0"]["download"]] = (423, {}, b"")
    assert "423 Locked" in work.run("init").err


def test_a_broken_connection_is_worded_as_the_wrappers_retry_rules_expect(work):
    def reset():
        for _ in range(2):
            connection, _ = listener.accept()
            connection.recv(4096)
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            connection.close()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=reset, daemon=True).start()
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        work.registry.routes["/.well-known/terraform.json"] = {"providers.v1": address}
        said = work.run("init").err
    assert "Error: Failed to query available provider packages" in said
    assert "read: connection reset by peer" in said
