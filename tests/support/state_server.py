"""A loopback server for the http backend."""

import json
import threading
import time
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

from tests.support.servers import Handler, Server


class _Handler(Handler):
    def _serve(self):
        server = self.server
        body = self.body()
        server.requests.append((self.command, self.path, self.headers))
        status, answer = server.faults.get(self.command), b""
        server.hold_up(self.command)
        if status is None:
            status, answer = self._answer(server, body)
        with suppress(ConnectionError):  # The client of a stalled request may have gone.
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


class _StateServer(Server):
    def __init__(self, tls):
        super().__init__(_Handler, tls)
        self.state, self.lock, self.requests, self.faults = b"", b"", [], {}
        self.url += "/state"
        self._stalled, self._resumed = None, threading.Event()

    def stall(self, method):
        """Leaves such requests unanswered until `resume`, and forgets the requests so far."""
        self._resumed.clear()
        self._stalled = method
        self.requests.clear()

    def resume(self):
        self._resumed.set()

    def hold_up(self, method):
        if method == self._stalled:
            self._resumed.wait(120)

    def wait_for(self, method):
        """Blocks until such a request has come."""
        deadline = time.monotonic() + 60
        while not any(method == seen for seen, *_ in self.requests):
            assert time.monotonic() < deadline, f"No {method} came."
            time.sleep(0.01)


def state_server(tls=None):
    """`faults` holds a status to answer each method with, in place of serving it."""
    return _StateServer(tls)
