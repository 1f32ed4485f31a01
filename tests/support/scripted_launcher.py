"""Stands in for a provider that `scripted_forks` runs, and ends in the way that it ends.

It runs for every plan and apply, so it imports only modules that are written in C.
"""

import _socket
import marshal
import posix
import sys

if __name__ == "__main__":
    server = _socket.socket(_socket.AF_UNIX)
    server.connect(sys.argv[1])
    streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
    server.sendmsg([b"+"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
    server.sendall(marshal.dumps((posix.getcwd(), posix.environ, sys.argv[2:])))
    status = int(server.recv(16) or 1)
    if status < 0:
        posix.kill(posix.getpid(), -status)
    posix._exit(status)
