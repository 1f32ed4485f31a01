"""The proxy that the environment names for an address, and the logins that URLs carry."""

from collections.abc import Mapping
from urllib.parse import unquote
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import urllib3


def proxy_for(url: urllib3.util.Url, environ: Mapping[str, str]) -> str:
    """Empty if the address is to be reached directly."""

    def variable(name: str) -> str:
        return environ.get(name.upper()) or environ.get(name) or ""

    proxy = variable(f"{url.scheme}_proxy")
    is_local = url.host in ("localhost", "127.0.0.1", "[::1]")
    if not proxy or is_local or proxy_bypass_environment(url.netloc, {"no": variable("no_proxy")}):
        return ""
    return proxy if "://" in proxy else f"http://{proxy}"


def login_in(url: str) -> str | None:
    login = urllib3.util.parse_url(url).auth
    return unquote(login) if login else None
