import base64
import hashlib
import json
import shutil

import pytest

from iac_core.addresses.providers import OPENTOFU_REGISTRY, TERRAFORM_REGISTRY
from tests.support import peers
from tests.support.configurations import block, call, init, load_installed
from tests.support.folders import write
from tests.support.module_hosts import GIT_ENVIRON, ModuleHost, commit, git, tarred
from tests.support.registry import LoopbackRegistry, zipped

NET = "modules.test/acme/net/any"


def marked(label, path="main.tf"):
    """The files of a module that can be told by the name of its output."""
    return {path: block(f'output "{label}"', "value = path.module")}


@pytest.fixture
def host():
    with ModuleHost() as server:
        yield server


class Folder:
    def __init__(self, path, host):
        self.path = path / "project"
        hosts = "modules.test", OPENTOFU_REGISTRY, TERRAFORM_REGISTRY
        write(path, {"cli.tfrc": host.standing_for(*hosts)})
        self.environ = {**GIT_ENVIRON, "TF_CLI_CONFIG_FILE": str(path / "cli.tfrc")}

    def init(self, source=None, *lines, **options):
        """The label of the module installed as module.m, or else the one error."""
        if source:
            write(self.path, call(*lines, source=source))
        return self._outcome(*init(self.path, environ=self.environ, **options))

    def plan(self):
        return self._outcome(*load_installed(self.path))

    def _outcome(self, configuration, diagnostics):
        if diagnostics:
            (found,) = diagnostics
            assert found.range.source.name == "main.tf"
            return f"{found.summary}: {found.detail}"
        (label,) = configuration.modules["m",].module.outputs
        return label

    def tofu(self, *arguments):
        environ = peers.environment() | self.environ
        return peers.run("tofu", self.path, *arguments, environ=environ).stdout

    def records(self):
        manifest = json.loads((self.path / ".terraform/modules/modules.json").read_text())
        return sorted(manifest["Modules"], key=lambda record: record["Key"])


@pytest.fixture
def folder(tmp_path, host):
    return Folder(tmp_path, host)


def publish(host, *versions):
    for version in versions:
        label = "v" + version.replace(".", "_")
        host.publish("acme/net/any", version, host.serve(f"/{version}.zip", zipped(marked(label))))


def test_a_module_that_is_new_or_changed_asks_for_init(folder):
    write(folder.path, {"main.tf": call(), **marked("m", "m/a.tf"), **marked("n", "n/a.tf")})
    assert folder.plan().startswith("Module not installed")
    assert folder.init() == folder.plan() == "m"
    write(folder.path, call(source="./n"))
    assert "iac-tui init" in folder.plan()
    assert folder.init() == folder.plan() == "n"


def test_init_mends_a_damaged_manifest_and_a_missing_folder(folder, host):
    publish(host, "1.0.0")
    folder.init(NET)
    shutil.rmtree(folder.path / ".terraform/modules/m")
    assert folder.plan().startswith("Module not installed")
    assert folder.init() == "v1_0_0"
    write(folder.path, {".terraform/modules/modules.json": "{"})
    assert folder.plan().startswith("Module not installed")
    assert folder.init() == folder.plan() == "v1_0_0"


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        ("null", "v1_10_0"),
        ('"~> 1.2.0"', "v1_2_3"),
        ('"2.0.0-rc1"', "v2_0_0-rc1"),
        ('">= 2"', "No suitable module version"),
    ],
)
def test_the_newest_allowed_release_is_installed(folder, host, version, expected):
    publish(host, "1.2.3", "1.10.0", "2.0.0-rc1", "1.9.0", "nightly")
    assert folder.init(NET, f"version = {version}").startswith(expected)


def test_an_installed_version_stays_until_upgrade_or_a_constraint_rules_it_out(folder, host):
    publish(host, "1.0.0")
    folder.init(NET)
    publish(host, "1.1.0")
    host.requests.clear()
    assert (folder.init(), host.requests) == ("v1_0_0", [])
    assert folder.init(upgrade=True) == "v1_1_0"
    write(folder.path, call('version = "< 1.1"', source=NET))
    assert folder.plan().startswith("Module not installed")
    assert folder.init() == "v1_0_0"


