import psycopg
import pytest

from iac_core.backends.options import Options
from iac_core.backends.postgres import PostgresStorage
from iac_core.diagnostics import DiagnosticError
from tests.support.states import add, names, state_of


def test_a_run_that_has_lost_its_lock_with_its_connection_does_not_write(folder, postgres):
    folder.environ |= {"PG_CONN_STR": f"{postgres}&application_name=lost", "PG_SCHEMA_NAME": "lost"}
    add(store := folder.configure('backend "pg" {}').init().store("default"), "t.a")
    with store.locked("apply"), psycopg.connect(postgres) as other:
        store.read()
        other.execute(
            "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity"
            " WHERE application_name = 'lost'"
        )
        with pytest.raises(DiagnosticError, match="Cannot write the state"):
            store.write(state_of("t.b"))
    assert names(store.read()) == ["t.a"]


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
    add(backend.store("blue"), "t.café")
    assert names(backend.store("blue").read()) == ["t.café"]
    assert backend.workspaces() == ["default", "blue"]


def test_databases_that_the_environment_names_are_told_apart():
    def whereabouts(**environ):
        return PostgresStorage(Options("pg", {}, environ)).slot("default").whereabouts

    others = [{"PGHOST": "b"}, {"PGPORT": "1"}, {"PGDATABASE": "b"}, {"PG_CONN_STR": "port=2"}]
    assert len({whereabouts(), *(whereabouts(**each) for each in others)}) == 5
    assert whereabouts(PGDATABASE="a", PGUSER="b", PGPORT="5432") == whereabouts(PGDATABASE="a")
