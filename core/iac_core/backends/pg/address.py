"""The server and database that a connection string names, read without libpq."""

import getpass
import re
from contextlib import suppress
from urllib.parse import unquote

from iac_core.config.options import Options

_VARIABLES = {
    "host": "PGHOST",
    "hostaddr": "PGHOSTADDR",
    "port": "PGPORT",
    "dbname": "PGDATABASE",
    "user": "PGUSER",
    "service": "PGSERVICE",
}
_URL = re.compile(r"postgres(?:ql)?://(?:([^/]*)@)?([^/?]*)(?:/([^?]*))?(?:\?(.*))?", re.DOTALL)
_SERVER = re.compile(r"(?:\[([^\]]*)\]|([^:]*))(?::(\d*))?")
_PAIR = re.compile(r"(\w+)\s*=\s*(?:'((?:\\.|[^'\\])*)'|(?!')((?:\\.|[^\s\\])*))\s*", re.DOTALL)
# The string itself is not quoted, since it may hold a password.
_UNREADABLE = '"conn_str" is not a connection string that libpq reads'


def connection_parameters(options: Options) -> dict[str, str]:
    """Those that say where the database is, with the environment's defaults. No password."""
    text = options.text("conn_str", "PG_CONN_STR").strip()
    url = _URL.fullmatch(text)
    given = _of_url(url, options) if url else _of_pairs(text, options)
    found = {name: given.get(name) or options.environ.get(v, "") for name, v in _VARIABLES.items()}
    if not found["dbname"] and not found["service"]:
        with suppress(KeyError, OSError):
            found["dbname"] = found["user"] or getpass.getuser()
    return found


def _of_url(url: re.Match[str], options: Options) -> dict[str, str]:
    user, servers, database, query = url.groups("")
    hosts, ports = [], []
    for text in servers.split(","):
        if not (server := _SERVER.fullmatch(text)):
            raise options.invalid(_UNREADABLE)
        hosts.append(server[1] or server[2] or "")
        ports.append(server[3] or "")
    given = {
        "user": user.partition(":")[0],
        "host": ",".join(hosts),
        "port": ",".join(ports),
        "dbname": database,
    }
    given.update(pair.partition("=")[::2] for pair in query.split("&"))
    return {name: unquote(value) for name, value in given.items()}


def _of_pairs(text: str, options: Options) -> dict[str, str]:
    given, position = {}, 0
    while position < len(text):
        if not (pair := _PAIR.match(text, position)):
            raise options.invalid(_UNREADABLE)
        given[pair[1]] = re.sub(r"\\(.)", r"\1", pair[2] or pair[3] or "")
        position = pair.end()
    return given
