"""HTTP for registries and mirrors: service discovery, tokens, proxies and retries."""

import re
import time
from collections.abc import Callable, Mapping
from http.client import responses
from pathlib import Path
from typing import TypeAlias, TypeVar
from urllib.parse import urljoin, urlsplit

import msgspec
import urllib3
from urllib3.exceptions import ConnectTimeoutError, ReadTimeoutError

from iac_core import LANGUAGE_VERSION
from iac_core.addresses.parsing import normal_host
from iac_core.diagnostics import Code, DiagnosticError, error
from iac_core.install.archives import MAX_BYTES
from iac_core.install.cli_config import CliConfig
from iac_core.install.credentials import token_for
from iac_core.network.pools import Pools
from iac_core.network.proxies import login_in
from iac_core.network.retries import RETRYABLE_STATUSES, retry_after

T = TypeVar("T")
Progress: TypeAlias = Callable[[int, int], None]
"""It is told the bytes so far, and the total or 0 if that is unknown."""
_Taker: TypeAlias = Callable[[str, urllib3.BaseHTTPResponse], T]

_LONGEST_ANSWER = 64 << 20
_CHUNK = 1 << 18
_MOST_REDIRECTS = 10
_FIRST_PAUSE = 0.25


class Response(msgspec.Struct, frozen=True):
    url: str
    """The URL is the one after any redirects, which is where relative addresses start."""
    status: int
    headers: Mapping[str, str]
    """A header may be looked up in any case."""
    data: bytes

    def checked(self) -> "Response":
        if not 200 <= self.status < 300:
            raise _refused(self.url, self.status)
        return self

    def json(self, shape: type[T]) -> T:
        """Raises `DiagnosticError` unless the request succeeded and its answer has that shape."""
        try:
            return msgspec.json.decode(self.checked().data, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as problem:
            detail = f"{shown(self.url)} does not follow the protocol: {problem}."
            raise error("Invalid answer from server", detail) from None


class _Request(msgspec.Struct, frozen=True):
    url: str
    anonymous: bool
    headers: Mapping[str, str]
    """These go only to the host of `url`, and not to another that it redirects to."""


class _RetryableError(Exception):
    def __init__(self, response: urllib3.BaseHTTPResponse) -> None:
        super().__init__(f"it answered with status {_status_text(response.status)}.")
        self.retry_after = retry_after(response.headers)


class Registry:
    """Several threads may use one client at once. Its methods raise `DiagnosticError`."""

    def __init__(self, cli_config: CliConfig) -> None:
        self.environ = cli_config.environ
        self.config = cli_config
        self._pools = Pools(self.environ)
        self._timeout = urllib3.Timeout(connect=cli_config.timeout, read=3 * cli_config.timeout)
        self._services: dict[str, tuple[str, Mapping[str, object]]] = {}
        self._owners: dict[str, str] = {}

    def services(self, host: str) -> tuple[str, Mapping[str, object]]:
        """Returns the address of the host's discovery document, and the services in it."""
        if host not in self._services:
            self._services[host] = self._discover(host)
        return self._services[host]

    def service_url(self, host: str, service: str) -> str:
        """Returns the URL, ending in a slash, of a host's service such as "modules.v1"."""
        base, services = self.services(host)
        location = services.get(service)
        if not isinstance(location, str):
            raise error("Host is not a registry", f"{host} does not offer the service {service}.")
        url = urljoin(base, location).removesuffix("/") + "/"
        self._owners[url] = host
        return url

    def get(
        self, url: str, *, anonymous: bool = False, headers: Mapping[str, str] = {}
    ) -> Response:
        """Returns any status. A token goes only to its host, or to a service that it named."""
        return self._retrying(_Request(url, anonymous, headers), _read, self.config.retries)

    def post_form(self, url: str, fields: Mapping[str, str]) -> Response:
        """Posts a form once, and follows no redirect, since the fields may be secret."""
        try:
            with self._pool(url).request(
                "POST",
                url,
                fields=fields,
                encode_multipart=False,
                headers={"User-Agent": "iac-tui", "Accept": "application/json"},
                redirect=False,
                retries=False,
                timeout=self._timeout,
                preload_content=False,
            ) as response:
                return _read(url, response)
        except urllib3.exceptions.HTTPError as problem:
            raise _unreachable(url, problem) from None

    def download(
        self, url: str, to: Path, progress: Progress, headers: Mapping[str, str] = {}
    ) -> None:
        """Saves a file, without sending a token."""

        def save(url: str, response: urllib3.BaseHTTPResponse) -> None:
            if response.status != 200:
                raise _refused(url, response.status)
            total, done = response.length_remaining or 0, 0
            with to.open("wb") as file:
                for chunk in response.stream(_CHUNK, decode_content=False):
                    done += file.write(chunk)
                    if done > MAX_BYTES:
                        raise error("Download failed", f"{shown(url)} sent too much.")
                    progress(done, total)

        self._retrying(_Request(url, True, headers), save, self.config.download_retries)

    def _discover(self, host: str) -> tuple[str, Mapping[str, object]]:
        url = f"https://{host}/.well-known/terraform.json"
        if host in self.config.services:
            return url, self.config.services[host]
        response = self.get(url)
        return response.url, {} if response.status == 404 else response.json(dict[str, object])

    def _retrying(self, request: _Request, take: _Taker[T], retries: int) -> T:
        """Retries here, not in urllib3, which would not retry a body that breaks off."""
        attempt = 0
        while True:
            try:
                return self._follow(request, take)
            except (urllib3.exceptions.HTTPError, _RetryableError) as problem:
                if attempt >= retries or isinstance(
                    problem, urllib3.exceptions.SSLError | urllib3.exceptions.LocationValueError
                ):
                    raise _unreachable(request.url, problem) from None
                asked = problem.retry_after if isinstance(problem, _RetryableError) else 0
            time.sleep(asked or _FIRST_PAUSE * 2 ** min(attempt, 5))
            attempt += 1

    def _follow(self, request: _Request, take: _Taker[T]) -> T:
        url = request.url
        for _ in range(_MOST_REDIRECTS):
            headers = {"User-Agent": "iac-tui", "X-Terraform-Version": LANGUAGE_VERSION}
            pool = self._pool(url)
            headers |= urllib3.make_headers(basic_auth=login_in(url))
            if urlsplit(url).netloc == urlsplit(request.url).netloc:
                headers |= request.headers
            if not request.anonymous and (token := self._token(url)):
                headers["Authorization"] = f"Bearer {token}"
            with pool.request(
                "GET",
                url,
                headers=headers,
                redirect=False,
                retries=False,
                timeout=self._timeout,
                preload_content=False,
            ) as response:
                if response.status in RETRYABLE_STATUSES:
                    raise _RetryableError(response)
                location = response.get_redirect_location()
                if not location:
                    return take(url, response)
            url, before = urljoin(url, location), url
            if before.startswith("https:") and not url.startswith("https:"):
                raise error("Request failed", f"{shown(before)} redirects to an insecure address.")
        raise error("Request failed", f"{shown(url)} redirects too many times.")

    def _token(self, url: str) -> str:
        owner = next(
            (host for base, host in list(self._owners.items()) if url.startswith(base)), ""
        )
        if not owner and url.startswith("https://"):
            owner = normal_host(urlsplit(url).netloc) or ""
        return token_for(owner, self.config) if owner else ""

    def _pool(self, url: str) -> urllib3.PoolManager:
        if urllib3.util.parse_url(url).scheme not in ("http", "https"):
            raise error("Request failed", f"{shown(url)} is not an http or https address.")
        return self._pools.for_url(url)


def _read(url: str, response: urllib3.BaseHTTPResponse) -> Response:
    data = response.read(_LONGEST_ANSWER + 1)
    if len(data) > _LONGEST_ANSWER:
        raise error("Invalid answer from server", f"{shown(url)} sent too much.")
    return Response(url, response.status, response.headers, data)


def shown(url: str) -> str:
    """Returns a URL without its login and its query, which may be secret."""
    return re.sub(r"(?<=//)[^/]*@|[?#].*", "", url)


def _status_text(status: int) -> str:
    """Names the status too, since Terragrunt's provider cache looks for "423 Locked"."""
    return f"{status} {responses.get(status, '')}".strip()


def _unreachable(url: str, problem: Exception) -> DiagnosticError:
    """Words a timeout and a reset as the patterns of Terragrunt and Terratest expect them."""
    reason = shown(str(problem))
    if isinstance(problem, ReadTimeoutError) or type(problem) is ConnectTimeoutError:
        reason = "tcp timeout."
    elif any(isinstance(cause, ConnectionResetError) for cause in problem.args):
        reason = "tcp read: connection reset by peer."
    return error("Request failed", f"Cannot fetch {shown(url)}: {reason}", code=Code.REQUEST_FAILED)


def _refused(url: str, status: int) -> DiagnosticError:
    detail = f"{shown(url)} answered with status {_status_text(status)}."
    if status in (401, 403):
        detail += " Give a token for its host in a credentials block or a TF_TOKEN_ variable."
    return error("Request failed", detail)
