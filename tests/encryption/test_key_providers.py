"""What holds of every key provider whose service can run on loopback."""

import os

import boto3
import pytest

from iac_core.diagnostics import DiagnosticError
from tests.support import peers
from tests.support.encryption import encryption, keyed, program, target
from tests.support.states import add, names


@pytest.fixture
def aws_kms(moto, folder):
    folder.environ = peers.environment(moto)
    kms = boto3.Session("test", "test", region_name="eu-west-1").client("kms", endpoint_url=moto)

    def block(name):
        id = kms.create_key()["KeyMetadata"]["KeyId"]
        endpoints = f'endpoints {{ sts = "{moto}" }}'
        return keyed("aws_kms", name, f'kms_key_id = "{id}"', 'key_spec = "AES_256"', endpoints)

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


@pytest.fixture(params=["aws_kms", "openbao", "external"])
def new_key(request):
    """Makes a key in the service, and gives the blocks that use it under a name."""
    return request.getfixturevalue(request.param)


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
