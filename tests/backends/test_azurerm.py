import datetime
from base64 import b64encode

import pytest
import requests
from azure.storage.blob import BlobLeaseClient, generate_container_sas
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12

from iac_core.backends.conflicts import WriteConflict
from iac_core.diagnostics import DiagnosticError
from tests.support.azure_cloud import container, storage_token
from tests.support.states import add, names, state_of
from tests.support.stores import on

pytestmark = on("azurerm")
PRINCIPAL = {"access_key": None, "tenant_id": "tenant", "client_id": "client"}
ENTRA = PRINCIPAL | {"use_azuread_auth": True}


@pytest.fixture
def blobs(store, azurite):
    return container(azurite, store.settings["container_name"])


def signature(store, permission):
    expiry = datetime.datetime.now(datetime.UTC) + datetime.timedelta(hours=1)
    name, key = store.settings["container_name"], store.settings["access_key"]
    return generate_container_sas("acct", name, key, permission=permission, expiry=expiry)


def assert_stores(store, tmp_path, environ=None, **settings):
    folder = store.folder(tmp_path / "work", **settings)
    folder.environ |= environ or {}
    add(folder.init().state_manager("default"), "t.a")
    assert names(folder.state_manager().read()) == ["t.a"]


@pytest.mark.parametrize("start", ["", "?"])
def test_a_shared_access_signature_logs_in(store, tmp_path, start):
    environ = {"ARM_SAS_TOKEN": start + signature(store, "racwdl")}
    assert_stores(store, tmp_path, environ, access_key=None)


def test_a_signature_that_may_not_read_is_denied_and_not_shown(store, shared, tmp_path):
    add(shared.state_manager(), "t.a")
    token = signature(store, "l")
    backend = store.folder(tmp_path / "work", access_key=None, sas_token=token).init()
    with pytest.raises(DiagnosticError, match="denied") as raised:
        backend.state_manager("default").read()
    assert "sig=" not in str(raised.value)


def test_a_client_secret_logs_in_to_the_blobs(store, tmp_path):
    assert_stores(store, tmp_path, {"ARM_CLIENT_SECRET": "hunter2"}, **ENTRA)
    login = store.server.logins[0]
    assert login["client_secret"] == "hunter2" and "https://storage.azure.com/" in login["scope"]


def test_without_azuread_auth_a_login_looks_up_the_access_key(store, tmp_path):
    settings = PRINCIPAL | {"client_secret": "hunter2", "subscription_id": "sub"}
    assert_stores(store, tmp_path, resource_group_name="group", **settings)
    with pytest.raises(DiagnosticError, match=r"denied.*access keys"):
        store.folder(tmp_path / "other", resource_group_name="other", **settings).init()


def test_a_certificate_logs_in(store, tmp_path, azurite):
    key = serialization.load_pem_private_key(azurite.certificate.key_file.read_bytes(), None)
    certificate = x509.load_pem_x509_certificate(azurite.certificate.file.read_bytes())
    sealed = serialization.BestAvailableEncryption(b"hunter2")
    bundle = pkcs12.serialize_key_and_certificates(None, key, certificate, None, sealed)
    environ = {"ARM_CLIENT_CERTIFICATE": b64encode(bundle).decode()}
    assert_stores(store, tmp_path, environ, client_certificate_password="hunter2", **ENTRA)
    assert store.server.logins[0]["client_assertion"].count(".") == 2


def test_a_pipelines_id_token_logs_in(store, tmp_path):
    environ = {
        "ACTIONS_ID_TOKEN_REQUEST_URL": f"{store.server.url}/pipeline?job=1",
        "ACTIONS_ID_TOKEN_REQUEST_TOKEN": "the-jobs-token",
    }
    assert_stores(store, tmp_path, environ, use_oidc=True, **ENTRA)
    assert store.server.logins[0]["client_assertion"] == "the-pipelines-id-token"


def test_a_service_connection_of_azure_pipelines_logs_in(store, tmp_path, monkeypatch):
    monkeypatch.setenv("SYSTEM_OIDCREQUESTURI", url := f"{store.server.url}/pipeline")
    environ = {"SYSTEM_OIDCREQUESTURI": url, "SYSTEM_ACCESSTOKEN": "the-jobs-token"}
    settings = ENTRA | {"use_oidc": True, "ado_service_connection_id": "shop"}
    assert_stores(store, tmp_path, environ, **settings)
    assert store.server.logins[0]["client_assertion"] == "the-connections-id-token"


