"""The whole program in a pseudo-terminal."""

import fcntl
import os
import pty
import select
import subprocess
import sys
import termios
import time

from tests.support.app import PATIENCE

MAIN = "import sys; from iac_tui.cli.main import main; sys.exit(main())"


class Program:
    def __init__(self, folder, *words, prelude="", controlling=False):
        """With `controlling`, the terminal is the program's /dev/tty, and Ctrl-C signals it."""
        self.folder, self.output = folder, b""
        self.terminal, inside = pty.openpty()
        environ = {**os.environ, "TERM": "xterm-256color", "COLUMNS": "120", "LINES": "30"}
        self.process = subprocess.Popen(
            [sys.executable, "-c", f"{prelude}\n{MAIN}", *words],
            stdin=inside,
            stdout=inside,
            stderr=inside,
            cwd=folder.path,
            env=environ,
            start_new_session=True,
            preexec_fn=(lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) if controlling else None,
        )
        os.close(inside)

    def until(self, condition, key=b""):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self.output[-3000:]
            if not self.read() and key:
                os.write(self.terminal, key)

    def read(self):
        if self.terminal is None:
            time.sleep(0.05)
        elif select.select([self.terminal], [], [], 0.1)[0]:
            try:
                received = os.read(self.terminal, 65536)
            except OSError:
                received = b""
                time.sleep(0.05)
            self.output += received
            return bool(received)
        return False

    def shows(self, text, key=b""):
        self.until(lambda: text.encode() in self.output, key)

    def lose_terminal(self):
        os.close(self.terminal)
        self.terminal = None

    def finish(self):
        self.until(lambda: self.process.poll() is not None)
        while self.read():
            pass
        return self.process.returncode
