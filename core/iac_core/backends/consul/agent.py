"""This module speaks to a Consul agent about keys, transactions and sessions."""

import ssl
from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path

import urllib3
from msgspec import Struct, field, json

from iac_core.backends.api_client import ApiClient
from iac_core.backends.consul.settings import ConsulSettings
from iac_core.config.options import Options
from iac_core.network.answers import decoded, refusal
from iac_core.network.tls import certificates_in, tls_context


class KvPair(Struct, frozen=True, rename="pascal"):
    """A key that does not exist has the index 0, which is also how a condition names that."""

    value: bytes | None = None
    modify_index: int = 0
    session: str = ""


class KvOperation(Struct, frozen=True, rename="pascal", omit_defaults=True):
    verb: str
    key: str
    value: bytes = b""
    index: int = 0
    session: str = ""
    flags: int = 0


class _Result(Struct):
    entry: KvPair = field(name="KV")


class _Error(Struct, rename="pascal"):
    what: str


class _Outcome(Struct, rename="pascal"):
    results: list[_Result] | None = None
    errors: list[_Error] | None = None


class _Session(Struct):
    id: str = field(name="ID")


class Agent:
    def __init__(self, settings: ConsulSettings, options: Options, folder: Path) -> None:
        tls = _tls(options, folder) if settings.url.scheme == "https" else None
        server_name = options.environ.get("CONSUL_TLS_SERVER_NAME", "")
        self._api = ApiClient(settings.url.geturl(), options.environ, tls, server_name)
        self._scope = settings.scope
        self._headers = _login(options, folder)

    def get(self, key: str) -> KvPair:
        answer = self._read(key, {})
        return decoded(answer, list[KvPair])[0] if answer else KvPair()

    def keys(self, prefix: str) -> list[str]:
        """The keys are those directly under the prefix. Consul gives them all in one answer."""
        return decoded(self._read(prefix, {"keys": "", "separator": "/"}) or b"[]", list[str])

    def _read(self, key: str, query: Mapping[str, str]) -> bytes:
        response = self._send("GET", f"kv/{key}", query, tolerated=(404,))
        if "X-Consul-Index" not in response.headers:
            raise OSError(f"the server's answer ({response.status}) is not Consul's")
        return response.data if response.status == 200 else b""

    def put(self, key: str, value: bytes) -> None:
        self._send("PUT", f"kv/{key}", body=value)

    def transact(self, *operations: KvOperation) -> Sequence[KvPair] | None:
        """The result is None if a condition failed, and then no operation took effect."""
        body = json.encode([{"KV": operation} for operation in operations])
        response = self._send("PUT", "txn", body=body, tolerated=(409,))
        outcome = decoded(response.data, _Outcome)
        # Consul gives a denied operation the status of a failed condition, and no code.
        for error in outcome.errors or ():
            if "Permission denied" in error.what:
                raise refusal("Consul", 403, error.what)
        return None if outcome.errors else [result.entry for result in outcome.results or ()]

    def create_session(self, settings: Mapping[str, str]) -> str:
        return decoded(
            self._send("PUT", "session/create", body=json.encode(settings)).data, _Session
        ).id

    def renew_session(self, id: str) -> bool:
        """The result is false if the session has ended."""
        return self._send("PUT", f"session/renew/{id}", tolerated=(404,)).status == 200

    def destroy_session(self, id: str) -> None:
        self._send("PUT", f"session/destroy/{id}")

    def _send(
        self,
        method: str,
        path: str,
        query: Mapping[str, str] | None = None,
        body: bytes | None = None,
        tolerated: tuple[int, ...] = (),
    ) -> urllib3.BaseHTTPResponse:
        query = {**self._scope, **(query or {})}
        response = self._api.send(method, f"v1/{path}", query, self._headers, body)
        if response.status not in (200, *tolerated):
            raise refusal("Consul", response.status, response.data.decode(errors="replace"))
        return response


def _login(options: Options, folder: Path) -> dict[str, str]:
    environ, headers = options.environ, {}
    token = options.text("access_token")
    if not token and (file := environ.get("CONSUL_HTTP_TOKEN_FILE")):
        token = options.file(file, folder).decode("utf-8-sig", "replace")
    if token := token.strip() or environ.get("CONSUL_HTTP_TOKEN", "").strip():
        headers["X-Consul-Token"] = token
    if login := options.text("http_auth") or environ.get("CONSUL_HTTP_AUTH"):
        user, _, password = login.partition(":")
        headers["Authorization"] = f"Basic {b64encode(f'{user}:{password}'.encode()).decode()}"
    return headers


def _tls(options: Options, folder: Path) -> ssl.SSLContext:
    def pem(name: str, variable: str) -> str:
        path = options.text(name) or options.environ.get(variable, "")
        return path and options.file(path, folder).decode(errors="replace")

    authorities = pem("ca_file", "CONSUL_CACERT")
    if not authorities and (directory := options.environ.get("CONSUL_CAPATH")):
        authorities = certificates_in(options.path(directory, folder)).decode(errors="replace")
    certificate, key = pem("cert_file", "CONSUL_CLIENT_CERT"), pem("key_file", "CONSUL_CLIENT_KEY")
    if bool(certificate) != bool(key):
        raise options.invalid('"cert_file" and "key_file" go together')
    verify = options.flag("CONSUL_HTTP_SSL_VERIFY", "CONSUL_HTTP_SSL_VERIFY", default=True)
    try:
        return tls_context(
            options.environ,
            authorities=authorities,
            certificate=certificate,
            key=key,
            verify=verify,
        )
    except ValueError as problem:
        raise options.invalid(str(problem)) from None
