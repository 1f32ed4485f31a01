"""Whole life cycles, with real providers and servers on loopback."""

import json
from urllib.parse import urlsplit

import psycopg

from tests.support import peers
from tests.support.command import iac_tui
from tests.support.postgres import local_postgres
from tests.support.servers import Handler, Server

REST = """
variable "uri" {}
variable "size" { default = 1 }
provider "restapi" {
  uri                  = var.uri
  write_returns_object = true
}
resource "restapi_object" "disk" {
  path = "/things"
  data = jsonencode({ id = "disk", size = var.size })
}
resource "restapi_object" "mount" {
  path = "/things"
  data = jsonencode({ id = "mount", of = restapi_object.disk.id })
}
"""
POSTGRES = """
variable "port" {}
variable "connections" { default = 5 }
variable "privileges" {
  type    = set(string)
  default = ["CONNECT"]
}
provider "postgresql" {
  host     = "127.0.0.1"
  port     = var.port
  username = "test"
  sslmode  = "disable"
}
resource "postgresql_role" "app" {
  name             = "app"
  login            = true
  password         = "a-long-secret"
  connection_limit = var.connections
}
resource "postgresql_database" "shop" {
  name = "shop"
}
resource "postgresql_grant" "app" {
  database    = postgresql_database.shop.name
  role        = postgresql_role.app.name
  object_type = "database"
  privileges  = var.privileges
}
"""


class Things(Handler):
    def serve(self):
        things, id = self.server.things, self.path.rpartition("/")[2]
        body = self.body()
        if body:
            id = json.loads(body)["id"]
            things[id] = json.loads(body)
        found = things.pop(id, None) if self.command == "DELETE" else things.get(id)
        if self.command != "GET":
            self.server.changes.append(f"{self.command} {id}")
        self.reply(200 if found else 404, {}, json.dumps(found).encode())

    do_GET = do_POST = do_PUT = do_DELETE = serve


def rest_server():
    server = Server(Things)
    server.things, server.changes = {}, []
    return server


def project(folder, configuration, *variables):
    """A function that runs a command there, and gives all that it printed."""
    (folder / "main.tf").write_text(configuration)
    environ = peers.environment()
    assert iac_tui(folder, *peers.init_args(), environ=environ).code == 0

    def run(command, *flags):
        approval = ["-auto-approve"] * (command != "plan")
        done = iac_tui(folder, command, "-no-color", *approval, *variables, *flags, environ=environ)
        assert done.code == 0, done.text
        return done.text

    return run


def test_objects_behind_a_rest_api_are_made_changed_restored_and_destroyed(tmp_path):
    with rest_server() as server:
        run = project(tmp_path, REST, f"-var=uri=http://127.0.0.1:{server.server_port}")
        run("apply")
        assert server.things["mount"] == {"id": "mount", "of": "disk"}
        assert "No changes" in run("plan")
        server.things["mount"]["of"] = "another"
        run("apply", "-var=size=2")
        assert server.things["disk"]["size"] == "2"
        run("destroy")
        assert server.changes == [
            *("POST disk", "POST mount"),
            *("PUT disk", "PUT mount"),
            *("DELETE mount", "DELETE disk"),
        ]


def test_roles_databases_and_grants_are_made_changed_and_destroyed(tmp_path):
    with local_postgres() as url, psycopg.connect(url, autocommit=True) as database:

        def ask(query):
            return [value for (value,) in database.execute(query)]

        limit = "SELECT rolconnlimit FROM pg_roles WHERE rolname = 'app'"
        may_create = "SELECT has_database_privilege('app', 'shop', 'CREATE')"
        run = project(tmp_path, POSTGRES, f"-var=port={urlsplit(url).port}")
        assert "a-long-secret" not in run("apply")
        assert (ask(limit), ask(may_create)) == ([5], [False])
        assert "No changes" in run("plan")

        database.execute("ALTER ROLE app CONNECTION LIMIT 77")
        drifted = run("plan")
        assert "5 → 77" in drifted and "77 → 5" in drifted

        run("apply", "-var=connections=9", '-var=privileges=["CONNECT", "CREATE"]')
        assert (ask(limit), ask(may_create)) == ([9], [True])
        run("destroy")
        assert ask(limit) == ask("SELECT 1 FROM pg_database WHERE datname = 'shop'") == []
