"""Runs the command line in this process."""

import contextlib
import io
import os
from typing import NamedTuple

from iac_tui.cli.main import run
from iac_tui.cli.terminal import Terminal


class Finished(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err


def iac_tui(folder, *words, stdin="", environ=None):
    streams = [io.TextIOWrapper(io.BytesIO(data)) for data in (stdin.encode(), b"", b"")]
    with contextlib.chdir(folder):
        code = run([str(word) for word in words], environ or dict(os.environ), Terminal(*streams))
    return Finished(code, *(stream.buffer.getvalue().decode() for stream in streams[1:]))