def test_a_failed_upgrade_leaves_what_was_installed(folder, host):
    publish(host, "1.0.0")
    folder.init(NET)
    host.publish("acme/net/any", "1.1.0", host.serve("/broken.zip", b"no archive"))
    assert folder.init(upgrade=True).startswith("Archive refused")
    assert folder.plan() == "v1_0_0"


@pytest.mark.parametrize("in_header", [True, False])
def test_a_location_may_be_relative_and_its_subfolder_joins_the_users(folder, host, in_header):
    host.serve("/files/net", tarred(marked("inner", "net-1.0/modules/a/main.tf")))
    host.publish("acme/net/any", "1.0.0", "/files/net//*?archive=tar.gz", in_header=in_header)
    assert folder.init("acme/net/any//modules/a") == folder.plan() == "inner"


def test_a_registry_is_found_by_service_discovery(folder, tmp_path):
    with LoopbackRegistry(tmp_path) as registry:
        base = "/v1/modules/acme/net/any"
        registry.routes[f"{base}/versions"] = {"modules": [{"versions": [{"version": "v1.0.0"}]}]}
        registry.routes[f"{base}/v1.0.0/download"] = {"location": "./net.zip"}
        registry.routes[f"{base}/v1.0.0/net.zip"] = zipped(marked("net"))
        folder.environ |= registry.environ
        assert folder.init(f"{registry.host}/acme/net/any", 'version = "1.0.0"') == "net"


def test_what_terraform_installed_from_its_own_registry_is_accepted(folder, host):
    publish(host, "1.0.0")
    folder.init("acme/net/any", default_host=TERRAFORM_REGISTRY)
    assert folder.records()[1]["Source"] == f"{TERRAFORM_REGISTRY}/acme/net/any"
    assert folder.plan() == "v1_0_0"


def test_a_token_goes_to_its_registry_and_not_to_the_archives_host(folder, host):
    folder.environ["TF_TOKEN_modules_test"] = "t0ken"
    with ModuleHost() as other:
        host.publish("acme/net/any", "1.0.0", other.serve("/net.zip", zipped(marked("net"))))
        assert folder.init(NET) == "net"
    assert {authorization for _, authorization in host.requests} == {"Bearer t0ken"}
    assert other.requests == [("/net.zip", None)]


@pytest.mark.parametrize(("wanted", "sent"), [(True, "Bearer t0ken"), (False, None)])
def test_a_registry_may_ask_for_its_token_at_an_archive_of_any_name(folder, host, wanted, sent):
    folder.environ["TF_TOKEN_modules_test"] = "t0ken"
    with ModuleHost() as other:
        url = other.serve("/blob", zipped(marked("net")))
        host.publish("acme/net/any", "1.0.0", url)
        answer = {"location": url, "use_registry_credentials": wanted}
        host.serve("/v1/acme/net/any/1.0.0/download", json.dumps(answer).encode())
        assert folder.init(NET) == "net"
    assert other.requests == [("/blob", sent)]


def test_a_package_is_downloaded_once_for_all_its_calls(folder, host):
    publish(host, "1.0.0")
    write(folder.path, call(source=NET) + call(name="n", source=NET))
    assert folder.init() == "v1_0_0"
    assert len(host.requests) == 3
    assert (folder.path / ".terraform/modules/n/main.tf").is_file()


def test_a_registry_may_not_name_a_local_folder(folder, host, tmp_path):
    host.publish("acme/net/any", "1.0.0", f"file://{tmp_path}")
    assert folder.init(NET).startswith("Invalid answer from server")
    assert folder.init("modules.test/acme/none/any").startswith("Module not found")


def test_a_downloaded_module_that_calls_itself_is_refused(folder, host):
    host.publish("acme/net/any", "1.0.0", host.serve("/a.zip", zipped({"a.tf": call(source=NET)})))
    write(folder.path, call(source=NET))
    (found,) = init(folder.path, environ=folder.environ)[1]
    assert "recursion" in found.detail


def test_a_module_name_cannot_lead_out_of_the_data_folder(folder, host):
    url = host.serve("/net.zip", zipped(marked("net")))
    write(folder.path, {"main.tf": call(name="../../kept", source=url), "kept/a.txt": ""})
    assert init(folder.path, environ=folder.environ)[1]
    assert [path.name for path in (folder.path / "kept").iterdir()] == ["a.txt"]


