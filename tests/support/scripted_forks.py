"""Starts scripted providers by forking, since importing gRPC takes longer than most tests do.

The program that the engine runs is `scripted_launcher.py`. It hands its streams, directory and
environment to this server, which forks a provider and kills it as soon as the launcher is gone.
"""

import gc
import marshal
import os
import select
import shutil
import signal
import socket
import sys
import traceback
from contextlib import suppress

from tests.support.scripted_server import serve


def main(listener):
    """Has one thread and never starts gRPC, so that forking is safe. It ends with its input."""
    ended, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(wake)
    gc.freeze()
    running = {}
    while 0 not in (ready := select.select([0, listener, ended, *running], [], [])[0]):
        for launcher in running.keys() & ready:
            os.kill(running[launcher], signal.SIGKILL)
            os.waitpid(running.pop(launcher), 0)
            launcher.close()
        if ended in ready:
            os.read(ended, 4096)
            _report_endings(running)
        if listener in ready:
            _fork(listener, running)
    for pid in running.values():
        os.kill(pid, signal.SIGKILL)
    shutil.rmtree(os.path.dirname(listener.getsockname()))


def _report_endings(running):
    for launcher, pid in list(running.items()):
        found, status = os.waitpid(pid, os.WNOHANG)
        if found:
            del running[launcher]
            with launcher, suppress(OSError):
                launcher.send(str(os.waitstatus_to_exitcode(status)).encode())


def _fork(listener, running):
    launcher = listener.accept()[0]
    streams = socket.recv_fds(launcher, 1, 3)[1]
    try:
        with launcher.makefile("rb") as request:
            folder, environ, arguments = marshal.load(request)
    except EOFError:  # The engine has discarded this provider already.
        launcher.close()
    else:
        if pid := os.fork():
            running[launcher] = pid
        else:
            for inherited in (listener, launcher, *running):
                inherited.close()
            _become_provider(streams, folder, environ, arguments)
    for stream in streams:
        os.close(stream)


def _become_provider(streams, folder, environ, arguments):
    try:
        signal.set_wakeup_fd(-1)
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        os.chdir(folder)
        os.environ.clear()
        os.environb.update(environ)
        serve(*arguments)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])))
