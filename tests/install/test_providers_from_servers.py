import shutil

import pytest

from iac_core.install import registry_client as client
from iac_core.install.platform import PLATFORM
from iac_core.install.providers.locked_versions import LOCK_FILE
from tests.support import peers
from tests.support.installing import Installation
from tests.support.registry import LoopbackRegistry, zipped


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "_FIRST_PAUSE", 0)
    with LoopbackRegistry(tmp_path) as server:
        server.paths = server.publish("acme/toy", "1.0.0", b"toy")
        server.toy = f"{server.host}/acme/toy"
        yield server


@pytest.fixture
def work(tmp_path, server):
    return Installation(tmp_path / "work", server.environ)


def refusal(work, name):
    (problem,) = work.init({name: ""})
    assert problem.is_error
    assert not (work.folder / LOCK_FILE).exists()
    assert not list(work.folder.rglob("terraform-provider-*"))
    return problem


def downloads(server):
    return [path for path, _ in server.requests].count(server.paths["archive"])


def test_a_signed_release_is_installed_and_locked_for_every_platform(work, server):
    assert work.init({server.toy: ""}) == []
    assert work.find(server.toy).executable.read_bytes() == b"toy"
    assert sorted(h[:3] for h in work.locked(server.toy).hashes) == ["h1:", "zh:", "zh:"]
    size = len(server.routes[server.paths["archive"]])
    assert (work.events[-1].done, work.events[-1].total) == (size, size)


ELSEWHERE = f"h1:{'A' * 43}="


def test_the_registrys_checksums_for_other_platforms_are_locked(work, server):
    download = server.routes[server.paths["download"]]
    download["packages"] = {PLATFORM: {"hashes": []}, "plan9_mips": {"hashes": [ELSEWHERE, 'h1:"']}}
    assert refusal(work, server.toy).summary == "Wrong provider checksum"
    download["packages"][PLATFORM]["hashes"] = [f"zh:{download['shasum']}"]
    assert work.init({server.toy: ""}) == []
    hashes = work.locked(server.toy).hashes
    assert ELSEWHERE in hashes and len(hashes) == 4


@pytest.mark.parametrize("trusted", [True, False])
def test_only_a_trusted_mirrors_other_checksums_are_locked(work, server, trusted):
    mirror = f'url = "{server.mirror_url}"\ntrust_all_hashes = {str(trusted).lower()}'
    work.configure(f"provider_installation {{\nnetwork_mirror {{\n{mirror}\n}}\n}}")
    release = server.routes["/mirror/registry.opentofu.org/acme/toy/1.0.0.json"]
    release["archives"]["plan9_mips"] = {"url": "x", "hashes": [ELSEWHERE]}
    assert work.init({"acme/toy": ""}) == []
    assert (ELSEWHERE in work.locked("acme/toy").hashes) == trusted


def test_what_is_installed_needs_no_network(work, server):
    work.init({server.toy: ""})
    server.requests.clear()
    assert work.init({server.toy: ""}) == []
    assert server.requests == []


def test_an_archive_other_than_the_signed_one_is_refused(work, server):
    server.routes[server.paths["archive"]] = zipped({"terraform-provider-toy": b"other"})
    assert refusal(work, server.toy).summary == "Wrong provider checksum"


def test_a_checksum_that_is_not_in_the_signed_list_is_refused(work, server):
    server.routes[server.paths["download"]]["shasum"] = "1" * 64
    assert refusal(work, server.toy).summary == "Wrong provider checksum"


@pytest.mark.parametrize("part", ["sums", "signature"])
def test_a_signature_that_does_not_fit_is_refused(work, server, part):
    server.routes[server.paths[part]] = b"\n" + server.routes[server.paths[part]]
    assert refusal(work, server.toy).summary == "Wrong provider signature"


def test_a_release_without_keys_is_refused(work, server):
    server.routes[server.paths["download"]]["signing_keys"] = {"gpg_public_keys": None}
    assert refusal(work, server.toy).summary == "Wrong provider signature"


def test_a_release_that_was_replaced_since_it_was_locked_is_refused(work, server):
    work.init({server.toy: ""})
    shutil.rmtree(work.folder / ".terraform")
    server.publish("acme/toy", "1.0.0", b"replaced")
    (problem,) = work.init({server.toy: ""}, upgrade=True)
    assert problem.summary == "Wrong provider checksum"


def test_busy_servers_and_broken_downloads_are_retried(work, server):
    path = server.paths["archive"]
    archive = server.routes[path]
    cut_off = (200, {"Content-Length": len(archive)}, archive[:20])
    server.routes[path] = [(503, {}, b""), cut_off, archive]
    assert work.init({server.toy: ""}) == []
    assert downloads(server) == 3


