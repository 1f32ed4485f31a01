"""A loopback relay to a server of the tests, which a test cuts to cause an outage."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


def _pump(source, target):
    """A server may answer and close before a request ends, as Consul does to a large one.

    The rest of the request is read all the same, so the client always gets to see that answer.
    """
    with suppress(OSError):
        while data := source.recv(1 << 16):
            with suppress(OSError):
                target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)


def _hang_up(*ends):
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        relay, near = self.server, self.request
        relay.ends.append(near)
        if relay.is_cut:
            return
        with socket.create_connection(("127.0.0.1", relay.target)) as far:
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=_pump, args=(far, near), daemon=True).start()
            _pump(near, far)
            _hang_up(near, far)


class Relay(socketserver.ThreadingTCPServer):
    """Relays for the length of a `with` block, to the port that `to` names."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.target, self.is_cut, self.ends = None, False, []

    def to(self, port):
        """Returns the host and port that lead there."""
        self.target = int(port)
        return f"127.0.0.1:{self.server_address[1]}"

    @contextmanager
    def cut(self):
        self.is_cut = True
        _hang_up(*self.ends)
        try:
            yield
        finally:
            self.is_cut = False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        _hang_up(*self.ends)
        self.server_close()
