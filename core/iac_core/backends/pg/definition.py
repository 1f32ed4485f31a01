"""This module defines the pg backend's arguments, and which state they name."""

from pathlib import Path
from urllib.parse import quote

from iac_core.backends.arguments import arguments
from iac_core.backends.identity import StateIdentity, canonical_host
from iac_core.backends.pg.settings import PgSettings
from iac_core.backends.protocol import BackendType, Storage
from iac_core.config.options import Options
from iac_core.values.types import BOOL, STRING


class _Pg:
    arguments = arguments(
        {
            STRING: "conn_str index_name schema_name table_name",
            BOOL: "skip_index_creation skip_schema_creation skip_table_creation",
        }
    )
    locating = frozenset({"conn_str", "schema_name", "table_name"})

    def state_identity(self, options: Options, folder: Path, workspace: str) -> StateIdentity:
        settings = PgSettings(options)
        hosts = (settings.parameter("hostaddr") or settings.parameter("host")).split(",")
        ports = settings.parameter("port").split(",")
        ports += ports[-1:] * len(hosts)
        pairs = zip(hosts, ports, strict=False)
        servers = ",".join(
            sorted({f"{canonical_host(h)}:{p.lstrip('0') or 5432}" for h, p in pairs})
        )
        database = settings.database()
        if service := settings.parameter("service"):
            # A service file, which is not read here, wins over libpq's variables.
            database = settings.given.get("dbname", "")
            if not settings.given.keys() & {"host", "hostaddr"}:
                port = settings.given.get("port")
                servers = f"service={service}" + f":{port}" * bool(port)
            elif not (database and "port" in settings.given):
                servers += f",service={service}"
        key = "/".join((quote(settings.schema, safe=""), quote(settings.table, safe=""), workspace))
        description = f"pg://{servers}/{quote(database, safe='')}/{key}"
        return StateIdentity(description, key=f"pg:{key}", database=database)

    def connect(self, options: Options, folder: Path) -> Storage:
        from iac_core.backends.pg.storage import PgStorage

        return PgStorage(options)


BACKEND_TYPE: BackendType = _Pg()
