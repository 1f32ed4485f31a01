"""JSON requests to a key service, with its refusals put into words."""

import ssl
from collections.abc import Mapping
from typing import TypeVar

import msgspec
import urllib3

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
        if response.status != 200:
            verb = "denied" if response.status in (401, 403) else "refused"
            reason = _reason(response.data, headers)
            raise EncryptionError(f"{self._name} {verb} the request ({response.status}){reason}")
        try:
            return msgspec.json.decode(response.data, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise EncryptionError(f"The answer of {self._name} holds no key.") from None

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
                body=msgspec.json.encode(body),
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


def _reason(data: bytes, headers: Mapping[str, str]) -> str:
    try:
        refusal = msgspec.json.decode(data, type=_Refusal)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return ""
    reason = " ".join([*refusal.errors, refusal.error.message])
    for name, value in headers.items():
        if value and name in ("Authorization", "X-Vault-Token"):
            reason = reason.replace(value.removeprefix("Bearer "), "***")
    return f": {' '.join(reason.split())[:_LONGEST_REASON]}" if reason.strip() else ""
