import json
import os
from base64 import b64encode
from dataclasses import replace

import pytest

from iac_core.diagnostics import DiagnosticError
from iac_core.state.file.codec import encode_state
from tests.support.states import add, at, large_state, names, thing, wait_until
from tests.support.stores import on

pytestmark = on("kubernetes")
API_VERSION = "client.authentication.k8s.io/v1beta1"


def secret_path(store):
    return f"api/v1/namespaces/default/secrets/tfstate-default-{store.settings['secret_suffix']}"


def assert_stores(folder):
    add(folder.init().state_manager("default"), "t.a")
    assert names(folder.state_manager().read()) == ["t.a"]


def plugin(tmp_path, script):
    (path := tmp_path / "plugin").write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def test_settings_alone_log_in_with_a_certificate(store, tmp_path):
    server = store.server
    folder = store.folder(tmp_path / "work", config_path=None, host=server.url)
    folder.environ |= {
        "KUBE_CLUSTER_CA_CERT_DATA": server.certificate.file.read_text(),
        "KUBE_CLIENT_CERT_DATA": server.client.file.read_text(),
        "KUBE_CLIENT_KEY_DATA": server.client.key_file.read_text(),
    }
    assert_stores(folder)


def test_several_kubeconfigs_are_merged_with_paths_relative_to_each(store, tmp_path):
    (tmp_path / "token").write_text(store.server.token + "\n")
    (first := tmp_path / "first").write_text(
        "contexts:\n- {name: mine, context: {cluster: test, user: me}}\n"
        "users:\n- {name: me, user: {tokenFile: token}}\n"
    )
    second = store.server.write_kubeconfig(tmp_path / "second", {"token": "wrong"})
    folder = store.folder(tmp_path / "work", config_path=None, config_context="mine")
    folder.environ["KUBE_CONFIG_PATHS"] = os.pathsep.join(map(str, (first, second)))
    assert_stores(folder)


def test_a_pod_logs_in_as_its_service_account(store, tmp_path, monkeypatch):
    monkeypatch.setattr("iac_core.backends.kubernetes.kubeconfig.SERVICE_ACCOUNT", tmp_path)
    (tmp_path / "token").write_text(store.server.token)
    (tmp_path / "ca.crt").write_text(store.server.certificate.file.read_text())
    folder = store.folder(tmp_path / "work", config_path=None, in_cluster_config=True)
    folder.environ["KUBERNETES_SERVICE_HOST"] = "127.0.0.1"
    folder.environ["KUBERNETES_SERVICE_PORT"] = str(store.server.port)
    assert_stores(folder)


def test_an_exec_block_logs_in_again_when_its_token_expires(store, tmp_path):
    printed = {"apiVersion": API_VERSION, "kind": "ExecCredential", "status": {"token": "%s"}}
    script = (
        f'[ -e "$ASKED" ] || set -- expired; touch "$ASKED"; printf \'{json.dumps(printed)}\' "$1"'
    )
    store.server.write_kubeconfig(tmp_path / "kubeconfig", {})
    block = f"""exec {{
        api_version = "{API_VERSION}"
        command     = "{plugin(tmp_path, script)}"
        args        = ["{store.server.token}"]
        env         = {{ ASKED = "{tmp_path}/asked" }}
    }}"""
    assert_stores(store.folder(tmp_path / "work", block))


@pytest.mark.parametrize("program", ["tofu", "terraform"])
def test_an_exec_block_has_the_hash_that_a_peer_gives_it(store, tmp_path, program):
    block = f'exec {{\napi_version = "{API_VERSION}"\ncommand = "unused"\nargs = ["a"]\n}}'
    # OpenTofu 1.11 can load an exec block only if it finds no kubeconfig.
    login = {"config_path": "missing", "host": store.server.url, "insecure": True}
    folder = store.folder(tmp_path / "work", block, **login)
    folder.environ["KUBE_TOKEN"] = store.server.token
    folder.tofu("init", "-backend-config=secret_suffix=given", program=program)
    assert folder.state_manager().description.endswith("-given")


