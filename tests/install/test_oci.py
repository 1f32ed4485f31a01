import json
from base64 import b64encode
from urllib.parse import parse_qs

import pytest

from iac_core.install.cli_config import CliConfig, OciCredentials
from iac_core.install.oci.credentials import credentials_for
from iac_core.install.oci.repository import OciRepository
from iac_core.install.platform import ARCHITECTURE, SYSTEM
from iac_core.install.registry_client import Registry
from tests.support import peers
from tests.support.certificates import Authority
from tests.support.command import iac_tui
from tests.support.configurations import call
from tests.support.folders import write
from tests.support.oci_registry import INDEX, PASSWORD, USER, descriptor, serving_oci_registry
from tests.support.registry import zipped
from tests.support.servers import Handler, Server

MODULE = "application/vnd.opentofu.modulepkg"
PROVIDER = "application/vnd.opentofu.provider"
NO_AMBIENT = "oci_default_credentials { discover_ambient_credentials = false }\n"


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    with serving_oci_registry(tmp_path_factory.mktemp("oci")) as registry:
        yield registry


@pytest.fixture
def environ(registry, tmp_path):
    login = (
        f'oci_credentials "{registry.host}" {{ username = "{USER}", password = "{PASSWORD}" }}\n'
    )
    write(tmp_path, {"cli.tfrc": NO_AMBIENT + login})
    return (
        peers.environment() | registry.environ | {"TF_CLI_CONFIG_FILE": str(tmp_path / "cli.tfrc")}
    )


def init(folder, files, environ):
    return iac_tui(write(folder, files), "init", "-no-color", environ=environ)


def test_a_module_is_found_by_tag_or_digest_as_in_opentofu(registry, environ, tmp_path):
    registry.push_image("acme/net", MODULE, zipped({"main.tf": "# new"}), "latest")
    old = registry.push_image("acme/net", MODULE, zipped({"in/main.tf": "# old"}), "v1")
    tails = {"a": "", "b": "//in?tag=v1", "c": f"//in?digest={old['digest']}"}
    text = "".join(
        f'module "{name}" {{ source = "oci://{registry.host}/acme/net{tail}" }}\n'
        for name, tail in tails.items()
    )
    finished = init(tmp_path / "ours", text, environ)
    assert finished.code == 0, finished.text
    peers.run("tofu", write(tmp_path / "theirs", text), "init", environ=environ)

    def installed(name):
        modules = tmp_path / name / ".terraform/modules"
        records = json.loads((modules / "modules.json").read_text())["Modules"]
        files = {str(path.relative_to(modules)): path.read_text() for path in modules.rglob("*.tf")}
        return sorted(records, key=lambda record: record["Key"]), files

    assert installed("ours") == installed("theirs")
    assert installed("ours")[1]["c/in/main.tf"] == "# old"


@pytest.mark.parametrize(
    ("tail", "message"),
    [
        ("other?tag=v9", "has no v9"),
        ("other", "artifact type"),
        ("other?tag=a&digest=b", "only one option"),
        ("other?ref=a", "only one option"),
        ("other?digest=md5:0", "not a valid digest"),
        ("Other:v1", "Invalid OCI repository"),
    ],
)
def test_what_is_no_module_is_refused(registry, environ, tmp_path, tail, message):
    registry.push_image("other", "application/x-other", zipped({"main.tf": ""}), "latest")
    assert message in init(tmp_path, call(source=f"oci://{registry.host}/{tail}"), environ).text


def test_a_layer_is_held_to_its_digest(registry, environ, tmp_path):
    archive = zipped({"main.tf": "# honest"})
    registry.push_image("swapped", MODULE, archive, "latest")
    digest = descriptor("", archive)["digest"].partition(":")[2]
    (stored,) = registry.storage.rglob(f"{digest}/data")
    stored.write_bytes(zipped({"main.tf": "# forged"}))
    finished = init(tmp_path, call(source=f"oci://{registry.host}/swapped"), environ)
    assert "Checksum mismatch" in finished.text
    assert not (tmp_path / ".terraform/modules/m").exists()


def test_a_wrong_password_is_denied_and_not_shown(registry, environ, tmp_path):
    config = tmp_path / "cli.tfrc"
    config.write_text(config.read_text().replace(PASSWORD, "swordfish"))
    finished = init(tmp_path, call(source=f"oci://{registry.host}/acme/net"), environ)
    assert "denied" in finished.text and "swordfish" not in finished.text


def mirror(tmp_path, template):
    with (tmp_path / "cli.tfrc").open("a") as file:
        method = f'oci_mirror {{ repository_template = "{template}", include = ["a.test/*/*"] }}'
        file.write(f"provider_installation {{ {method} }}")
    required = 'toy = { source = "a.test/acme/toy", version = "< 2.0.0" }'
    return f"terraform {{\nrequired_providers {{\n{required}\n}}\n}}"


