"""A loopback server for the http backend."""

import json
from urllib.parse import parse_qs, urlsplit

from tests.support.servers import Handler, Server


class _Handler(Handler):
    def _serve(self):
        server = self.server
        body = self.body()
        server.requests.append((self.command, self.path, self.headers))
        status, answer = server.faults.get(self.command), b""
        if status is None:
            status, answer = self._answer(server, body)
        self.reply(status, {"Location": "/elsewhere"}, answer)

    def _answer(self, server, body):
        if self.command == "GET":
            return 200 if server.state else 404, server.state
        if self.command == "POST":
            claimed = parse_qs(urlsplit(self.path).query).get("ID", [None])[0]
        else:
            claimed = json.loads(body)["ID"]
        if server.lock and json.loads(server.lock)["ID"] != claimed:
            return 423, server.lock
        if self.command == "POST":
            server.state = body
        else:
            server.lock = body if self.command == "LOCK" else b""
        return 200, b""

    do_GET = do_POST = do_LOCK = do_UNLOCK = _serve


def state_server(tls=None):
    """`faults` holds a status to answer each method with, in place of serving it."""
    server = Server(_Handler, tls)
    server.state, server.lock, server.requests, server.faults = b"", b"", [], {}
    server.url += "/state"
    return server
