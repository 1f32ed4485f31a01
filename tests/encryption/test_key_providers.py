"""What holds of every key provider, on its real service or a stand-in on loopback."""

import json
import os
from base64 import b64decode
from contextlib import ExitStack

import boto3
import pytest

from iac_core.diagnostics import DiagnosticError
from tests.support import peers
from tests.support.encryption import encryption, keyed, program, target
from tests.support.key_services import CloudKms, KeyVault, key_server
from tests.support.states import add, names

GCP_RING = "projects/p/locations/global/keyRings/r"
# OpenTofu speaks gRPC to Cloud KMS, and the stand-in does not.
SHARED_WITH_OPENTOFU = ["aws_kms", "azure_vault", "azure_hsm", "openbao", "external"]
with_opentofu = pytest.mark.parametrize("new_key", SHARED_WITH_OPENTOFU, indirect=True)


@pytest.fixture
def aws_kms(moto, folder):
    folder.environ = peers.environment(moto)
    kms = boto3.Session("test", "test", region_name="eu-west-1").client("kms", endpoint_url=moto)

    def block(name, *more):
        id = kms.create_key()["KeyMetadata"]["KeyId"]
        endpoints = f'endpoints {{ sts = "{moto}" }}'
        return keyed(
            "aws_kms", name, f'kms_key_id = "{id}"', 'key_spec = "AES_256"', endpoints, *more
        )

    return block


@pytest.fixture
def openbao(vault, folder):
    folder.environ |= {"VAULT_ADDR": vault.url, "BAO_TOKEN": vault.token}

    def block(name):
        key = os.urandom(4).hex()
        assert vault.accepts("POST", f"v1/transit/keys/{key}")
        return keyed("openbao", name, f'key_name = "{key}"', "key_length = 16")

    return block


@pytest.fixture
def external():
    return lambda name: keyed("external", name, f"command = {program('keys', os.urandom(4).hex())}")


@pytest.fixture
def stand_in(folder, tmp_path, monkeypatch):
    """Starts the stand-in for a cloud's key service."""
    with ExitStack() as servers:

        def start(handler):
            server = servers.enter_context(key_server(handler, tmp_path / "service"))
            folder.environ |= peers.LOOPBACK_ONLY | server.environ
            # Azure's library runs the CLI in this process's own environment.
            for name in ("PATH", "AZ_TOKEN"):
                monkeypatch.setenv(name, server.environ[name])
            return server

        yield start


@pytest.fixture
def azure_vault(stand_in):
    def block(name, *more):
        uri = f'vault_uri = "https://inside.test:{block.server.server_port}/"'
        key = f'vault_key_name = "{block.server.rotate(os.urandom(4).hex())}"'
        return keyed("azure_vault", name, uri, key, "key_length = 32", *more)

    block.server = stand_in(KeyVault)
    return block


@pytest.fixture
def azure_hsm(azure_vault):
    return lambda name: azure_vault(name, "symmetric = true", "symmetric_key_size = 256")


@pytest.fixture
def gcp_kms(stand_in):
    def block(name, *more):
        key = block.server.rotate(f"{GCP_RING}/cryptoKeys/{os.urandom(4).hex()}")
        return keyed("gcp_kms", name, f'kms_encryption_key = "{key}"', "key_length = 32", *more)

    block.server = stand_in(CloudKms)
    return block


@pytest.fixture(params=["azure_vault", "gcp_kms"])
def cloud_key(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=[*SHARED_WITH_OPENTOFU, "gcp_kms"])
def new_key(request):
    """Makes a key in the service, and gives the blocks that use it under a name."""
    return request.getfixturevalue(request.param)


@with_opentofu
def test_each_tool_reads_what_the_other_encrypted(folder, new_key):
    add(
        folder.configure(encryption(new_key("a"), target("state"))).state_manager(),
        "terraform_data.ours",
    )
    assert b"terraform_data" not in (folder.path / "terraform.tfstate").read_bytes()
    with folder.tofu_applying():
        pass
    assert names(folder.state_manager().read()) == ["terraform_data.ours", "terraform_data.theirs"]


def test_a_fallback_rotates_the_key_and_the_old_one_is_then_refused(folder, new_key):
    old, new = new_key("a"), new_key("b")
    add(folder.configure(encryption(old, target("state"))).state_manager(), "t.a")
    add(
        folder.configure(
            encryption(old, new, target("state", "aes_gcm.b", "aes_gcm.a"))
        ).state_manager()
    )
    folder.configure(encryption(new, target("state", "aes_gcm.b")))
    assert names(folder.state_manager().read()) == ["t.a"]
    with pytest.raises(DiagnosticError, match="No configured key"):
        folder.configure(encryption(old, target("state"))).state_manager().read()


def test_another_key_under_the_same_name_is_refused(folder, openbao):
    add(folder.configure(encryption(openbao("a"), target("state"))).state_manager(), "t.a")
    with pytest.raises(DiagnosticError, match=r"key_provider.openbao.a: OpenBao refused"):
        folder.configure(encryption(openbao("a"), target("state"))).state_manager().read()


@with_opentofu
def test_a_key_may_be_chained_into_pbkdf2(folder, new_key):
    source = new_key("b")
    type = source.split('"')[1]
    chained = keyed("pbkdf2", "a", f"chain = key_provider.{type}.b", "iterations = 200000")
    add(
        folder.configure(encryption(source, chained, target("state"))).state_manager(),
        "terraform_data.a",
    )
    assert folder.listed() == names(folder.state_manager().read()) == ["terraform_data.a"]


