"""The `login.v1` service is OAuth's authorization code grant, with a proof key (RFC 7636)."""

import base64
import hashlib
import secrets
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Annotated
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from iac_core.diagnostics import error
from iac_core.install.registry_client import Registry, shown

_Port = Annotated[int, Meta(ge=1024, le=65535)]
_UNSUPPORTED = "Host does not support login"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class OAuthClient(Struct, frozen=True):
    """A host's discovery document tells a command-line client how to ask for a token."""

    client: str
    authz: str = ""
    token: str = ""
    grant_types: tuple[str, ...] = ("authz_code",)
    ports: tuple[_Port, _Port] | None = None
    scopes: tuple[str, ...] = ()


class _Grant(Struct, frozen=True):
    access_token: str = ""
    error: str = ""


def oauth_client(host: str, base: str, service: object) -> OAuthClient:
    """Checks the host's `login.v1`, and resolves its addresses against that of the document."""
    try:
        client = msgspec.convert(service, OAuthClient)
        if "authz_code" not in client.grant_types or not (client.authz and client.token):
            raise error(_UNSUPPORTED, f"{host} does not offer the authorization code grant.")
        client = replace(
            client, authz=urljoin(base, client.authz), token=urljoin(base, client.token)
        )
        for url in map(urlsplit, (client.authz, client.token)):
            if url.scheme != "https" and not (url.scheme == "http" and url.hostname in _LOOPBACK):
                detail = f"{host} names {shown(url.geturl())}, which is not an https address."
                raise error(_UNSUPPORTED, detail)
    except (msgspec.ValidationError, ValueError) as problem:
        raise error(
            _UNSUPPORTED, f"The login.v1 service of {host} is invalid: {problem}."
        ) from None
    return client


def obtain_token(
    client: OAuthClient,
    registry: Registry,
    open_page: Callable[[str], None],
    give_up: Callable[[], bool],
) -> str:
    """Sends the user to the host's login page, and blocks until the browser comes back."""
    verifier = secrets.token_urlsafe(48)
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest())
    with _listen(client.ports) as server:
        redirect = f"http://localhost:{server.server_port}/login"
        common = {"client_id": client.client, "redirect_uri": redirect}
        query = common | {
            "response_type": "code",
            "state": server.state,
            "code_challenge": challenge.decode().rstrip("="),
            "code_challenge_method": "S256",
        }
        if client.scopes:
            query["scope"] = " ".join(client.scopes)
        open_page(f"{client.authz}{'&' if '?' in client.authz else '?'}{urlencode(query)}")
        while server.answer is None:
            if give_up():
                raise error("Login was stopped", "No token was stored.")
            server.handle_request()
    if "code" not in server.answer:
        raise error("Login was refused", f"The host answered: {server.answer['error']}.")
    fields = {"grant_type": "authorization_code", "code": server.answer["code"]}
    response = registry.post_form(client.token, common | fields | {"code_verifier": verifier})
    grant = _Grant()
    with suppress(msgspec.DecodeError, UnicodeDecodeError):
        grant = msgspec.json.decode(response.data, type=_Grant)
    if response.status != HTTPStatus.OK or not grant.access_token:
        reason = grant.error or f"status {response.status}"
        raise error("Login failed", f"{shown(client.token)} gave no token: {reason}.")
    return grant.access_token


class _CallbackServer(ThreadingHTTPServer):
    """The server has threads because browsers open connections on which they send nothing."""

    timeout = 0.05

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Callback)
        self.state = secrets.token_urlsafe()
        self.answer: dict[str, str] | None = None

    def handle_error(self, request: object, client_address: object) -> None:
        """A browser that hangs up is no fault of the login."""


class _Callback(BaseHTTPRequestHandler):
    server: _CallbackServer

    def do_GET(self) -> None:
        fields = dict(parse_qsl(urlsplit(self.path).query))
        is_ours = secrets.compare_digest(
            fields.get("state", "").encode(), self.server.state.encode()
        )
        if not is_ours or not fields.keys() & {"code", "error"}:
            self.send_error(HTTPStatus.BAD_REQUEST)
            return
        try:
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(b"Close this page, and return to the terminal to see the result.\n")
        finally:
            self.server.answer = fields

    def log_message(self, format: str, *args: object) -> None:
        """Nothing is logged, since the request holds the authorization code."""


def _listen(ports: tuple[int, int] | None) -> _CallbackServer:
    first, last = ports or (0, 0)
    for port in range(first, last + 1):
        with suppress(OSError):
            return _CallbackServer(port)
    detail = f"The host's login needs a port from {first} to {last}, and none is free."
    raise error("Cannot listen for the login", detail)