@pytest.mark.parametrize(
    ("argument", "header"),
    [
        ("customer_provided_key", "x-ms-encryption-key"),
        ("encryption_scope", "x-ms-encryption-scope"),
    ],
)
def test_every_write_to_the_blob_names_its_key(store, tmp_path, monkeypatch, argument, header):
    sent, send, key = [], requests.Session.send, b64encode(bytes(32)).decode()

    def noting(session, request, **arguments):
        sent.append(request.copy())
        # Azurite refuses a customer's key.
        for name in ("key", "key-sha256", "algorithm"):
            request.headers.pop(f"x-ms-encryption-{name}", None)
        return send(session, request, **arguments)

    monkeypatch.setattr(requests.Session, "send", noting)
    settings = ENTRA | {"client_secret": "hunter2", "snapshot": True, argument: key}
    assert_stores(store, tmp_path, **settings)
    methods = ("PUT", "GET", "HEAD") if argument == "customer_provided_key" else ("PUT",)
    to_blob = [
        r for r in sent if "main.tfstate" in r.url.partition("?")[0] and "=lease" not in r.url
    ]
    assert {r.headers.get(header) for r in to_blob if r.method in methods} == {key}


def test_a_key_of_the_wrong_length_is_refused_and_not_shown(store, tmp_path):
    with pytest.raises(DiagnosticError, match="32 bytes") as raised:
        store.folder(tmp_path / "work", customer_provided_key="aHVudGVyMg==").init()
    assert "aHVudGVyMg" not in str(raised.value)


def test_a_workload_identity_logs_in(store, tmp_path):
    (file := tmp_path / "token").write_text("the-pods-token")
    environ = {"AZURE_TENANT_ID": "tenant", "AZURE_CLIENT_ID": "client"}
    environ["AZURE_FEDERATED_TOKEN_FILE"] = str(file)
    settings = {"access_key": None, "use_azuread_auth": True, "use_aks_workload_identity": True}
    assert_stores(store, tmp_path, environ, **settings)
    assert store.server.logins[0]["client_assertion"] == "the-pods-token"


def test_the_azure_cli_logs_in(store, tmp_path, monkeypatch):
    printed = f'{{"accessToken": "{storage_token()}", "expires_on": 4102444800}}'
    (az := tmp_path / "az").write_text(f"#!/bin/sh\necho '{printed}'\n")
    az.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    assert_stores(store, tmp_path, access_key=None, use_azuread_auth=True, use_cli=None)


def test_a_refused_login_says_so_without_the_secret(store, tmp_path):
    with pytest.raises(DiagnosticError, match="AADSTS7000215") as raised:
        store.folder(tmp_path / "work", client_secret="revoked-hunter2", **ENTRA).init()
    assert "hunter2" not in str(raised.value)


def test_a_container_that_has_gone_is_not_an_empty_state(shared, blobs):
    blobs.delete_container()
    with pytest.raises(DiagnosticError, match="ContainerNotFound"):
        shared.state_manager().read()


def test_a_write_keeps_the_blobs_metadata_and_takes_a_snapshot_if_asked(store, tmp_path, blobs):
    manager = store.folder(tmp_path / "work", snapshot=True).init().state_manager("default")
    add(manager, "t.a")
    blob = blobs.get_blob_client(store.settings["key"])
    blob.set_blob_metadata({"owner": "shop"})
    before = blob.download_blob().readall()
    add(manager, "t.b")
    assert blob.get_blob_properties().metadata == {"owner": "shop"}
    last = max(each.snapshot or "" for each in blobs.list_blobs(include=["snapshots"]))
    assert blobs.get_blob_client(blob.blob_name, last).download_blob().readall() == before


def test_a_lease_that_was_broken_in_the_portal_is_lost_and_free(store, shared, blobs):
    (ours := shared.state_manager()).lock("apply")
    BlobLeaseClient(blobs.get_blob_client(store.settings["key"])).break_lease(0)
    with pytest.raises(WriteConflict, match="released by force"):
        ours.write(state_of("t.ours"))
    ours.unlock()
    assert names(add(shared.state_manager(), "t.theirs")) == ["t.theirs"]
