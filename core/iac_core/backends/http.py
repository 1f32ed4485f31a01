"""The http backend: one state behind a URL, with optional URLs that lock and unlock it."""

from urllib.parse import urlencode, urlsplit

import urllib3

from iac_core.backends.http_client import HttpClient, setting
from iac_core.backends.locks import LockInfo, StateLocked
from iac_core.backends.options import Options
from iac_core.backends.protocol import DEFAULT_WORKSPACE
from iac_core.diagnostics import DiagnosticError, error


def _url(options: Options, name: str) -> str:
    url = setting(options, name)
    try:
        parts = urllib3.util.parse_url(url)
    except urllib3.exceptions.LocationParseError:
        parts = urllib3.util.Url()
    if url and not (parts.scheme in ("http", "https") and parts.host):
        raise options.invalid(f'"{name}" must be an http or https URL')
    return url


class HttpStorage:
    has_workspaces = False

    def __init__(self, options: Options) -> None:
        self._slot = HttpSlot(options)

    def workspaces(self) -> list[str]:
        return []

    def slot(self, workspace: str) -> "HttpSlot":
        if workspace != DEFAULT_WORKSPACE:
            raise _no_workspaces()
        return self._slot

    def delete(self, workspace: str) -> None:
        raise _no_workspaces()


def _no_workspaces() -> DiagnosticError:
    return error("No workspaces", 'The http backend holds one state, in the workspace "default".')


class HttpSlot:
    def __init__(self, options: Options) -> None:
        options.required("address", "TF_HTTP_ADDRESS")
        self._address = _url(options, "address")
        self._update_method = setting(options, "update_method", "POST")
        self._locking = setting(options, "lock_method", "LOCK"), _url(options, "lock_address")
        self._unlocking = (
            setting(options, "unlock_method", "UNLOCK"),
            _url(options, "unlock_address"),
        )
        self._client = HttpClient(options)
        self._lock_id = ""
        url = urllib3.util.parse_url(self._address)
        self.description = url._replace(auth=None, query=None).url
        self.whereabouts = url.query or ""

    def get(self) -> bytes:
        response = self._client.send("GET", self._address, b"", (200, 204, 404))
        return response.data if response.status == 200 else b""

    def put(self, data: bytes) -> None:
        url = urlsplit(self._address)
        if self._lock_id:
            query = "&".join(filter(None, (url.query, urlencode({"ID": self._lock_id}))))
            url = url._replace(query=query)
        self._client.send(self._update_method, url.geturl(), data, (200, 201, 204))

    def lock(self, info: LockInfo) -> None:
        method, url = self._locking
        if not url:
            return
        response = self._client.send(method, url, info.encode(), (200, 409, 423))
        # A request that was sent again may find the lock that it took the first time.
        if response.status != 200 and (holder := LockInfo.decode(response.data)).id != info.id:
            raise StateLocked(holder, outlives_holder=True)
        self._lock_id = info.id

    def unlock(self, info: LockInfo) -> None:
        method, url = self._unlocking
        self._lock_id = ""
        if url:
            self._client.send(method, url, info.encode(), (200,))

    def force_unlock(self, id: str) -> None:
        if not self._unlocking[1]:
            raise error("State is not locked", 'This backend has no "unlock_address".')
        self.unlock(LockInfo(id, created="0001-01-01T00:00:00Z"))
