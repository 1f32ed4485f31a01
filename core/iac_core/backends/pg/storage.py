"""The pg backend keeps a row for each workspace, under OpenTofu's advisory locks."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import LiteralString, TypeVar

import psycopg
from psycopg import sql
from psycopg.rows import TupleRow

from iac_core.backends.conflicts import Expected, lock_lost, state_changed
from iac_core.backends.locks import LockInfo, StateLocked
from iac_core.backends.pg.conninfo import libpq_conninfo, trusted_roots, trusting
from iac_core.backends.pg.settings import PgSettings
from iac_core.backends.protocol import StateClient, Storage
from iac_core.config.options import Options
from iac_core.diagnostics import error
from iac_core.state.file.codec import fingerprint

RECONNECT_PAUSES = (0.0, 0.1, 0.5, 1.0, 2.0, 4.0, 8.0)
"""These pauses are long enough for a restart of the server, or for another run's plan."""
_LONGEST_RECONNECT_SECONDS = 120
"""An attempt on a server that does not answer takes the whole of `connect_timeout`."""

_T = TypeVar("_T")
_TERRAFORM_CREATION_LOCK = -1


def _fnv32(data: bytes) -> int:
    hash = 0x811C9DC5
    for byte in data:
        hash = (hash * 0x01000193 & 0xFFFFFFFF) ^ byte
    return hash


class _Session:
    """A session is one connection, and its advisory locks end with it."""

    def __init__(self, conninfo: str, names: dict[str, sql.Identifier]) -> None:
        self._names = names
        with _as_os_error():
            # A pooler may not support prepared statements, and a "%" in a name is no placeholder.
            self._connection = psycopg.connect(
                conninfo, autocommit=True, prepare_threshold=None, cursor_factory=psycopg.RawCursor
            )

    def run(self, query: LiteralString, *parameters: object) -> list[TupleRow]:
        with _as_os_error():
            cursor = self._connection.execute(sql.SQL(query).format(**self._names), parameters)
            return cursor.fetchall() if cursor.description else []

    def holds(self, query: LiteralString, *parameters: object) -> bool:
        return bool(self.run(query, *parameters)[0][0])

    @property
    def is_lost(self) -> bool:
        return self._connection.closed

    def close(self) -> None:
        self._connection.close()


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as problem:
        # The details of a failed statement may quote the row, and so the state.
        raise OSError(problem.diag.message_primary or str(problem).strip()) from None


class PgStorage(Storage):
    def __init__(self, options: Options) -> None:
        self._options = options
        settings = PgSettings(options)
        self._schema, self._table, self._index = settings.schema, settings.table, settings.index
        self._prepared = False
        self.creation_lock = -_fnv32(f"{self._schema}\0{self._table}".encode())
        self._conninfo = libpq_conninfo(settings, options)
        self._roots = trusted_roots(settings, options)
        self._database = f"pg://{settings.given.get('host', '')}/{settings.given.get('dbname', '')}"
        host, port, database, user = map(settings.parameter, ("host", "port", "dbname", "user"))
        self.location_id = f"{host}:{port or 5432}/{database or user}"

    def connect(self) -> _Session:
        names = {
            "schema": sql.Identifier(self._schema),
            "table": sql.Identifier(self._schema, self._table),
            "index": sql.Identifier(self._index),
        }
        with trusting(self._conninfo, self._roots) as conninfo:
            session = _Session(conninfo, names)
        try:
            if not self._prepared:
                self._prepare(session)
        except OSError:
            session.close()
            raise
        self._prepared = True
        return session

    def _prepare(self, session: _Session) -> None:
        """Only what is missing is created, so that a role which may only read can read."""

        def lacks(part: str, name: str) -> bool:
            skipped = self._options.flag(
                f"skip_{part}_creation", f"PG_SKIP_{part.upper()}_CREATION"
            )
            return not skipped and not session.run(
                "SELECT 1 FROM pg_namespace n LEFT JOIN pg_class c ON c.relnamespace = n.oid"
                " WHERE n.nspname = $1 AND $2::name IN ('', c.relname) LIMIT 1",
                self._schema,
                name,
            )

        if lacks("schema", ""):
            session.run("CREATE SCHEMA IF NOT EXISTS {schema}")
        if lacks("table", self._table):
            # One sequence for all tables, since the ids are the keys of database-wide locks.
            session.run("CREATE SEQUENCE IF NOT EXISTS public.global_states_id_seq AS bigint")
            session.run(
                "CREATE TABLE IF NOT EXISTS {table} (id bigint PRIMARY KEY"
                " DEFAULT nextval('public.global_states_id_seq'), name text UNIQUE, data text)"
            )
        if lacks("index", self._index):
            session.run("CREATE UNIQUE INDEX IF NOT EXISTS {index} ON {table} (name)")

    def run(self, query: LiteralString, *parameters: object) -> list[TupleRow]:
        return self.in_new_session(lambda session: session.run(query, *parameters))

    def in_new_session(self, action: Callable[[_Session], _T]) -> _T:
        """`action` is tried once more if the connection drops, so it must bear repeating."""
        with closing(self.connect()) as session:
            try:
                return action(session)
            except OSError:
                if not session.is_lost:
                    raise
        with closing(self.connect()) as session:
            return action(session)

    def workspaces(self) -> list[str]:
        return [name for (name,) in self.run("SELECT name FROM {table}")]

    def client(self, workspace: str) -> "PgStateClient":
        description = f"{self._database}/{self._schema}.{self._table}/{workspace}"
        return PgStateClient(self, workspace, description)


