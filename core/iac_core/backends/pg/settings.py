"""This module reads the pg backend's settings without libpq, which is slow to load."""

import getpass
import re
from contextlib import suppress
from urllib.parse import unquote

from iac_core.config.options import Options

_URL = re.compile(r"postgres(?:ql)?://(?:([^/]*)@)?([^/?]*)(?:/([^?]*))?(?:\?(.*))?", re.DOTALL)
_SERVER = re.compile(r"(?:\[([^\]]*)\]|([^:]*))(?::(\d*))?")
_PAIR = re.compile(r"(\w+)\s*=\s*(?:'((?:\\.|[^'\\])*)'|(?!')((?:\\.|[^\s\\])*))\s*", re.DOTALL)
# The string itself is not quoted, since it may hold a password.
_UNREADABLE = '"conn_str" is not a PostgreSQL connection string'


class PgSettings:
    def __init__(self, options: Options) -> None:
        self.schema = options.text("schema_name", "PG_SCHEMA_NAME") or "terraform_remote_state"
        self.table = options.text("table_name", "PG_TABLE_NAME") or "states"
        self.index = options.text("index_name", "PG_INDEX_NAME") or "states_by_name"
        text = options.text("conn_str", "PG_CONN_STR").strip()
        url = _URL.fullmatch(text)
        self.given = _of_url(url, options) if url else _of_pairs(text, options)
        """The connection string itself holds these parameters."""
        self._environ = options.environ

    def parameter(self, name: str) -> str:
        """A parameter that the connection string lacks is taken from libpq's variable for it."""
        variable = "PGDATABASE" if name == "dbname" else f"PG{name.upper()}"
        return self.given.get(name) or self._environ.get(variable, "")

    def database(self) -> str:
        """The result is empty if only a service file names the database."""
        if not self.parameter("dbname") and not self.parameter("service"):
            with suppress(KeyError, OSError):
                return self.parameter("user") or getpass.getuser()
        return self.parameter("dbname")


def _of_url(url: re.Match[str], options: Options) -> dict[str, str]:
    login, servers, database, query = url.groups("")
    hosts, ports = [], []
    for text in servers.split(","):
        if not (server := _SERVER.fullmatch(text)):
            raise options.invalid(_UNREADABLE)
        hosts.append(server[1] or server[2] or "")
        ports.append(server[3] or "")
    user, _, password = login.partition(":")
    parts = {"user": user, "password": password, "dbname": database}
    parts |= {"host": ",".join(hosts), "port": ",".join(ports)}
    given = {name: value for name, value in parts.items() if value}
    for pair in filter(None, query.split("&")):
        name, equals, value = pair.partition("=")
        if not equals:
            raise options.invalid(_UNREADABLE)
        # libpq takes this spelling of JDBC's.
        given |= {"sslmode": "require"} if pair == "ssl=true" else {unquote(name): value}
    return {name: unquote(value) for name, value in given.items()}


def _of_pairs(text: str, options: Options) -> dict[str, str]:
    given, position = {}, 0
    while position < len(text):
        if not (pair := _PAIR.match(text, position)):
            raise options.invalid(_UNREADABLE)
        given[pair[1]] = re.sub(r"\\(.)", r"\1", pair[2] or pair[3] or "")
        position = pair.end()
    return given
