"""The http backend's state is behind one URL, and two optional URLs lock and unlock it."""

from contextlib import suppress
from urllib.parse import urlencode, urlsplit

import msgspec
import urllib3

from iac_core.backends.conflicts import Expected, lock_lost, state_changed
from iac_core.backends.http.client import HttpClient, setting
from iac_core.backends.locks import LockInfo, StateLocked
from iac_core.backends.protocol import DEFAULT_WORKSPACE, StateClient, Storage
from iac_core.config.options import Options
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


class HttpStorage(Storage):
    has_workspaces = False

    def __init__(self, options: Options) -> None:
        self._client = HttpStateClient(options)

    def workspaces(self) -> list[str]:
        return []

    def client(self, workspace: str) -> "HttpStateClient":
        if workspace != DEFAULT_WORKSPACE:
            raise _no_workspaces()
        return self._client


def _no_workspaces() -> DiagnosticError:
    return error("No workspaces", 'The http backend holds one state, in the workspace "default".')


class _Revision(msgspec.Struct):
    lineage: str
    serial: int


def _same_revision(a: bytes, b: bytes) -> bool:
    """A server may parse a state, and give it back in a spelling of its own."""
    try:
        return msgspec.json.decode(a, type=_Revision) == msgspec.json.decode(b, type=_Revision)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return False


class HttpStateClient(StateClient):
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
        self._lock: LockInfo | None = None
        url = urllib3.util.parse_url(self._address)
        self.description = url._replace(auth=None, query=None).url
        self.location_id = url.query or ""

    def get(self) -> bytes:
        response = self._client.send("GET", self._address, b"", (200, 204, 404))
        return response.data if response.status == 200 else b""

    def put(self, data: bytes, expected: Expected) -> None:
        if self._lock and (holder := self._successor(self._lock)):
            raise lock_lost(self.description, holder)
        stored = self.get()
        if not expected.matches(stored) and not _same_revision(stored, expected.seen):
            raise state_changed(self.description)
        url = urlsplit(self._address)
        if self._lock:
            query = "&".join(filter(None, (url.query, urlencode({"ID": self._lock.id}))))
            url = url._replace(query=query)
        self._client.send(self._update_method, url.geturl(), data, (200, 201, 204))

    def delete(self) -> None:
        raise _no_workspaces()

    def lock(self, info: LockInfo) -> LockInfo:
        if not self._locking[1]:
            return info
        # A request that was sent again may find the lock that it took the first time.
        if (holder := self._request_lock(info)).id != info.id:
            raise StateLocked(holder, outlives_holder=True)
        self._lock = info
        return info

    def _request_lock(self, info: LockInfo) -> LockInfo:
        """The result is whoever holds the lock afterwards."""
        response = self._client.send(*self._locking, info.encode(), (200, 409, 423))
        return info if response.status == 200 else LockInfo.decode(response.data)

    def _successor(self, info: LockInfo) -> LockInfo | None:
        """The result is another run that holds the lock now, which only asking for it reveals."""
        # A server that names no holder is left to judge the ID that each request carries.
        with suppress(OSError):
            if (holder := self._request_lock(info)).id not in ("", info.id):
                return holder
        return None

    def unlock(self, info: LockInfo) -> None:
        held, self._lock = self._lock, None
        method, url = self._unlocking
        if url and not (held and self._successor(held)):
            self._client.send(method, url, info.encode(), (200,))

    def force_unlock(self, id: str) -> None:
        if not self._unlocking[1]:
            raise error("State is not locked", 'This backend has no "unlock_address".')
        self.unlock(LockInfo(id, created="0001-01-01T00:00:00Z"))
