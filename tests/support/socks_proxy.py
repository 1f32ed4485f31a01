"""A SOCKS5 proxy that wants a login, and takes every host name to mean loopback."""

import select
import socket
from socketserver import BaseRequestHandler

from tests.support.servers import Server


class SocksProxy(Server):
    def __init__(self):
        super().__init__(_Handler)
        self.requests = []
        """The user, password and host of each connection."""


class _Handler(BaseRequestHandler):
    def take(self, count):
        return self.request.recv(count, socket.MSG_WAITALL)

    def counted(self):
        return self.take(self.take(1)[0]).decode()

    def handle(self):
        self.take(1), self.counted()
        self.request.sendall(b"\5\2")
        _, user, password = self.take(1), self.counted(), self.counted()
        self.request.sendall(b"\1\0")
        assert self.take(4)[3] == 3, "The client resolved the name itself."
        self.server.requests.append((user, password, self.counted()))
        with socket.create_connection(("127.0.0.1", int.from_bytes(self.take(2)))) as target:
            self.request.sendall(b"\5\0\0\1" + bytes(6))
            relay(self.request, target)


def relay(one, other):
    """Passes bytes between two sockets until either closes."""
    while True:
        ready = select.select([one, other], [], [])[0][0]
        if not (data := ready.recv(65536)):
            return
        (other if ready is one else one).sendall(data)