def test_a_mirror_gives_the_lock_file_that_opentofu_writes(registry, environ, tmp_path):
    for version in ("1.0.0", "1.1.0", "2.0.0"):
        images = []
        for system in ("plan9", SYSTEM):
            archive = zipped({"terraform-provider-toy": f"{version} {system}"})
            image = registry.push_image("m/acme-toy", f"{PROVIDER}-target", archive)
            images.append(image | {"platform": {"os": system, "architecture": ARCHITECTURE}})
        registry.push_manifest("m/acme-toy", INDEX, PROVIDER, version, manifests=images)
    text = mirror(tmp_path, f"{registry.host}/m/${{namespace}}-${{type}}")
    finished = init(tmp_path / "ours", text, environ)
    assert finished.code == 0, finished.text
    peers.run("tofu", write(tmp_path / "theirs", text), "init", environ=environ)
    ours, theirs = (
        (tmp_path / name / ".terraform.lock.hcl").read_text().partition('provider "')[2]
        for name in ("ours", "theirs")
    )
    assert ours == theirs and '"1.1.0"' in ours

    template = f"-oci-mirror={registry.host}/m/{{namespace}}-{{type}}"
    lock = ("providers", "lock", template, f"-platform=plan9_{ARCHITECTURE}")
    assert iac_tui(tmp_path / "ours", *lock, environ=environ).code == 0
    locked = (tmp_path / "ours/.terraform.lock.hcl").read_text()
    assert (ours.count("h1:"), locked.count("h1:")) == (1, 2)


def test_a_template_must_tell_the_providers_apart(registry, environ, tmp_path):
    text = mirror(tmp_path, f"{registry.host}/m/${{type}}")
    assert "must use ${namespace}" in init(tmp_path, text, environ).text


def test_the_longest_prefix_chooses_the_credentials(tmp_path):
    def auth(login):
        return {"auth": b64encode(login).decode()}

    docker = {"auths": {"a.test": auth(b"d:1"), "a.test/team": auth(b"d:2:3")}, "credsStore": "x"}
    helper = '#!/bin/sh\necho "{\\"Username\\": \\"$1\\", \\"Secret\\": \\"$(cat)\\"}"'
    files = {
        ".tofurc": 'oci_credentials "a.test" { username = "own", password = "0" }',
        ".docker/config.json": json.dumps(docker),
        "docker-credential-x": helper,
    }
    (write(tmp_path, files) / "docker-credential-x").chmod(0o700)
    config = CliConfig.load({"HOME": str(tmp_path), "PATH": f"{tmp_path}:/bin"}, tmp_path)
    assert credentials_for("a.test", "team/m", config) == OciCredentials("d", "2:3")
    assert credentials_for("a.test", "teams/m", config) == OciCredentials("own", "0")
    assert credentials_for("b.test", "m", config) == OciCredentials("get", "https://b.test")


class _WithTokens(Handler):
    """Wants a token from its own token service, pages its tags, and keeps its blobs elsewhere."""

    def do_POST(self):
        self.grant(parse_qs(self.body().decode())["refresh_token"] == ["r"])

    def grant(self, is_right):
        self.reply(200 if is_right else 401, {}, b'{"access_token": "granted"}')

    def do_GET(self):
        server, given = self.server, self.headers["Authorization"]
        if self.path == "/token?service=s&scope=repository%3Am%3Apull":
            self.grant(given == "Basic dTpw")
        elif self.path == "/elsewhere":
            self.reply(400 if given else 200, {}, b"blob")
        elif given != "Bearer granted":
            self.reply(
                401, {"WWW-Authenticate": f'Bearer realm="{server.url}/token",service="s"'}, b""
            )
        elif "/blobs/" in self.path:
            self.reply(307, {"Location": f"{server.elsewhere.url}/elsewhere"}, b"")
        elif "last" in self.path:
            self.reply(200, {}, b'{"tags": ["b"]}')
        else:
            self.reply(200, {"Link": '</v2/m/tags/list?last=a>; rel="next"'}, b'{"tags": ["a"]}')


@pytest.mark.parametrize("login", ['username = "u", password = "p"', 'refresh_token = "r"'])
def test_a_token_is_fetched_for_every_page_and_stays_with_its_host(tmp_path, login):
    authority = Authority(tmp_path)
    tls = authority.server_context()
    with Server(_WithTokens, tls) as server, Server(_WithTokens, tls) as server.elsewhere:
        write(tmp_path, {".tofurc": f'oci_credentials "{server.host}" {{ {login} }}'})
        environ = {"HOME": str(tmp_path), "SSL_CERT_FILE": str(authority.certificate)}
        repository = OciRepository(f"{server.host}/m", Registry(CliConfig.load(environ, tmp_path)))
        assert list(repository.tags()) == ["a", "b"]
        repository.download(descriptor("", b"blob")["digest"], tmp_path / "got", lambda *_: None)
    assert (tmp_path / "got").read_bytes() == b"blob"
