"""A state's identity tells which stored state a backend's settings lead to, without a request."""

import posixpath
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from msgspec import Struct

from iac_core.backends.backend_types import backend_type
from iac_core.backends.declaration import Declaration
from iac_core.backends.workspaces import check_name
from iac_core.config.options import Options
from iac_core.diagnostics import error
from iac_core.values.marks import unmark_deep
from iac_core.values.model import Value, is_wholly_known

_PORTS = {"http": 80, "https": 443}
_LOOPBACK = ("127.0.0.1", "::1")


class StateIdentity(Struct, frozen=True):
    """An identity is equal for every spelling of one state. It holds no credentials."""

    description: str
    """The description spells out the server, the bucket and the key, each in its usual form."""
    file: Path | None = None
    """Only a state on this machine has a file."""
    key: str = ""
    """The key names the state within its server, which may have several names."""
    database: str = ""
    """A server may have several databases with the same keys. It is empty if it is not known."""

    def resembles(self, other: "StateIdentity") -> bool:
        """Tells whether the two are one state if their servers are one."""
        differ = self.database and other.database and self.database != other.database
        return bool(self.key) and self.key == other.key and not differ


def state_identity(
    type: str,
    settings: Mapping[str, Value],
    folder: Path,
    environ: Mapping[str, str],
    workspace: str,
) -> StateIdentity:
    """The settings are a backend's, or the `config` of a `terraform_remote_state`.

    They may be marked, and those that do not locate the state may be unknown. The call raises
    `DiagnosticError` if they are invalid or do not say where the state is.
    """
    backend = backend_type(type)
    known = {}
    for name, value in settings.items():
        if is_wholly_known(value):
            known[name] = unmark_deep(value)[0]
        elif name in backend.locating:
            raise error("State location not known", f'"{name}" is not known before planning.')
    options = Declaration.of(type, known).options(environ)
    return backend.state_identity(options, folder, check_name(workspace))


def server_url(text: str, options: Options, subject: str) -> SplitResult:
    """A refusal names the `subject` and does not quote the text, which may hold a login."""
    try:
        url = urlsplit(text)
        if url.scheme in _PORTS and url.hostname and url.port != 0:
            return url
    except ValueError:
        pass
    raise options.invalid(f"{subject} must be an http or https URL")


def origin(url: SplitResult) -> str:
    """The scheme, host and port come in one spelling, without a login."""
    port = "" if url.port in (None, _PORTS[url.scheme]) else f":{url.port}"
    return f"{url.scheme}://{canonical_host(url.hostname or '')}{port}"


def canonical_host(name: str) -> str:
    """The name is a host's, or the path of a socket."""
    if name.startswith("/"):
        return posixpath.normpath(name)
    if not name or name in _LOOPBACK:
        return "localhost"
    return f"[{name.lower()}]" if ":" in name else name.lower().removesuffix(".")