def test_an_archive_is_held_to_its_checksum(folder, host):
    archive = zipped(marked("net"))
    url = host.serve("/net.zip", archive)
    assert folder.init(f"{url}?checksum=sha256:{'0' * 64}").startswith("Checksum mismatch")
    digest = hashlib.sha256(archive).hexdigest()
    assert folder.init(f"{url}?sig=a%2Fb&checksum=sha256:{digest}") == "net"
    assert host.requests[-1][0] == "/net.zip?sig=a%2Fb"


def test_a_page_may_name_the_real_source(folder, host):
    url = host.serve("/net.tgz", tarred(marked("net", "a/b/main.tf")))
    page = host.serve("/page", f'<meta name="terraform-get" content="{url}//a">'.encode())
    assert folder.init(f"{page}//b") == folder.plan() == "net"
    endless = host.serve("/loop", headers={"X-Terraform-Get": "./loop"})
    assert "too many times" in folder.init(endless)


def test_a_login_comes_from_the_address_or_netrc_and_is_never_shown(folder, host, tmp_path):
    def basic(login):
        return "Basic " + base64.b64encode(login).decode()

    url = host.serve("/net.zip", zipped(marked("net")))
    write(tmp_path, {"netrc": "machine 127.0.0.1 login ci password p@ss"})
    folder.environ["NETRC"] = str(tmp_path / "netrc")
    folder.init(url)
    assert host.requests[-1][1] == basic(b"ci:p@ss")
    events = []
    missing = host.url.replace("//", "//me:hunter2@") + "/none.zip?token=hunter2"
    said = folder.init(missing, sink=events.append)
    assert host.requests[-1][1] == basic(b"me:hunter2")
    assert "404" in said
    assert events
    assert "hunter2" not in said + str(events)


@pytest.fixture
def repository(tmp_path):
    path = tmp_path / "repository"
    commit(path, marked("first") | marked("inner", "sub/main.tf"), tag="v1")
    git(path, "checkout", "--quiet", "-b", "feature/x")
    commit(path, marked("branch"))
    git(path, "checkout", "--quiet", "main")
    commit(path, marked("newest"))
    return path


@pytest.mark.parametrize(
    ("tail", "expected"),
    [
        ("", "newest"),
        ("?ref=v1", "first"),
        ("?ref=feature/x", "branch"),
        ("?ref=v1&depth=1", "first"),
        ("//sub?ref=v1", "inner"),
        ("//none", "Module subdirectory not found"),
        ("?ref=none", "Cannot fetch module"),
        ("?ref=sub", "Cannot fetch module"),
        ("?ref=--orphan=x", "Invalid git source"),
        ("?depth=--bare", "Invalid git source"),
        ("?sshkey=!", "Invalid git source"),
    ],
)
def test_a_git_source_chooses_revision_and_folder(folder, repository, tail, expected):
    assert folder.init(f"git::file://{repository}{tail}").startswith(expected)


def test_a_git_ref_may_be_a_commit_and_submodules_come_along(folder, repository, tmp_path):
    outer = tmp_path / "outer"
    commit(outer, {"README": ""})
    git(outer, "submodule", "--quiet", "add", str(repository), "inner")
    wanted = commit(outer, {})
    git(outer, "rm", "--quiet", "inner")
    commit(outer, {})
    assert folder.init(f"git::file://{outer}//inner?ref={wanted}") == "newest"


def test_either_tool_works_after_the_others_init(folder, host, repository):
    publish(host, "1.0.0")
    sources = {
        "m": NET,
        "plain": "acme/net/any",
        "git": f"git::file://{repository}//sub?ref=v1",
        "archive": f"{host.url}/1.0.0.zip",
        "absolute": str(repository),
        "local": "./a/../local",
        "linked": "./link",
    }
    files = {"main.tf": "".join(call(name=name, source=text) for name, text in sources.items())}
    write(folder.path, files | {"local/main.tf": call(source=NET)})
    (folder.path / "link").symlink_to("local")
    folder.tofu("init")
    assert folder.plan() == "v1_0_0"
    theirs = folder.records()
    shutil.rmtree(folder.path / ".terraform")
    folder.init()
    assert folder.records() == theirs
    assert "No changes" in folder.tofu("plan")
