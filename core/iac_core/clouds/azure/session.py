"""This module reaches the Azure cloud that a block's settings name, and words its failures."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import requests
from azure.core.exceptions import AzureError, HttpResponseError
from azure.core.pipeline.transport import RequestsTransport
from msgspec import Struct, json

from iac_core.clouds.azure.environments import Cloud, known_cloud, metadata_host
from iac_core.clouds.transport import routed
from iac_core.config.options import Options

_T = TypeVar("_T")

# Without a handler, the libraries' warnings would be printed over the screen.
logging.getLogger("azure").addHandler(logging.NullHandler())
logging.getLogger("msal").addHandler(logging.NullHandler())


class _Authentication(Struct, rename="camel"):
    login_endpoint: str
    audiences: list[str]


class _Suffixes(Struct):
    storage: str


class _Metadata(Struct, rename="camel"):
    authentication: _Authentication
    resource_manager: str
    suffixes: _Suffixes


class Azure:
    """Making one asks the `metadata_host`, if there is one, and may raise `OSError`."""

    def __init__(self, options: Options, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self._session = routed(requests.Session(), options.environ)
        known = known_cloud(options)
        self.is_known_cloud = known is not None
        self.cloud = known or self._described_cloud()

    def client_arguments(self) -> dict[str, Any]:
        """Any client or credential of Azure's libraries takes these keyword arguments."""
        timeout = self.options.number("timeout_seconds", "ARM_TIMEOUT_SECONDS", default=300)
        transport = RequestsTransport(
            session=self._session,
            session_owner=False,
            connection_timeout=min(timeout, 30) or None,
            read_timeout=timeout or None,
        )
        # The session has retried already.
        return {"transport": transport, "retry_total": 0}

    def fetch(self, subject: str, method: str, url: str, type: type[_T], token: str = "") -> _T:
        """The answer is JSON of the given type. A failure names the `subject`, not the URL."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        try:
            response = self._session.request(method, url, headers=headers)
        except ValueError:
            raise OSError(f"the address or the token for {subject} is not valid") from None
        if response.status_code != 200:
            raise OSError(f"{_outcome(response.status_code)} the request for {subject}")
        try:
            return json.decode(response.content, type=type)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise OSError(f"the answer to the request for {subject} cannot be read") from None

    def _described_cloud(self) -> Cloud:
        url = f"https://{metadata_host(self.options)}/metadata/endpoints?api-version=2023-11-01"
        found = self.fetch("the cloud's endpoints", "GET", url, _Metadata)
        login, manager = found.authentication, found.resource_manager
        audience = next(iter(login.audiences), manager)
        return Cloud(login.login_endpoint, manager.rstrip("/"), audience, found.suffixes.storage)


def _outcome(status: int) -> str:
    return f"Azure {'denied' if status in (401, 403) else 'refused'} ({status})"


def error_code(problem: HttpResponseError) -> str:
    code = getattr(problem, "error_code", None) or (problem.error and problem.error.code) or ""
    return str(getattr(code, "value", code))


@contextmanager
def as_os_error() -> Iterator[None]:
    try:
        yield
    except AzureError as problem:
        # The lines after the first may quote the request's signature.
        reason = str(problem.message).strip().partition("\n")[0]
        if isinstance(problem, HttpResponseError) and (status := problem.status_code):
            code = f" ({error_code(problem)})" if error_code(problem) else ""
            reason = f"{_outcome(status)} the request{code}: {reason}"
        raise OSError(reason) from None
