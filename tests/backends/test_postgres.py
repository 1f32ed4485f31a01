import os
import socket

import psycopg
import pytest

from iac_core.backends.conflicts import WriteConflict
from iac_core.backends.locks import StateLocked
from iac_core.backends.pg.storage import PgStorage
from iac_core.config.options import Options
from iac_core.diagnostics import DiagnosticError
from tests.support.certificates import Authority
from tests.support.postgres import local_postgres
from tests.support.states import add, names, state_of


@pytest.fixture
def drop(folder, postgres):
    """Ends the sessions of the folder's backend."""
    name = f"lost_{os.urandom(4).hex()}"
    folder.environ |= {"PG_CONN_STR": f"{postgres}&application_name={name}", "PG_SCHEMA_NAME": name}
    folder.configure('backend "pg" {}').init()
    query = (
        "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE application_name = %s"
    )
    with psycopg.connect(postgres, autocommit=True) as other:
        yield lambda: other.execute(query, [name])


def test_a_dropped_connection_is_made_and_locked_again(folder, drop):
    manager = folder.state_manager()
    with manager.locked("apply"):
        for name in ("t.first", "t.second"):
            drop()
            manager.read()
            drop()
            manager.write(state_of(name))
            with pytest.raises(StateLocked):
                folder.state_manager().lock("plan")
        drop()
    assert names(add(folder.state_manager(), "t.third")) == ["t.second", "t.third"]


def test_a_state_written_while_the_connection_was_down_is_not_replaced(folder, drop):
    add(manager := folder.state_manager(), "t.a")
    with manager.locked("apply"):
        manager.read()
        drop()
        add(folder.state_manager(), "t.theirs")
        with pytest.raises(WriteConflict, match="has changed the state"):
            manager.write(state_of("t.b"))
    assert names(manager.read()) == ["t.a", "t.theirs"]


def test_a_lock_taken_while_the_connection_was_down_stays_taken(folder, drop, monkeypatch):
    monkeypatch.setattr("iac_core.backends.pg.storage.RECONNECT_PAUSES", (0,))
    add(manager := folder.state_manager(), "t.a")
    manager.lock("apply")
    manager.read()
    drop()
    with folder.state_manager().locked("apply"):
        with pytest.raises(WriteConflict, match="no longer holds the lock"):
            manager.write(state_of("t.b"))
        manager.unlock()
        with pytest.raises(StateLocked):
            folder.state_manager().lock("plan")


def test_a_session_that_the_server_still_keeps_does_not_lock_its_own_run_out(folder, drop):
    add(manager := folder.state_manager(), "t.a")
    with manager.locked("apply"):
        manager.read()
        own = manager._client._locked._connection.fileno()
        # The copy keeps the server's end open, while the run's end meets a closed peer.
        with socket.socket(fileno=os.dup(own)):
            near, far = socket.socketpair()
            os.dup2(near.fileno(), own)
            near.close()
            far.close()
            manager.write(state_of("t.b"))
    assert names(manager.read()) == ["t.b"]


def test_tls_is_required_unless_the_connection_string_says_otherwise(folder, postgres):
    folder.environ["PG_CONN_STR"] = postgres.partition("?")[0]
    with pytest.raises(DiagnosticError, match="SSL"):
        folder.configure('backend "pg" {}').init()


def test_a_table_is_not_created_if_that_is_to_be_skipped(folder, postgres):
    folder.environ |= {"PG_CONN_STR": postgres, "PG_SKIP_TABLE_CREATION": "true"}
    with pytest.raises(DiagnosticError, match="does not exist"):
        folder.configure('backend "pg" { schema_name = "bare" }').init()


def test_a_database_without_an_encoding_holds_a_state_too(folder, postgres):
    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute("CREATE DATABASE plain ENCODING 'SQL_ASCII' TEMPLATE template0")
    folder.environ["PG_CONN_STR"] = postgres.replace("/postgres?", "/plain?")
    backend = folder.configure('backend "pg" {}').init()
    add(backend.state_manager("blue"), "t.café")
    assert names(backend.state_manager("blue").read()) == ["t.café"]
    assert backend.workspaces() == ["default", "blue"]


def test_databases_that_the_environment_names_are_told_apart():
    def location_id(**environ):
        return PgStorage(Options("pg", {}, environ)).client("default").location_id

    others = [{"PGHOST": "b"}, {"PGPORT": "1"}, {"PGDATABASE": "b"}, {"PG_CONN_STR": "port=2"}]
    assert len({location_id(), *(location_id(**each) for each in others)}) == 5
    assert location_id(PGDATABASE="a", PGUSER="b", PGPORT="5432") == location_id(PGDATABASE="a")


def test_parameters_that_libpq_lacks_are_set_on_the_server_as_opentofu_sets_them(postgres):
    more = "&search_path=a,%20c&binary_parameters=yes&options=-c%20work_mem%3D7MB"
    storage = PgStorage(Options("pg", {"conn_str": postgres + more}, {}))
    query = "SELECT current_setting('search_path'), current_setting('work_mem')"
    assert storage.run(query) == [("a, c", "7MB")]
    with pytest.raises(OSError, match='"serch_path"'):
        PgStorage(Options("pg", {"conn_str": f"{postgres}&serch_path=a"}, {})).workspaces()


def test_a_certificate_is_verified_against_the_machines_roots_unless_a_file_is_named(tmp_path):
    ours, other = Authority(tmp_path / "ours"), Authority(tmp_path / "other", "Another")
    machine = {"SSL_CERT_FILE": str(ours.certificate)}
    with local_postgres(ours.server) as plain:

        def connect(query, environ, host="127.0.0.1"):
            text = f"{plain.partition('?')[0]}?hostaddr=127.0.0.1&host={host}&{query}"
            return PgStorage(Options("pg", {"conn_str": text}, environ)).workspaces()

        for query in ("sslmode=verify-full", "sslmode=verify-ca", "sslrootcert=system"):
            assert connect(query, machine) == []
            with pytest.raises(OSError, match="certificate verify failed"):
                connect(query, {"SSL_CERT_FILE": str(other.certificate)})
        assert connect("sslmode=verify-full", {"SSL_CERT_DIR": str(tmp_path / "ours")}) == []
        with pytest.raises(OSError, match="does not match host name"):
            connect("sslmode=verify-full", machine, "elsewhere.test")
        with pytest.raises(OSError, match="certificate verify failed"):
            connect(f"sslmode=verify-full&sslrootcert={other.certificate}", machine)
