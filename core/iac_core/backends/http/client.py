"""The http backend's settings give its requests their headers, TLS and retries."""

import re
import ssl
from base64 import b64encode
from hashlib import md5
from urllib.parse import urljoin

import urllib3

from iac_core.config.options import Options
from iac_core.network.pools import Pools
from iac_core.network.proxies import login_in
from iac_core.network.retries import RETRYABLE_STATUSES, Retry
from iac_core.network.tls import tls_context

_TIMEOUT = urllib3.Timeout(connect=30, read=300)
_MOST_REDIRECTS = 10


def setting(options: Options, name: str, default: str = "") -> str:
    return options.text(name, f"TF_HTTP_{name.upper()}", default=default)


class HttpClient:
    def __init__(self, options: Options) -> None:
        self._headers = _headers(options)
        self._pools = Pools(options.environ, _tls(options))
        attempts = options.number("retry_max", "TF_HTTP_RETRY_MAX", default=2)
        shortest = options.number("retry_wait_min", "TF_HTTP_RETRY_WAIT_MIN", default=1)
        self._retries = Retry(
            total=None,
            connect=attempts,
            read=attempts,
            status=attempts,
            other=0,
            redirect=_MOST_REDIRECTS,
            allowed_methods=None,
            status_forcelist=RETRYABLE_STATUSES,
            backoff_factor=shortest,
            backoff_max=options.number("retry_wait_max", "TF_HTTP_RETRY_WAIT_MAX", default=30),
            raise_on_status=False,
            remove_headers_on_redirect={"Authorization", *self._headers},
        )

    def send(
        self, method: str, address: str, body: bytes, expected: tuple[int, ...]
    ) -> urllib3.BaseHTTPResponse:
        headers = urllib3.HTTPHeaderDict(_basic(login_in(address)))
        headers.update(self._headers)
        for _ in range(_MOST_REDIRECTS):
            response = self._request(method, address, body, headers.copy())
            # Only these two ask for the same request again. Others may turn a write into a GET.
            if response.status not in (307, 308) or "Location" not in response.headers:
                break
            old, new = _parsed(address), _parsed(address, response.headers["Location"])
            if new.scheme not in ("https", old.scheme):
                break
            if new.host != old.host:
                headers.clear()
            address = new.url
        if response.status not in expected:
            raise OSError(f"the server answered {method} with {response.status} {response.reason}")
        return response

    def _request(
        self, method: str, address: str, body: bytes, headers: urllib3.HTTPHeaderDict
    ) -> urllib3.BaseHTTPResponse:
        url = _parsed(address)
        if body:
            headers["Content-Type"] = "application/json"
            headers["Content-MD5"] = b64encode(md5(body, usedforsecurity=False).digest()).decode()
        try:
            with self._pools.for_url(url.url) as pool:
                return pool.request(
                    method,
                    url._replace(auth=None).url,
                    body=body or None,
                    headers=headers,
                    retries=self._retries,
                    timeout=_TIMEOUT,
                    redirect=method == "GET",
                )
        except urllib3.exceptions.HTTPError as problem:
            # Its own text quotes the URL, whose query may hold a token.
            raise OSError(f"{method} failed: {getattr(problem, 'reason', problem)}") from None


def _parsed(address: str, location: str = "") -> urllib3.util.Url:
    try:
        return urllib3.util.parse_url(urljoin(address, location))
    except ValueError:
        raise OSError("the server redirected to an address that is not a URL") from None


def _basic(login: str | None) -> dict[str, str]:
    return {"Authorization": f"Basic {b64encode(login.encode()).decode()}"} if login else {}


def _headers(options: Options) -> dict[str, str]:
    headers, user = options.mapping("headers"), setting(options, "username")
    reserved = ("content-type", "content-md5", *(("authorization",) if user else ()))
    for name, value in headers.items():
        if name.lower() in reserved:
            raise options.invalid(f'the header "{name}" is set by the backend itself')
        if not re.fullmatch(r"[\w-]+", name, re.ASCII) or not re.fullmatch(r"[ -~]+", value):
            raise options.invalid(f'the header "{name}" must be printable ASCII, and not empty')
    return headers | _basic(user and f"{user}:{setting(options, 'password')}")


def _tls(options: Options) -> ssl.SSLContext | None:
    authority = setting(options, "client_ca_certificate_pem")
    certificate = setting(options, "client_certificate_pem")
    key = setting(options, "client_private_key_pem")
    if bool(certificate) != bool(key):
        raise options.invalid('"client_certificate_pem" and "client_private_key_pem" go together')
    verify = not options.flag("skip_cert_verification")
    if verify and not authority and not certificate:
        return None
    try:
        return tls_context(
            options.environ, authorities=authority, certificate=certificate, key=key, verify=verify
        )
    except ValueError as problem:
        raise options.invalid(str(problem)) from None