class PgStateClient(StateClient):
    def __init__(self, storage: PgStorage, workspace: str, description: str) -> None:
        self.description = description
        self.location_id = storage.location_id
        self._storage = storage
        self._workspace = workspace
        self._locked: _Session | None = None
        self._creating = False
        self._token = [int.from_bytes(os.urandom(4)) >> 1 for _ in range(2)]
        """By the advisory lock with this key, this run knows a session as its own."""

    def get(self) -> bytes:
        query = "SELECT data FROM {table} WHERE name = $1"
        rows = self._in_session(lambda session: session.run(query, self._workspace))
        return str(rows[0][0] or "").encode() if rows else b""

    def put(self, data: bytes, expected: Expected) -> None:
        self._in_session(lambda session: self._put(session, data, expected))

    def _put(self, session: _Session, data: bytes, expected: Expected) -> None:
        # An attempt whose connection dropped may have stored these very bytes.
        replaceable = [fingerprint(expected.seen), fingerprint(data), *expected.unconfirmed]
        rows = session.run(
            "UPDATE {table} SET data = $2 WHERE name = $1 AND"
            " encode(sha256(convert_to(coalesce(data, ''), 'UTF8')), 'hex') = ANY($3) RETURNING id",
            self._workspace,
            data.decode(),
            replaceable,
        )
        if not rows and not expected.seen:
            rows = session.run(
                "INSERT INTO {table} (name, data) VALUES ($1, $2)"
                " ON CONFLICT (name) DO NOTHING RETURNING id",
                self._workspace,
                data.decode(),
            )
        if not rows:
            raise state_changed(self.description)
        if self._locked and self._creating:
            # The lock for creating a row keeps every other workspace waiting too.
            session.run("SELECT pg_advisory_lock($1)", rows[0][0])
            session.run("SELECT pg_advisory_unlock($1)", self._storage.creation_lock)
            self._release_guards(session)
            self._creating = False

    def _in_session(self, action: Callable[[_Session], _T]) -> _T:
        """If the lock's connection has dropped, the client first connects and locks again."""
        if self._locked is None:
            return self._storage.in_new_session(action)
        deadline = time.monotonic() + _LONGEST_RECONNECT_SECONDS
        pauses = (pause for pause in RECONNECT_PAUSES if time.monotonic() < deadline)
        while True:
            try:
                if self._locked.is_lost:
                    self._locked = self._locked_session(again=True)
                return action(self._locked)
            except StateLocked as locked:
                if (pause := next(pauses, None)) is None:
                    raise lock_lost(self.description, locked.holder) from None
            except OSError:
                if not self._locked.is_lost or (pause := next(pauses, None)) is None:
                    raise
            time.sleep(pause)

    def delete(self) -> None:
        query = "DELETE FROM {table} WHERE name = $1"
        self._in_session(lambda session: session.run(query, self._workspace))

    def lock(self, info: LockInfo) -> LockInfo:
        self._locked = self._locked_session(again=False)
        return info

    def _locked_session(self, *, again: bool) -> _Session:
        with ExitStack() as on_failure:
            session = on_failure.enter_context(closing(self._storage.connect()))
            if again:
                self._end_lost_session(session)
            if not self._take(session):
                raise StateLocked(LockInfo(), outlives_holder=False)
            session.run("SELECT pg_try_advisory_lock($1::int, $2::int)", *self._token)
            on_failure.pop_all()
        return session

    def _end_lost_session(self, session: _Session) -> None:
        """A server that has not noticed the drop keeps this run's old session, and its lock."""
        with suppress(OSError):
            session.run(
                "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory'"
                " AND objsubid = 2 AND classid::bigint = $1 AND objid::bigint = $2",
                *self._token,
            )

    def _take(self, session: _Session) -> bool:
        """The session locks the row or, if there is none yet, the right to create it."""
        creation = self._storage.creation_lock
        for guard in (creation, _TERRAFORM_CREATION_LOCK):
            if not session.holds("SELECT pg_try_advisory_lock_shared($1)", guard):
                return False
        rows = session.run("SELECT id FROM {table} WHERE name = $1", self._workspace)
        self._creating = not rows
        taken = session.holds("SELECT pg_try_advisory_lock($1)", rows[0][0] if rows else creation)
        if rows:
            self._release_guards(session)
        return taken

    def _release_guards(self, session: _Session) -> None:
        session.run(
            "SELECT pg_advisory_unlock_shared($1), pg_advisory_unlock_shared($2)",
            self._storage.creation_lock,
            _TERRAFORM_CREATION_LOCK,
        )

    def unlock(self, info: LockInfo) -> None:
        session, self._locked = self._locked, None
        if session:
            with closing(session):
                try:
                    # Closing releases them too, but only after it has returned.
                    session.run("SELECT pg_advisory_unlock_all()")
                except OSError:
                    with suppress(OSError):
                        self._storage.in_new_session(self._end_lost_session)

    def force_unlock(self, id: str) -> None:
        raise error(
            "A pg state cannot be unlocked by force",
            "Its lock ends with the database session that holds it. Find that in pg_locks.",
        )
