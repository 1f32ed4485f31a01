import json
from base64 import b64encode

import pytest

from iac_core.diagnostics import DiagnosticError
from tests.support.real_servers import Certificate
from tests.support.states import add, names
from tests.support.stores import on

pytestmark = on("gcs")
STATE = "shop/main/default.tfstate"
KEY = b64encode(b"k" * 32).decode()


def service_account(store, tmp_path):
    return {
        "type": "service_account",
        "client_email": "deploy@example.test",
        "private_key": Certificate.write(tmp_path).key_file.read_text(),
        "token_uri": f"{store.server.url}/token",
    }


@pytest.mark.parametrize(
    ("variable", "is_file"),
    [
        ("GOOGLE_BACKEND_CREDENTIALS", False),
        ("GOOGLE_CREDENTIALS", True),
        ("GOOGLE_APPLICATION_CREDENTIALS", True),
    ],
)
def test_a_service_accounts_key_logs_in(store, tmp_path, variable, is_file):
    (file := tmp_path / "key.json").write_text(json.dumps(service_account(store, tmp_path)))
    folder = store.folder(tmp_path / "work", access_token=None)
    folder.environ[variable] = str(file) if is_file else file.read_text()
    assert names(add(folder.init().state_manager("default"), "t.a")) == ["t.a"]
    (login,) = store.server.logins
    assert login["grant_type"].endswith("jwt-bearer")


def test_a_refused_login_says_so(store, tmp_path):
    account = service_account(store, tmp_path) | {"token_uri": f"{store.server.url}/token?revoked"}
    folder = store.folder(tmp_path / "work", access_token=None, credentials=json.dumps(account))
    with pytest.raises(DiagnosticError, match="denied the login: invalid_grant"):
        folder.init()


@pytest.mark.parametrize(
    "text", ["hunter2", '{"type": "service_account", "private_key": "hunter2"}']
)
def test_credentials_that_cannot_be_read_are_not_quoted(store, tmp_path, text):
    with pytest.raises(DiagnosticError, match='"credentials" cannot be read') as raised:
        store.folder(tmp_path / "work", access_token=None, credentials=text).init()
    assert "hunter2" not in str(raised.value)


def test_a_customers_key_is_shared_with_opentofu_and_needed_to_read(store, shared, tmp_path):
    keyed = store.folder(tmp_path / "keyed", encryption_key=KEY)
    add(keyed.init().state_manager("default"), "terraform_data.a")
    assert keyed.listed() == ["terraform_data.a"]
    with pytest.raises(DiagnosticError, match="encryption key"):
        shared.state_manager().read()


def test_a_kms_key_is_named_in_each_upload_of_the_state(store, tmp_path):
    folder = store.folder(tmp_path / "work", kms_encryption_key="projects/p/keys/k")
    add(folder.init().state_manager("default"), "t.a")
    assert store.server.buckets["states"][STATE].kms_key == "projects/p/keys/k"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"encryption_key": "c2hvcnQ="}, "32 bytes"),
        ({"encryption_key": KEY, "kms_encryption_key": "k"}, "cannot be set together"),
        ({"bucket": "missing"}, "bucket does not exist"),
    ],
)
def test_settings_that_cannot_work_are_refused(store, tmp_path, settings, message):
    with pytest.raises(DiagnosticError, match=message):
        store.folder(tmp_path / "work", **settings).init()


def test_a_bucket_that_has_gone_is_not_an_empty_state(store, shared):
    store.server.buckets.clear()
    with pytest.raises(DiagnosticError, match="bucket does not exist"):
        shared.state_manager().read()


def test_the_states_under_a_longer_prefix_are_not_workspaces(store, shared, tmp_path):
    store.folder(tmp_path / "inner", prefix="shop/main/inner").init().create_workspace("blue")
    assert shared.open().workspaces() == ["default"]
