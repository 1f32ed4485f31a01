"""The proxy that the environment names for an address, and the logins that URLs hold."""

import re
from collections.abc import Mapping
from ipaddress import ip_address, ip_network
from urllib.parse import unquote

import urllib3

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PORTS = {"http": 80, "https": 443}


def proxy_for(url: urllib3.util.Url, environ: Mapping[str, str]) -> str:
    """Returns the URL of the proxy, or nothing if the address is to be reached directly."""

    def variable(name: str) -> str:
        return environ.get(name.upper()) or environ.get(name) or ""

    proxy, host = variable(f"{url.scheme}_proxy"), (url.host or "").strip("[]")
    port = url.port or _PORTS.get(url.scheme or "")
    entries = variable("no_proxy").lower().replace(",", " ").split()
    if not proxy or host in _LOOPBACK or any(_exempts(entry, host, port) for entry in entries):
        return ""
    # Go lets a SOCKS proxy resolve the name under either scheme, and Python only under this one.
    proxy = re.sub("^socks5:", "socks5h:", proxy)
    return proxy if "://" in proxy else f"http://{proxy}"


def _exempts(entry: str, host: str, port: int | None) -> bool:
    """Reads an entry of `NO_PROXY` as Go does. urllib knows neither address ranges nor `*.`."""
    if with_port := re.fullmatch(r"(\[.*\]|[^:]*):(\d{1,5})", entry):
        return int(with_port[2]) == port and _exempts(with_port[1], host, port)
    try:
        return ip_address(host) in ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        if entry.startswith(("*", ".")):
            return host.endswith(entry.removeprefix("*"))
        return f".{host}".endswith(f".{entry}")


def login_in(url: str) -> str | None:
    """Returns the `user:password` of a URL."""
    login = urllib3.util.parse_url(url).auth
    return unquote(login) if login else None
