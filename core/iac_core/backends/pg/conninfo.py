"""OpenTofu's driver and libpq read a connection string differently, and this module translates."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from psycopg import pq
from psycopg.conninfo import make_conninfo

from iac_core.backends.pg.settings import PgSettings
from iac_core.config.options import Options
from iac_core.network.tls import machine_roots

_WIRE_FORMATS = ("binary_parameters", "disable_prepared_binary_result")
"""These change how OpenTofu's driver prepares statements, which this backend never does."""
_UNSUPPORTED = ("krbspn", "sslinline")
_USUAL_ROOTS = "~/.postgresql/root.crt"
_DEFAULTS = {
    "connect_timeout": "30",
    # These keep an idle session's route open, and notice within a minute that it is gone.
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
}


def libpq_conninfo(settings: PgSettings, options: Options) -> str:
    """A parameter that libpq does not know, such as `search_path`, is set on the server."""
    keywords = {option.keyword.decode() for option in pq.Conninfo.get_defaults()}
    parameters = {name: settings.parameter(name) or usual for name, usual in _DEFAULTS.items()}
    parameters["sslmode"] = _ssl_mode(settings)
    on_server = []
    for name, value in settings.given.items():
        if name in _UNSUPPORTED:
            raise options.invalid(f'"{name}" is not supported in "conn_str"')
        if name in keywords:
            parameters[name] = value
        elif name not in _WIRE_FORMATS:
            on_server.append("-c " + re.sub(r"[\s\\]", r"\\\g<0>", f"{name}={value}"))
    if on_server:
        parameters["options"] = " ".join([settings.parameter("options"), *on_server])
    # In a database whose encoding is SQL_ASCII, psycopg would otherwise give text as bytes.
    return make_conninfo("", **(parameters | {"client_encoding": "UTF8"}))


def _ssl_mode(settings: PgSettings) -> str:
    # OpenTofu's driver insists on TLS unless told otherwise, where libpq would go without.
    usual = "verify-full" if settings.parameter("sslrootcert") == "system" else "require"
    return settings.parameter("sslmode") or usual


def trusted_roots(settings: PgSettings, options: Options) -> bytes | None:
    """The result is the machine's roots, or None if libpq has a file of its own or needs none."""
    named = settings.parameter("sslrootcert")
    has_own = settings.parameter("service") or options.path(_USUAL_ROOTS, Path()).exists()
    if _ssl_mode(settings).startswith("verify-") and (named == "system" or not (named or has_own)):
        return machine_roots(options.environ)
    return None


@contextmanager
def trusting(conninfo: str, roots: bytes | None) -> Iterator[str]:
    """libpq reads roots only from a file, which it needs only while it connects."""
    if roots is None:
        yield conninfo
        return
    with NamedTemporaryFile(suffix=".pem") as file:
        file.write(roots)
        file.flush()
        yield make_conninfo(conninfo, sslrootcert=file.name)
