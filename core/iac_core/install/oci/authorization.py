"""Answers an OCI registry's challenge, with a password or with a token from its token service."""

import re
from base64 import b64encode
from urllib.parse import urlencode

from msgspec import Struct

from iac_core.install.oci.credentials import credentials_for
from iac_core.install.registry_client import Registry

_PARAMETER = re.compile(r'(\w+)=(?:"([^"]*)"|([^\s,]*))')


class _Grant(Struct, frozen=True):
    token: str = ""
    access_token: str = ""


def authorization(challenge: str, host: str, repository: str, http: Registry) -> str:
    """Returns the `Authorization` header that meets a `WWW-Authenticate` one, if there is one."""
    credentials = credentials_for(host, repository, http.config)
    login = b64encode(f"{credentials.username}:{credentials.password}".encode()).decode()
    basic = f"Basic {login}" if credentials.username or credentials.password else ""
    if not challenge.lower().startswith("bearer"):
        return basic
    if credentials.access_token:
        return _bearer(credentials.access_token)
    named = {name.lower(): quoted or bare for name, quoted, bare in _PARAMETER.findall(challenge)}
    realm = named.get("realm", "")
    if not realm.startswith("https://"):
        return ""
    asked = {"service": named.get("service", ""), "scope": f"repository:{repository}:pull"}
    if credentials.refresh_token:
        grant = {"grant_type": "refresh_token", "refresh_token": credentials.refresh_token}
        response = http.post_form(realm, asked | grant | {"client_id": "iac-tui"})
    else:
        url = f"{realm}{'&' if '?' in realm else '?'}{urlencode(asked)}"
        response = http.get(url, anonymous=True, headers={"Authorization": basic} if basic else {})
    if response.status in (400, 401, 403):
        return ""
    granted = response.json(_Grant)
    return _bearer(granted.access_token or granted.token)


def _bearer(token: str) -> str:
    return f"Bearer {token}" if token and token.isascii() and token.isprintable() else ""
