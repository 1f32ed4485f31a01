"""Each of Azure's clouds has its own endpoints, which this module knows without a request."""

from msgspec import Struct

from iac_core.config.options import Options


class Cloud(Struct, frozen=True):
    authority: str
    resource_manager: str
    audience: str
    """A token for the resource manager is issued to this audience."""
    storage_suffix: str


def _cloud(login_host: str, manager_host: str, suffix: str) -> Cloud:
    audience = f"https://management.{suffix}/"
    return Cloud(f"https://{login_host}", f"https://{manager_host}", audience, suffix)


_PUBLIC = _cloud("login.microsoftonline.com", "management.azure.com", "core.windows.net")
_GOVERNMENT = _cloud(
    "login.microsoftonline.us", "management.usgovcloudapi.net", "core.usgovcloudapi.net"
)
_CHINA = _cloud("login.chinacloudapi.cn", "management.chinacloudapi.cn", "core.chinacloudapi.cn")
_ENVIRONMENTS = {
    **dict.fromkeys(("public", "global", "canary"), _PUBLIC),
    **dict.fromkeys(("usgovernment", "usgovernmentl4", "usgovernmentl5", "dod"), _GOVERNMENT),
    "china": _CHINA,
}


def metadata_host(options: Options) -> str:
    return options.text("metadata_host", "ARM_METADATA_HOST").lower()


def known_cloud(options: Options) -> Cloud | None:
    """The result is None if only the `metadata_host` can describe the cloud."""
    options.at_most_one("environment", "metadata_host")
    if host := metadata_host(options):
        clouds = _ENVIRONMENTS.values()
        return next((c for c in clouds if c.resource_manager == f"https://{host}"), None)
    name = options.text("environment", "ARM_ENVIRONMENT") or "public"
    if name not in _ENVIRONMENTS:
        raise options.invalid(f'"environment" must be one of {", ".join(_ENVIRONMENTS)}')
    return _ENVIRONMENTS[name]
