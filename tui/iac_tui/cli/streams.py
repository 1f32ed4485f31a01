"""This module reads and writes the standard streams."""

import errno
from contextlib import suppress
from typing import TextIO

_NO_READER = (errno.EPIPE, errno.ECONNRESET, errno.EIO, errno.EBADF)


class Streams:
    """A write never raises, since a reader that has gone is no reason to abandon an apply."""

    def __init__(self, stdin: TextIO | None, stdout: TextIO | None, stderr: TextIO | None) -> None:
        self._stdin = stdin
        self.stdout = stdout
        self._stderr = stderr
        self.colour = True
        self.has_output = False
        self.lost_output = ""
        """This says why standard output is incomplete, if a reader may be relying on it."""

    @property
    def is_interactive(self) -> bool:
        return all(stream and stream.isatty() for stream in (self._stdin, self.stdout))

    def is_coloured(self, *, errors: bool = False) -> bool:
        stream = self._stderr if errors else self.stdout
        return self.colour and stream is not None and stream.isatty()

    def write(self, text: str | bytes) -> None:
        self.has_output |= bool(text)
        try:
            _send(self.stdout, text)
        except OSError as problem:
            if problem.errno not in _NO_READER:
                self.lost_output = problem.strerror or str(problem)

    def write_error(self, text: str) -> None:
        with suppress(OSError):
            _send(self._stderr, text)

    def read(self) -> bytes:
        return self._stdin.buffer.read() if self._stdin else b""

    def ask(self, prompt: str, *, secret: bool = False) -> str | None:
        """Returns the line that is typed, or None if there is no more input."""
        if secret and self.is_interactive:
            from getpass import getpass

            with suppress(EOFError):
                return getpass(prompt)
            return None
        self.write(prompt)
        line = self._stdin.buffer.readline().decode(errors="replace") if self._stdin else ""
        if prompt and not (line and self.is_interactive):
            self.write("\n")
        return line.rstrip("\r\n") if line else None

    def confirm(self, question: str, word: str = "yes") -> bool:
        answer = self.ask(f"\n{question}\nOnly '{word}' will be accepted: ")
        return answer is not None and answer.strip() == word


def _send(stream: TextIO | None, text: str | bytes) -> None:
    if stream and text:
        stream.buffer.write(text.encode(errors="replace") if isinstance(text, str) else text)
        stream.buffer.flush()
