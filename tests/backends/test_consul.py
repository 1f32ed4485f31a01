import gzip
import json
import ssl

import pytest

from iac_core.backends.conflicts import WriteConflict
from iac_core.backends.locks import StateLocked
from iac_core.diagnostics import DiagnosticError
from tests.support.real_servers import Certificate
from tests.support.servers import Handler, Server
from tests.support.states import add, large_state, names, state_of, wait_until
from tests.support.stores import on

pytestmark = on("consul")


@pytest.fixture(autouse=True)
def short_lock_delay(monkeypatch):
    monkeypatch.setattr("iac_core.backends.consul.lock.LOCK_DELAY_SECONDS", 0.01)


def keys(store):
    answer = store.server.request("GET", f"v1/kv/{store.settings['path']}?keys")
    return answer.json() if answer.status == 200 else []


def value(store):
    return store.server.request("GET", f"v1/kv/{store.settings['path']}?raw").data


def expire(store, session):
    assert store.server.accepts("PUT", f"v1/session/destroy/{session}")


def test_gzip_is_shared_with_opentofu_and_read_whatever_the_setting(store, shared, tmp_path):
    packed = store.folder(tmp_path / "packed", gzip=True)
    add(manager := packed.init().state_manager("default"), "terraform_data.a")
    assert json.loads(gzip.decompress(value(store)))["version"] == 4
    assert packed.listed() == names(shared.state_manager().read()) == ["terraform_data.a"]
    manager.write(state := large_state())
    assert len(json.loads(value(store))["chunks"]) == 2
    packed.tofu("state", "rm", names(state)[0])
    assert names(shared.state_manager().read()) == names(state)[1:]


def test_no_chunk_outlives_its_state(store, shared):
    manager = shared.state_manager()
    for seed in range(2):
        manager.write(large_state(seed))
        assert keys(store) == [store.settings["path"], *json.loads(value(store))["chunks"]]
    add(other := shared.open().state_manager("blue"), "t.a")
    other.write(large_state())
    shared.open().delete_workspace("blue", force=True)
    manager.write(state_of("t.a"))
    assert keys(store) == [store.settings["path"]]


def test_pushing_the_stored_state_again_leaves_its_chunks_alone(store, shared, tmp_path):
    shared.state_manager().write(state := large_state())
    before = value(store)
    store.folder(tmp_path / "packed", gzip=True).init().state_manager("default").push(state)
    assert value(store) == before and names(shared.state_manager().read()) == names(state)


def test_a_missing_chunk_is_not_an_empty_state(store, shared):
    shared.state_manager().write(large_state())
    assert store.server.accepts("DELETE", f"v1/kv/{keys(store)[-1]}")
    with pytest.raises(DiagnosticError, match="chunk of the state is missing"):
        shared.state_manager().read()


def test_a_run_whose_session_expired_locks_again(store, shared):
    with (manager := shared.state_manager()).locked("apply"):
        expire(store, manager.lock_id)
        manager.write(state_of("t.a"))
        with pytest.raises(StateLocked):
            shared.state_manager().lock("plan")
    assert names(add(shared.state_manager(), "t.b")) == ["t.a", "t.b"]


def test_an_expired_lock_that_another_run_has_had_is_lost(store, shared):
    with (manager := shared.state_manager()).locked("apply"):
        manager.read()
        expire(store, manager.lock_id)
        add(shared.state_manager(), "t.theirs")
        with pytest.raises(WriteConflict, match="no longer holds the lock"):
            manager.write(state_of("t.ours"))


def test_an_idle_run_keeps_its_lock(store, shared, monkeypatch):
    monkeypatch.setattr("iac_core.backends.consul.lock.RENEWAL_SECONDS", 0.01)
    lock = f"v1/kv/{store.settings['path']}/.lock"
    with (manager := shared.state_manager()).locked("apply"):
        expire(store, manager.lock_id)
        wait_until(lambda: store.server.request("GET", lock).json()[0].get("Session"))


def test_lock_false_takes_no_lock(store, tmp_path):
    backend = store.folder(tmp_path / "work", lock=False).init()
    with backend.state_manager("default").locked("apply"):
        assert keys(store) == []
        add(backend.state_manager("default"), "t.a")


def test_the_environment_gives_the_address_and_a_token_that_may_only_read(store, shared, tmp_path):
    add(shared.state_manager(), "t.a")
    rules = 'key_prefix "" { policy = "read" } session_prefix "" { policy = "write" }'
    policy = {"Name": store.settings["path"].partition("/")[0], "Rules": rules}
    made = store.server.request("PUT", "v1/acl/policy", json=policy).json()
    token = store.server.request("PUT", "v1/acl/token", json={"Policies": [{"ID": made["ID"]}]})
    (file := tmp_path / "token").write_text(token.json()["SecretID"] + "\r\n")
    folder = store.folder(tmp_path / "work", address=None, access_token=None)
    folder.environ |= {"CONSUL_HTTP_ADDR": store.server.url, "CONSUL_HTTP_TOKEN_FILE": str(file)}
    manager = folder.init().state_manager("default")
    assert names(manager.read()) == ["t.a"]
    for attempt in (lambda: manager.lock("apply"), lambda: manager.write(state_of("t.b"))):
        with pytest.raises(DiagnosticError, match="denied"):
            attempt()


def test_a_run_without_a_token_is_denied_the_state(store, shared, tmp_path):
    add(shared.state_manager(), "t.a")
    with pytest.raises(DiagnosticError, match="denied"):
        store.folder(tmp_path / "work", access_token=None).init().state_manager("default").read()


def test_tls_takes_the_authority_and_the_clients_certificate(store, tmp_path):
    class Empty(Handler):
        def do_GET(self):
            self.reply(404, {"X-Consul-Index": 1}, b"")

    own, client = Certificate.write(tmp_path), Certificate.write(tmp_path, "client")
    tls = own.server_context()
    tls.verify_mode = ssl.CERT_REQUIRED
    tls.load_verify_locations(client.file)
    files = {"ca_file": own.file, "cert_file": client.file, "key_file": client.key_file}
    files = {name: str(path) for name, path in files.items()}
    with Server(Empty, tls) as server:
        settings = {"address": server.host, "scheme": "https"} | files
        assert store.folder(tmp_path / "work", **settings).init().workspaces() == ["default"]
        with pytest.raises(DiagnosticError, match="certificate verify failed"):
            store.folder(tmp_path / "other", **settings | {"ca_file": None}).init()


def test_another_servers_404_is_not_an_empty_state(store, server, tmp_path):
    with pytest.raises(DiagnosticError, match="is not Consul's"):
        store.folder(tmp_path / "work", address=server.host).init()
