"""Azure's and Google's libraries send through `requests`, which here follows our network rules."""

from collections.abc import Mapping
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter

from iac_core.network.pools import Pools
from iac_core.network.retries import usual_retries

_TIMEOUT = urllib3.Timeout(connect=30, read=300)
_Session = TypeVar("_Session", bound=requests.Session)


def routed(session: _Session, environ: Mapping[str, str]) -> _Session:
    """The session gets our proxies, TLS context and retries in place of its own."""
    session.trust_env = False
    adapter = _Adapter(Pools(environ))
    session.mount("http://", adapter)
    session.mount("https://", adapter)
    return session


class _Adapter(HTTPAdapter):
    def __init__(self, pools: Pools) -> None:
        super().__init__()
        self._pools = pools

    def send(
        self,
        request: requests.PreparedRequest,
        stream: bool = False,
        timeout: Any = None,
        *_: Any,
        **__: Any,
    ) -> requests.Response:
        url = request.url or ""
        connect, read = timeout if isinstance(timeout, tuple) else (timeout, timeout)
        body: Any = request.body
        headers: Any = request.headers
        try:
            raw = self._pools.for_url(url).urlopen(
                request.method or "GET",
                url,
                body=body,
                headers=headers,
                redirect=False,
                retries=usual_retries(),
                timeout=urllib3.Timeout(connect=connect, read=read) if timeout else _TIMEOUT,
                preload_content=False,
                decode_content=False,
            )
        except urllib3.exceptions.HTTPError as problem:
            # Its own text quotes the URL, whose query may hold a token.
            reason, host = getattr(problem, "reason", problem), urlsplit(url).hostname
            raise requests.ConnectionError(f"the request to {host} failed: {reason}") from None
        return self.build_response(request, raw)
