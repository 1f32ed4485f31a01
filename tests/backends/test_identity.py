import subprocess
import sys

import pytest

from iac_core.backends.identity import state_identity
from iac_core.diagnostics import DiagnosticError
from iac_core.values.json_codec import from_plain
from iac_core.values.marks import mark
from iac_core.values.model import SENSITIVE, UNKNOWN

S3 = {"bucket": "b", "key": "k"}
AZURE = {"storage_account_name": "acct", "container_name": "states", "key": "k"}
KUBE = {"secret_suffix": "s", "host": "https://k.test"}
# Each row is one state, in all of its spellings: type, settings, workspace and environment.
STATES = [
    [("local", {}), ("local", {"path": "x/../terraform.tfstate"})],
    [("local", {"path": "real/s"}), ("local", {"path": "link/s"})],
    [
        ("local", {"path": "unused"}, "w"),
        ("local", {"path": "terraform.tfstate.d/w/terraform.tfstate"}),
    ],
    [("local", {"workspace_dir": "d"}, "w"), ("local", {"path": "d/w/terraform.tfstate"})],
    [
        ("s3", S3),
        ("s3", S3 | {"region": "eu-west-1", "secret_key": "hunter2"}),
        ("s3", S3 | {"endpoint": "s3.eu-west-1.amazonaws.com"}),
    ],
    [("s3", S3 | {"region": "cn-north-1"})],
    [("s3", S3, "w"), ("s3", S3 | {"key": "env:/w/k"})],
    [("s3", S3 | {"workspace_key_prefix": "p"}, "w"), ("s3", S3 | {"key": "p/w/k"})],
    [
        ("s3", S3 | {"endpoints": {"s3": "https://Store.test:443/"}}),
        ("s3", S3 | {"endpoint": "store.test"}, "default", {"AWS_ENDPOINT_URL": "http://o.test"}),
        ("s3", S3, "default", {"AWS_ENDPOINT_URL_S3": "https://store.test"}),
        ("s3", S3, "default", {"AWS_ENDPOINT_URL": "https://store.test"}),
        ("s3", S3 | {"profile": "own", "shared_config_files": ["aws"]}),
    ],
    [
        ("pg", {"conn_str": "postgres://u:hunter2@DB.test/app?sslmode=disable"}),
        ("pg", {"conn_str": "host = db.test port=5432 password='hunter2 \\' x' dbname=app"}),
        ("pg", {"conn_str": "postgresql://app@db.test:5432", "table_name": "states"}),
        ("pg", {"conn_str": "postgres:///%61pp?host=db.test"}),
        ("pg", {}, "default", {"PGHOST": "db.test", "PGDATABASE": "app"}),
        ("pg", {}, "default", {"PG_CONN_STR": "postgres://db.test/app"}),
    ],
    [("pg", {"conn_str": "postgres://db.test/app"}, "w")],
    [("pg", {"conn_str": "postgres://db.test:5433/app"})],
    [("pg", {"conn_str": "postgres://db.test/app", "schema_name": "s"})],
    [
        ("http", {"address": "https://u:hunter2@H.test:443/%73?token=hunter2"}),
        ("http", {}, "default", {"TF_HTTP_ADDRESS": "https://h.test/s"}),
    ],
    [
        ("http", {"address": "https://h.test/s?a=1&b=hunter2"}),
        ("http", {"address": "https://h.test/s?b=hunter2&a=1"}),
    ],
    [
        ("azurerm", AZURE),
        ("azurerm", AZURE | {"environment": "public", "sas_token": "hunter2"}),
        ("azurerm", AZURE | {"metadata_host": "management.azure.com", "resource_group_name": "g"}),
    ],
    [("azurerm", AZURE, "default", {"ARM_ENVIRONMENT": "china"})],
    [("azurerm", AZURE, "w"), ("azurerm", AZURE | {"key": "kenv:w"})],
    [
        ("gcs", {"bucket": "b", "prefix": "p/q"}),
        ("gcs", {"bucket": "b", "prefix": "/p//q/", "access_token": "hunter2"}),
        ("gcs", {"bucket": "b", "prefix": "p/q", "storage_custom_endpoint": "x.p.googleapis.com"}),
    ],
    [("gcs", {"bucket": "b", "prefix": "p/q"}, "w")],
    [("gcs", {"bucket": "b", "prefix": "p/q"}, "default", {"STORAGE_EMULATOR_HOST": "g.test:1"})],
    [
        ("kubernetes", KUBE),
        ("kubernetes", KUBE | {"host": "K.test:443", "namespace": "default", "token": "hunter2"}),
        ("kubernetes", {"secret_suffix": "s", "config_path": "kubeconfig"}),
    ],
    [("kubernetes", KUBE, "default", {"KUBE_NAMESPACE": "other"})],
    [("kubernetes", KUBE, "w")],
    [
        ("consul", {"path": "p"}),
        ("consul", {"path": "p", "address": "localhost:8500", "access_token": "hunter2"}),
        ("consul", {"path": "p", "gzip": True}, "default", {"CONSUL_HTTP_ADDR": "127.0.0.1:8500"}),
    ],
    [("consul", {"path": "p", "datacenter": "west"})],
    [("consul", {"path": "p"}, "w"), ("consul", {"path": "p-env:w"})],
]


def identity(folder, type, settings, workspace="default", environ=None):
    return state_identity(type, from_plain(settings).items, folder, environ or {}, workspace)


def test_a_state_has_one_identity_however_spelled_and_no_credentials(tmp_path):
    (tmp_path / "link").symlink_to("real")
    (tmp_path / "aws").write_text("[profile own]\nendpoint_url = https://store.test\n")
    (tmp_path / "kubeconfig").write_text(
        "current-context: c\ncontexts: [{name: c, context: {cluster: c}}]\n"
        "clusters: [{name: c, cluster: {server: 'https://k.test/'}}]\n"
    )
    found = [{identity(tmp_path, *spelling) for spelling in row} for row in STATES]
    assert [row for row in found if len(row) != 1] == []
    assert len(set.union(*found)) == len(STATES)
    assert "hunter2" not in repr(found)


def test_only_the_settings_that_locate_a_state_must_be_known(tmp_path):
    settings = {"bucket": mark("b", SENSITIVE), "key": "k", "role_arn": UNKNOWN}
    assert state_identity("s3", settings, tmp_path, {}, "default") == identity(tmp_path, "s3", S3)
    with pytest.raises(DiagnosticError, match='"key" is not known'):
        state_identity("s3", settings | {"key": UNKNOWN}, tmp_path, {}, "default")


@pytest.mark.parametrize(
    "spelling",
    [
        ("pg", {"conn_str": "password='hunter2"}),
        ("http", {"address": "https://u:hunter2@h.test:port/"}),
        ("http", {"address": "https://h.test/"}, "w"),
        ("s3", {"bucket": "b"}),
        ("gcs", {}),
        ("oss", {}),
    ],
)
def test_settings_that_name_no_state_are_refused_without_quoting_them(tmp_path, spelling):
    with pytest.raises(DiagnosticError) as raised:
        identity(tmp_path, *spelling)
    assert "hunter2" not in str(raised.value)


def test_loading_a_repository_imports_no_client_and_no_engine():
    code = "import sys, iac_core.repository.loading; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"boto3", "botocore", "psycopg", "grpc", "iac_core.operations"} & set(modules)