def test_a_busy_server_is_left_alone_for_as_long_as_it_asks(work, server, monkeypatch):
    pauses, path = [], server.paths["archive"]
    monkeypatch.setattr(client.time, "sleep", pauses.append)
    server.routes[path] = [(429, {"Retry-After": 17}, b""), server.routes[path]]
    assert work.init({server.toy: ""}) == []
    assert 17 in pauses


def test_retries_end_and_the_error_hides_the_query(work, server):
    server.routes[server.paths["download"]]["download_url"] += "?signature=hunter2"
    server.routes[server.paths["archive"]] = (503, {}, b"")
    detail = refusal(work, server.toy).detail
    assert "503" in detail
    assert "hunter2" not in detail


def test_a_stopped_download_leaves_nothing_behind(work, server):
    (problem,) = work.init({server.toy: ""}, give_up=lambda: downloads(server) > 0)
    assert problem.summary == "Initialisation was stopped"
    assert not list(work.folder.rglob("*unpacking*"))


def test_an_answer_that_breaks_the_protocol_is_named(work, server):
    server.routes[server.paths["download"]] = b"<html>"
    assert refusal(work, server.toy).summary == "Invalid answer from server"


def test_an_untrusted_certificate_is_refused(work, server):
    del work.environ["SSL_CERT_FILE"]
    assert "certificate" in refusal(work, server.toy).detail


def test_a_token_goes_only_to_its_own_host(work, server, tmp_path):
    server.token = "hunter2"
    assert "TF_TOKEN_" in refusal(work, server.toy).detail
    work.configure(f'credentials "{server.host}" {{ token = "hunter2" }}')
    with LoopbackRegistry(tmp_path) as other:
        download = server.paths["download"]
        other.routes = {path: server.routes[path] for path in server.paths.values()}
        other.routes["/moved"] = other.routes[download]
        server.routes[download] = (302, {"Location": f"{other.url}/moved"}, b"")
        assert work.init({server.toy: ""}) == []
    assert [token for _, token in other.requests] == [None] * 4


def test_a_host_block_stands_in_for_discovery(work, server):
    server.token = "hunter2"
    work.environ["TF_TOKEN_my__registry_test"] = "hunter2"
    work.configure(
        f'host "my-registry.test" {{\nservices = {{ "providers.v1" = "{server.url}/v1/providers" }}'
        "\n}\nprovider_installation {\ndirect {}\n}"
    )
    assert work.init({"my-registry.test/acme/toy": ""}) == []


def test_a_network_mirror_is_used_and_its_checksums_are_checked(work, server):
    work.configure(
        f'provider_installation {{\nnetwork_mirror {{ url = "{server.mirror_url}" }}\n}}'
    )
    archive = server.routes[server.paths["archive"]]
    server.routes[server.paths["archive"]] = [zipped({"terraform-provider-toy": b"x"}), archive]
    assert refusal(work, "acme/toy").summary == "Wrong provider checksum"
    assert work.init({"acme/toy": ""}) == []
    assert work.find("acme/toy").version == "1.0.0"


def test_the_plugin_cache_saves_a_download_only_when_the_lock_file_vouches(server, tmp_path):
    environ = server.environ | {"TF_PLUGIN_CACHE_DIR": str(tmp_path / "cache")}
    first, locked, unlocked = (Installation(tmp_path / name, environ) for name in "abc")
    first.init({server.toy: ""})
    shutil.copy(first.folder / LOCK_FILE, locked.folder)
    assert locked.init({server.toy: ""}) == []
    assert downloads(server) == 1
    assert locked.find(server.toy).executable.resolve().is_relative_to(tmp_path / "cache")
    assert unlocked.init({server.toy: ""}) == []
    assert downloads(server) == 2


def test_opentofu_makes_the_same_lock_file_from_the_same_registry(work, server, tmp_path):
    server.publish("acme/null", "3.3.0", peers.provider_binary("null").read_bytes())
    name = f"{server.host}/acme/null"
    theirs = Installation(tmp_path / "theirs")
    for each in (work, theirs):
        (each.folder / "main.tf").write_text(
            f'terraform {{\nrequired_providers {{\nnull = {{ source = "{name}" }}\n}}\n}}\n'
        )
    assert work.init({name: ""}) == []
    peers.run("tofu", work.folder, "validate")
    peers.run("tofu", theirs.folder, "init", environ=peers.environment() | server.environ)
    assert work.locked(name) == theirs.locked(name)
    assert work.find(name).checksum == theirs.find(name).checksum
