"""JSON requests to a key service, with its refusals put into words."""

import ssl
from base64 import b64decode
from collections.abc import Mapping
from contextlib import suppress
from typing import TypeVar

import msgspec
import urllib3

from iac_core.config.options import Options
from iac_core.encryption.protocol import EncryptionError
from iac_core.network.pools import Pools
from iac_core.network.retries import RETRYABLE_STATUSES, Retry

_T = TypeVar("_T")
_TIMEOUT = urllib3.Timeout(connect=30, read=60)
_LONGEST_REASON = 500


class _Reason(msgspec.Struct, frozen=True):
    message: str = ""


class _Refusal(msgspec.Struct, frozen=True):
    """OpenBao fills the first field, and Google and Azure the second."""

    errors: list[str] = []
    error: _Reason = _Reason()


class KeyService:
    def __init__(
        self, name: str, environ: Mapping[str, str], tls: ssl.SSLContext | None = None
    ) -> None:
        self._name = name
        self._pools = Pools(environ, tls)

    def post(self, url: str, headers: Mapping[str, str], body: object, shape: type[_T]) -> _T:
        """Returns the answer, or raises an `EncryptionError` that shows none of the headers."""
        if not all(value.isascii() and value.isprintable() for value in headers.values()):
            raise EncryptionError(f"The token for {self._name} has characters that cannot be sent.")
        response = self._send(url, headers, body)
        if response.status == 307 and (location := response.headers.get("Location", "")):
            # A standby server passes the client on to the active one, which needs the token too.
            if url.startswith("https:") and not location.startswith("https:"):
                raise EncryptionError(f"{self._name} redirects to an insecure address.")
            response = self._send(location, headers, body)
        token = headers.get("Authorization") or headers.get("X-Vault-Token", "")
        return decoded_answer(self._name, response.status, response.data, token, shape)

    def challenge(self, url: str) -> str:
        """Returns the `WWW-Authenticate` header that answers an empty request with no login."""
        response = self._send(url, {}, None)
        if not (challenge := response.headers.get("WWW-Authenticate")):
            raise _refusal(self._name, response.status, response.data, "")
        return challenge

    def _send(self, url: str, headers: Mapping[str, str], body: object) -> urllib3.BaseHTTPResponse:
        retries = Retry(
            total=2,
            other=0,
            allowed_methods=None,
            status_forcelist=RETRYABLE_STATUSES,
            backoff_factor=0.5,
            raise_on_status=False,
        )
        try:
            return self._pools.for_url(url).request(
                "POST",
                url,
                body=None if body is None else msgspec.json.encode(body),
                headers={"Content-Type": "application/json", "User-Agent": "iac-tui", **headers},
                retries=retries,
                timeout=_TIMEOUT,
                redirect=False,
            )
        except urllib3.exceptions.LocationValueError:
            raise EncryptionError(f"The address of {self._name} or its proxy is no URL.") from None
        except urllib3.exceptions.HTTPError as problem:
            # Its own text quotes the URL, which may hold a login.
            reason = getattr(problem, "reason", problem)
            raise EncryptionError(f"{self._name} cannot be reached: {reason}") from None


def decoded_answer(service: str, status: int, data: bytes, token: str, shape: type[_T]) -> _T:
    """Returns a service's answer, or raises an `EncryptionError` that does not show the token."""
    if status != 200:
        raise _refusal(service, status, data, token)
    try:
        return msgspec.json.decode(data, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise EncryptionError(f"The answer of {service} holds no key.") from None


def base64_setting(options: Options, name: str) -> bytes:
    try:
        return b64decode(options.text(name).replace("\r", "").replace("\n", ""), validate=True)
    except ValueError:
        raise options.invalid(f'"{name}" must be in base64') from None


def _refusal(service: str, status: int, data: bytes, token: str) -> EncryptionError:
    refusal = _Refusal()
    with suppress(msgspec.DecodeError, UnicodeDecodeError):
        refusal = msgspec.json.decode(data, type=_Refusal)
    reason = " ".join([*refusal.errors, refusal.error.message])
    if token:
        reason = reason.replace(token.removeprefix("Bearer "), "***")
    reason = " ".join(reason.split())[:_LONGEST_REASON]
    verb = "denied" if status in (401, 403) else "refused"
    return EncryptionError(f"{service} {verb} the request ({status}){reason and ': '}{reason}")