def test_a_denied_request_says_so_and_shows_no_token(folder, openbao):
    add(folder.configure(encryption(openbao("a"), target("state"))).state_manager(), "t.a")
    stored = (folder.path / "terraform.tfstate").read_bytes()
    folder.environ["BAO_TOKEN"] = "hunter2"
    with pytest.raises(DiagnosticError, match="denied the request") as refusal:
        add(folder.state_manager(), "t.b")
    assert "hunter2" not in str(refusal.value)
    assert (folder.path / "terraform.tfstate").read_bytes() == stored


def test_a_key_that_the_service_lacks_stores_nothing(folder, aws_kms):
    absent = keyed("aws_kms", "a", 'kms_key_id = "alias/absent"', 'key_spec = "AES_128"')
    with pytest.raises(DiagnosticError, match=r"Cannot encrypt the state.*NotFound"):
        add(folder.configure(encryption(absent, target("state"))).state_manager(), "t.a")
    assert folder.configure("").state_manager().read().is_empty


def test_a_key_that_the_service_has_rotated_still_decrypts(folder, openbao, vault):
    blocks = openbao("a")
    add(folder.configure(encryption(blocks, target("state"))).state_manager(), "t.a")
    key = blocks.partition('key_name = "')[2][:8]
    assert vault.accepts("POST", f"v1/transit/keys/{key}/rotate")
    assert names(folder.state_manager().read()) == ["t.a"]


def encrypted(folder, blocks):
    """Stores a state under the key, and gives the key provider's stored metadata."""
    add(folder.configure(encryption(blocks, target("state"))).state_manager(), "t.a")
    (metadata,) = json.loads((folder.path / "terraform.tfstate").read_text())["meta"].values()
    return json.loads(b64decode(metadata))


def test_a_cloud_key_that_has_a_new_version_still_decrypts(folder, cloud_key):
    encrypted(folder, cloud_key("a"))
    cloud_key.server.rotate(*cloud_key.server.keys)
    assert names(folder.state_manager().read()) == ["t.a"]


def test_a_cloud_s_denial_shows_no_token_and_is_no_empty_state(folder, cloud_key, monkeypatch):
    encrypted(folder, cloud_key("a"))
    folder.environ["GOOGLE_OAUTH_ACCESS_TOKEN"] = "hunter2"
    monkeypatch.setenv("AZ_TOKEN", "hunter2")
    with pytest.raises(DiagnosticError, match=r"denied the request \(401\): Bearer \*\*\* is not"):
        folder.state_manager().read()


def test_a_vault_gets_a_token_only_for_its_own_domain_and_tenant(folder, azure_vault):
    server = azure_vault.server
    encrypted(folder, azure_vault("a"))
    assert f"--resource {server.resource} --tenant vault-tenant" in server.az_log.read_text()
    server.resource, server.tokens = "https://management.test", []
    with pytest.raises(DiagnosticError, match="for its own domain"):
        folder.state_manager().read()
    assert not server.tokens


def test_cloud_kms_binds_the_key_to_its_authenticated_data(folder, gcp_kms):
    blocks = gcp_kms("a", 'additional_authenticated_data = "b25l"')
    assert list(encrypted(folder, blocks)) == ["ciphertext"]
    assert names(folder.state_manager().read()) == ["t.a"]
    folder.configure(encryption(blocks.replace("b25l", "dHdv"), target("state")))
    with pytest.raises(DiagnosticError, match=r"Cloud KMS refused.*does not fit"):
        folder.state_manager().read()


def test_aws_kms_decrypts_with_the_context_that_was_stored(folder, aws_kms):
    blocks = aws_kms("a", 'encryption_context = { team = "one" }')
    assert encrypted(folder, blocks)["encryption_context"] == {"team": "one"}
    folder.configure(encryption(blocks.replace('"one"', '"two"'), target("state")))
    assert names(folder.state_manager().read()) == ["t.a"]


def test_openbao_is_sent_the_associated_data(folder, openbao):
    blocks = openbao("a")
    encrypted(folder, blocks)
    bound = blocks.replace("key_length", 'associated_data = "b25l"\nkey_length')
    with pytest.raises(DiagnosticError, match="OpenBao refused"):
        folder.configure(encryption(bound, target("state"))).state_manager().read()


VAULT = 'vault_uri = "https://keys.test"\nvault_key_name = "k"\nkey_length = 32'
KMS = f'kms_encryption_key = "{GCP_RING}/cryptoKeys/k"\nkey_length = 32'


@pytest.mark.parametrize(
    ("type", "settings", "named"),
    [
        ("azure_vault", VAULT.replace("https", "http"), "vault_uri"),
        ("azure_vault", VAULT.replace('"k"', '"../k"'), "vault_key_name"),
        ("azure_vault", VAULT + "\nsymmetric = true", "symmetric_key_size"),
        ("gcp_kms", KMS.replace("32", "0"), "key_length"),
        ("gcp_kms", KMS.replace('/k"', '/k/cryptoKeyVersions/1"'), "not one of its versions"),
        ("gcp_kms", KMS + '\nadditional_authenticated_data = "?"', "must be in base64"),
    ],
)
def test_settings_that_cannot_work_are_refused_before_any_request(folder, type, settings, named):
    with pytest.raises(DiagnosticError, match=named):
        folder.configure(encryption(keyed(type, "a", settings), target("state"))).open()


def test_a_server_that_ignores_associated_data_in_a_data_key_stores_nothing(folder, openbao):
    bound = openbao("a").replace("key_length", 'associated_data = "b25l"\nkey_length')
    with pytest.raises(DiagnosticError, match='cannot be decrypted with its "associated_data"'):
        encrypted(folder, bound)
    assert folder.configure("").state_manager().read().is_empty
