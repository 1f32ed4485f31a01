"""Several backends speak to a JSON API over HTTP, and share these requests and answers."""

import gzip
import ssl
import zlib
from collections.abc import Mapping
from urllib.parse import quote, urlencode, urlsplit

import urllib3

from iac_core.network.pools import Pools
from iac_core.network.retries import usual_retries

_TIMEOUT = urllib3.Timeout(connect=30, read=120)


class ApiClient:
    def __init__(
        self,
        url: str,
        environ: Mapping[str, str],
        tls: ssl.SSLContext | None,
        server_name: str = "",
    ) -> None:
        """The server's certificate is checked against `server_name`, if there is one."""
        self._url = url.rstrip("/")
        self._pools = Pools(environ, tls, server_name)

    def send(
        self,
        method: str,
        path: str,
        query: Mapping[str, str],
        headers: Mapping[str, str],
        body: bytes | None,
    ) -> urllib3.BaseHTTPResponse:
        if not all(value.isascii() and value.isprintable() for value in headers.values()):
            raise OSError("the token holds characters that no token has")
        url = f"{self._url}/{quote(path)}" + (f"?{urlencode(query)}" if query else "")
        try:
            return self._pools.for_url(url).urlopen(
                method,
                url,
                body=body,
                headers={"User-Agent": "iac-tui", **headers},
                retries=usual_retries(),
                timeout=_TIMEOUT,
                redirect=False,
            )
        except urllib3.exceptions.HTTPError as problem:
            reason = getattr(problem, "reason", problem)
            raise OSError(f"the request to {urlsplit(url).hostname} failed: {reason}") from None


def gzipped(data: bytes) -> bytes:
    return gzip.compress(data, compresslevel=6, mtime=0)


def gunzipped(data: bytes) -> bytes:
    try:
        return gzip.decompress(data)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise OSError("the compressed state is damaged or incomplete") from None
