"""A key vault says in a challenge which token it wants, and this module gets that token."""

import re
from pathlib import Path
from time import time

from azure.core.credentials import AccessToken

from iac_core.clouds.azure.credentials import token_credential
from iac_core.clouds.azure.session import Azure, as_os_error
from iac_core.config.options import Options

_SPARE_SECONDS = 300


class VaultLogin:
    """Making one and asking it for a token may raise `OSError`."""

    def __init__(self, options: Options, folder: Path, host: str, challenge: str) -> None:
        """`challenge` is the `WWW-Authenticate` header from the vault at `host`."""
        wanted = dict(re.findall(r'(\w+)="([^"]*)"', challenge))
        resource = (wanted.get("scope") or wanted.get("resource", "")).removesuffix("/.default")
        domain = resource.removeprefix("https://").rstrip("/")
        # Any server could otherwise ask for a token that is good for another service.
        if not host.removesuffix(":443").endswith(f".{domain}"):
            raise OSError(f"{host} does not ask for a token for its own domain, as a vault does")
        self._scope = f"https://{domain}/.default"
        authority = wanted.get("authorization") or wanted.get("authorization_uri", "")
        is_chosen = any(
            options.text(n, f"ARM_{n.upper()}") for n in ("tenant_id", "subscription_id")
        )
        self._tenant = None if is_chosen else "".join(authority.split("/")[3:4]) or None
        self._credential = token_credential(Azure(options, folder))
        self._token = AccessToken("", 0)

    def token(self) -> str:
        if self._token.expires_on < time() + _SPARE_SECONDS:
            try:
                with as_os_error():
                    self._token = self._credential.get_token(self._scope, tenant_id=self._tenant)
            except ValueError:
                raise OSError("the vault names a tenant or a scope that is not valid") from None
        return self._token.token
