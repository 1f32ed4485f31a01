"""A loopback server for the http backend."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        server = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.requests.append((self.command, self.path, self.headers))
        status, answer = server.faults.get(self.command), b""
        if status is None:
            status, answer = self._answer(server, body)
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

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

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def state_server(tls=None):
    """`faults` holds a status to answer each method with, in place of serving it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.state, server.lock, server.requests, server.faults = b"", b"", [], {}
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}/state"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