@pytest.mark.parametrize(
    ("script", "message"),
    [("exit 3", "exited with status 3"), ("echo hunter2", "must print an ExecCredential")],
)
def test_a_plugin_that_fails_is_named_and_its_output_is_not_shown(store, tmp_path, script, message):
    plugin(tmp_path, script)
    user = {"exec": {"apiVersion": API_VERSION, "command": "./plugin"}}
    store.server.write_kubeconfig(tmp_path / "kubeconfig", user)
    with pytest.raises(DiagnosticError, match=message) as raised:
        store.folder(tmp_path / "work").init()
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("user", "cluster", "message"),
    [
        ({"token": "powerless-token"}, {}, "denied.*forbidden"),
        ({"token": "kubernetes-admin-token", "as": "nobody"}, {}, "denied.*nobody"),
        ({"auth-provider": {"name": "gcp"}}, {}, '"auth-provider" is not supported'),
        (None, {"tls-server-name": "other.test"}, "other.test"),
        (None, {"certificate-authority": None}, "certificate verify failed"),
        (None, {"certificate-authority": "missing.pem"}, "missing.pem"),
    ],
)
def test_a_kubeconfig_that_cannot_work_says_why(store, tmp_path, user, cluster, message):
    store.server.write_kubeconfig(tmp_path / "kubeconfig", user, **cluster)
    with pytest.raises(DiagnosticError, match=message):
        store.folder(tmp_path / "work").init()


def test_a_kubeconfig_that_is_missing_or_damaged_is_named_and_not_quoted(store, tmp_path):
    (tmp_path / "kubeconfig").write_text("users: [token: hunter2\n")
    with pytest.raises(DiagnosticError, match="is not a kubeconfig") as raised:
        store.folder(tmp_path / "work").init()
    assert "hunter2" not in str(raised.value)
    with pytest.raises(DiagnosticError, match="There is no file elsewhere"):
        store.folder(tmp_path / "work", config_path="elsewhere").init()


def test_a_namespace_that_does_not_exist_is_not_an_empty_state(store, tmp_path):
    with pytest.raises(DiagnosticError, match='namespaces "missing" not found'):
        store.folder(tmp_path / "work", namespace="missing").init().state_manager("default").read()


def test_a_write_keeps_what_others_added_to_the_secret(store, shared):
    with (manager := shared.state_manager()).locked("apply"):
        manager.write(manager.read())
        secret = store.server.request("GET", secret_path(store)).json()
        secret["metadata"]["labels"]["backup"] = "daily"
        secret["data"]["note"] = b64encode(b"kept").decode()
        assert store.server.accepts("PUT", secret_path(store), json=secret)
        manager.write(large_state())
    after = store.server.request("GET", secret_path(store)).json()
    assert after["metadata"]["labels"].items() >= {("backup", "daily"), ("team", "a")}
    assert after["data"]["note"] == secret["data"]["note"]


def test_a_state_that_no_secret_can_hold_is_refused_with_its_size(shared):
    add(manager := shared.state_manager(), "t.a")
    state = large_state()
    state.objects[at("t.more")] = thing(os.urandom(400_000).hex())
    with pytest.raises(DiagnosticError, match="at most 1,048,576"):
        manager.write(state)
    assert names(manager.read()) == ["t.a"]


def test_a_workspace_whose_name_no_secret_can_have_is_refused(shared):
    with pytest.raises(DiagnosticError, match="lower-case"):
        shared.open().create_workspace("Blue_1")


def test_a_state_that_terraform_split_is_refused_by_name(store, shared):
    state = large_state()
    state.objects[at("terraform_data.more")] = thing(os.urandom(400_000).hex())
    (shared.path / "large").write_bytes(encode_state(state))
    shared.tofu("init", "-reconfigure", program="terraform")
    shared.tofu("state", "push", "-force", "large", program="terraform")
    with pytest.raises(DiagnosticError, match="Terraform split"):
        shared.state_manager().read()


def test_a_role_for_secrets_and_leases_in_one_namespace_is_enough(store, tmp_path):
    name, rbac = store.settings["secret_suffix"], "rbac.authorization.k8s.io"
    verbs = ["get", "list", "create", "update"]
    rule = {"apiGroups": ["", "coordination.k8s.io"], "resources": ["secrets", "leases"]}
    binding = {
        "roleRef": {"apiGroup": rbac, "kind": "Role", "name": name},
        "subjects": [{"apiGroup": rbac, "kind": "User", "name": "nobody"}],
    }
    for path, body in (
        ("api/v1/namespaces", {}),
        (f"apis/{rbac}/v1/namespaces/{name}/roles", {"rules": [rule | {"verbs": verbs}]}),
        (f"apis/{rbac}/v1/namespaces/{name}/rolebindings", binding),
    ):
        assert store.server.accepts("POST", path, json={"metadata": {"name": name}} | body)
    limited = replace(store.server, token=store.server.powerless_token)
    wait_until(lambda: limited.accepts("GET", f"api/v1/namespaces/{name}/secrets"))
    assert_stores(store.folder(tmp_path / "work", namespace=name, token=limited.token))
