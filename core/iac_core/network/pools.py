"""Connection pools that reach each address through its proxy, with our TLS context."""

import ssl
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import urllib3
from urllib3.contrib.socks import SOCKSProxyManager

from iac_core.network.proxies import login_in, proxy_for
from iac_core.network.tls import tls_context

_CONNECTIONS_PER_HOST = 8


class Pools:
    """Hands out the pool for an address. Several threads may use it at once."""

    def __init__(
        self, environ: Mapping[str, str], tls: ssl.SSLContext | None = None, server_name: str = ""
    ) -> None:
        """`environ` names the proxies and, unless `tls` is given, the roots to trust.

        A certificate is checked against `server_name`, if there is one, and not against the host.
        """
        self._server_name = server_name
        self._environ = environ
        self._given_tls = tls
        self._pools: dict[tuple[str, bool], urllib3.PoolManager] = {}

    def for_url(self, url: str) -> urllib3.PoolManager:
        """Raises one of urllib3's `HTTPError`s if the address or its proxy is not valid."""
        parts = urllib3.util.parse_url(url)
        proxy = proxy_for(parts, self._environ)
        key = proxy, parts.scheme == "https" or proxy.startswith("https:")
        if key not in self._pools:
            self._pools[key] = self._pool(*key)
        return self._pools[key]

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        """Reading the machine's roots takes time, which a plain HTTP client need not spend."""
        return self._given_tls or tls_context(self._environ)

    def _pool(self, proxy: str, uses_tls: bool) -> urllib3.PoolManager:
        settings: dict[str, Any] = {"maxsize": _CONNECTIONS_PER_HOST}
        # A plain address may redirect to a secure one, which must get the client's own settings.
        if uses_tls or self._given_tls:
            settings |= {"ssl_context": self._tls, "cert_reqs": self._tls.verify_mode}
            if self._server_name:
                settings["server_hostname"] = self._server_name
            if self._tls.verify_mode == ssl.CERT_NONE:
                urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
        if not proxy:
            return urllib3.PoolManager(**settings)
        try:
            login = urllib3.make_headers(proxy_basic_auth=login_in(proxy))
        except urllib3.exceptions.LocationParseError:
            # Its own message quotes the address, which may hold a password.
            raise urllib3.exceptions.LocationValueError("the proxy is not a valid URL") from None
        if proxy.startswith("socks5h:"):
            return SOCKSProxyManager(proxy, **settings)
        if proxy.startswith("https:"):
            settings["proxy_ssl_context"] = self._tls
        return urllib3.ProxyManager(proxy, proxy_headers=login, **settings)
