"""Gives a test a new, empty place for states on any type of backend, behind a relay."""

import json
import os
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import pytest

from iac_core.backends.consul.lock import SessionLock
from iac_core.backends.local.storage import LocalStateClient
from tests.support import peers
from tests.support.azure_cloud import AzureCloud, container
from tests.support.cloud_storage import CloudStorage
from tests.support.relay import Relay
from tests.support.states import Folder

WRONG_CREDENTIAL = "aHVudGVyMmh1bnRlcjI0"


@dataclass
class Store:
    type: str
    settings: dict
    wrong_login: dict = field(default_factory=dict)
    """The server denies these settings, which hold `WRONG_CREDENTIAL`."""
    environ: dict = field(default_factory=dict)
    server: Any = None
    relay: Relay | None = None

    def block(self, *lines, **changes):
        """A change to None leaves the argument out."""
        settings = (self.settings | changes).items()
        arguments = [f"{name} = {json.dumps(v)}" for name, v in settings if v is not None]
        return "\n".join([f'backend "{self.type}" {{', *arguments, *lines, "}"])

    def folder(self, path, /, *lines, **changes):
        environ = peers.environment() | peers.LOOPBACK_ONLY | self.environ
        return Folder(path, self.block(*lines, **changes), environ)

    def outage(self):
        """Nothing can be stored for the length of the `with` block."""
        if self.type != "local":
            return self.relay.cut()

        def unplugged(*_):
            raise OSError("Input/output error")

        stack = ExitStack()
        stack.enter_context(pytest.MonkeyPatch.context()).setattr(
            LocalStateClient, "put", unplugged
        )
        return stack


class Stores:
    """Each public method makes one kind of store. `use` gives a fixture by its name."""

    def __init__(self, use, stack):
        self._use, self._stack = use, stack
        self._name = f"n{os.urandom(4).hex()}"
        self._relay = stack.enter_context(Relay())

    def make(self, kind):
        store = getattr(self, kind)()
        store.relay = self._relay
        return store

    def local(self):
        states = self._use("tmp_path") / "states"
        return Store("local", {"path": f"{states}/main.tfstate", "workspace_dir": f"{states}/more"})

    def http(self):
        server = self._use("server")
        url = f"http://{self._relay.to(server.server_port)}/state"
        addresses = {f"{name}address": url for name in ("", "lock_", "unlock_")}
        return Store("http", addresses | {"retry_max": 0}, server=server)

    def s3(self):
        return self._s3(use_lockfile=True, lock_tags={"a": "b c"})

    def s3_dynamodb(self):
        return self._s3(dynamodb_table=self._use("aws").name)

    def _s3(self, **lock):
        account, port = self._use("aws"), urlsplit(self._use("moto")).port
        settings = {"bucket": account.name, "key": "shop/main.tfstate", "use_path_style": True}
        environ = {"AWS_ENDPOINT_URL": f"http://{self._relay.to(port)}"}
        return Store("s3", settings | lock | {"max_retries": 0}, {}, environ, account)

    def pg(self):
        url = urlsplit(self._use("postgres"))
        host = self._relay.to(url.port)
        right, wrong = (
            url._replace(netloc=f"{login}@{host}").geturl()
            for login in (url.username, f"stranger:{WRONG_CREDENTIAL}")
        )
        settings = {"conn_str": right, "schema_name": f'odd " % {{table}}; {self._name}'}
        return Store("pg", settings, {"conn_str": wrong})

    def azurerm(self):
        azurite = self._use("azurite")
        container(azurite, self._name).create_container()
        cloud = self._stack.enter_context(AzureCloud(azurite, self._relay.to(azurite.port)))
        settings = {
            "metadata_host": cloud.host,
            "storage_account_name": "acct",
            "container_name": self._name,
            "key": "shop/main.tfstate",
            "access_key": azurite.token,
            "use_cli": False,
        }
        environ = {"SSL_CERT_FILE": str(azurite.certificate.file)}
        return Store("azurerm", settings, {"access_key": WRONG_CREDENTIAL}, environ, cloud)

    def gcs(self):
        server = self._stack.enter_context(CloudStorage())
        settings = {
            "storage_custom_endpoint": f"http://{self._relay.to(server.server_port)}/storage/v1/",
            "bucket": "states",
            "prefix": "/shop/main",
            "access_token": server.token,
        }
        return Store("gcs", settings, {"access_token": WRONG_CREDENTIAL}, server=server)

    def kubernetes(self):
        server = self._use("kube_apiserver")
        url, path = f"https://{self._relay.to(server.port)}", self._use("tmp_path") / "kubeconfig"
        server.write_kubeconfig(path, server=url)
        settings = {"config_path": str(path), "secret_suffix": self._name, "labels": {"team": "a"}}
        return Store("kubernetes", settings, {"token": WRONG_CREDENTIAL}, server=server)

    def consul(self):
        server = self._use("consul")
        self._use("monkeypatch").setattr(SessionLock, "take", self._ending_with_the_test())
        address, path = self._relay.to(server.port), f"{self._name}/main"
        settings = {"address": address, "path": path, "access_token": server.token}
        return Store("consul", settings, {"access_token": WRONG_CREDENTIAL}, server=server)

    def _ending_with_the_test(self):
        """A lock that a test leaves would be renewed for ever, at a port that others may get."""
        take = SessionLock.take

        def taking(lock, info):
            held = take(lock, info)
            self._stack.callback(lock._released.set)
            return held

        return taking


@pytest.fixture
def store(request, monkeypatch):
    """Its parameter names a method of `Stores`. A failed request is repeated without a pause."""
    monkeypatch.setattr("iac_core.network.retries.BACKOFF_SECONDS", 0)
    monkeypatch.setattr("iac_core.backends.pg.storage.RECONNECT_PAUSES", (0, 0.1))
    with ExitStack() as stack:
        yield Stores(request.getfixturevalue, stack).make(request.param)


@pytest.fixture
def shared(store, tmp_path):
    """An initialised folder whose states are in the store."""
    folder = store.folder(tmp_path / "shared")
    folder.init()
    return folder


KINDS = ("local", "http", "s3", "s3_dynamodb", "pg", "azurerm", "gcs", "kubernetes", "consul")


def on(*kinds):
    return pytest.mark.parametrize("store", kinds, indirect=True)


def on_all(but=()):
    return on(*(kind for kind in KINDS if kind not in but))
