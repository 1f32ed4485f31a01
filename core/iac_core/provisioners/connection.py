"""The settings of a `connection` block, with OpenTofu's defaults."""

from collections.abc import Mapping

from msgspec import Struct

from iac_core.config.options import Options
from iac_core.diagnostics import error
from iac_core.functions.dates import nanoseconds
from iac_core.hcl.eval.context import FunctionError
from iac_core.values.model import ObjectValue

_SCRIPT_PATHS = {
    "unix": "/tmp/terraform_%RAND%.sh",
    "windows": "C:/windows/temp/terraform_%RAND%.cmd",
}


class Login(Struct, frozen=True):
    """How to reach one SSH server, and how each side proves who it is."""

    host: str
    port: int
    user: str
    password: str
    private_key: str
    certificate: str
    host_key: str


class Proxy(Struct, frozen=True):
    is_socks: bool
    host: str
    port: int
    user: str
    password: str


class SshConnection(Struct, frozen=True):
    target: Login
    bastion: Login | None
    proxy: Proxy | None
    agent_socket: str
    """The socket is empty if no agent is to be used."""
    agent_identity: str
    timeout: float
    script_path: str
    is_windows: bool


def check_type(connection: ObjectValue) -> None:
    """Refuses a type other than `ssh`, once it is known."""
    type = connection.items["type"]
    if isinstance(type, str) and type not in ("", "ssh"):
        name = "WinRM" if type == "winrm" else "that type"
        raise error(
            "Unsupported connection type",
            f'The connection has the type "{type}", and iac-tui does not support {name}. Use '
            '"ssh", which also reaches Windows with target_platform = "windows".',
        )


def read_connection(connection: ObjectValue, environ: Mapping[str, str]) -> SshConnection:
    """Raises `DiagnosticError` for a setting that is not valid."""
    options = Options("the connection block", connection.items, environ)
    platform = options.text("target_platform") or "unix"
    if platform not in _SCRIPT_PATHS:
        raise options.invalid('"target_platform" must be "unix" or "windows"')
    target = _login(options, "", Login("", 22, "root", "", "", "", ""))
    return SshConnection(
        target,
        # OpenTofu holds a bastion to "host_key", so that stands in for "bastion_host_key" too.
        _login(options, "bastion_", target) if options.text("bastion_host") else None,
        _proxy(options) if options.text("proxy_host") else None,
        _agent_socket(options),
        options.text("agent_identity"),
        _timeout(options),
        options.text("script_path") or _SCRIPT_PATHS[platform],
        platform == "windows",
    )


def _login(options: Options, prefix: str, defaults: Login) -> Login:
    return Login(
        options.required(f"{prefix}host").strip("[]"),
        _port(options, f"{prefix}port") or defaults.port,
        options.text(f"{prefix}user") or defaults.user,
        options.text(f"{prefix}password") or defaults.password,
        options.text(f"{prefix}private_key") or defaults.private_key,
        options.text(f"{prefix}certificate") or defaults.certificate,
        options.text(f"{prefix}host_key") or defaults.host_key,
    )


def _port(options: Options, name: str) -> int:
    if (port := options.number(name)) > 65535:
        raise options.invalid(f'"{name}" must be at most 65535')
    return port


def _proxy(options: Options) -> Proxy:
    scheme = options.text("proxy_scheme") or "http"
    if scheme not in ("http", "https", "socks5", "socks5h"):
        raise options.invalid('"proxy_scheme" must be "http", "https" or "socks5"')
    if not (port := _port(options, "proxy_port")):
        raise options.invalid('"proxy_host" needs a "proxy_port"')
    login = options.text("proxy_user_name"), options.text("proxy_user_password")
    return Proxy(scheme.startswith("socks"), options.text("proxy_host"), port, *login)


def _agent_socket(options: Options) -> str:
    socket = options.environ.get("SSH_AUTH_SOCK", "")
    if options.flag("agent") and not socket:
        raise options.invalid('"agent" is true, but SSH_AUTH_SOCK is not set')
    return "" if "agent" in options and not options.flag("agent") else socket


def _timeout(options: Options) -> float:
    """A timeout that is no duration, such as 300, means the default, as it does in OpenTofu."""
    try:
        return nanoseconds(options.text("timeout")) / 1e9
    except FunctionError:
        return 300
