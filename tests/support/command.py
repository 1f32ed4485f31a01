"""Runs the command line in this process."""

import contextlib
import io
import os
from typing import NamedTuple
from unittest import mock

from iac_tui.cli.main import run
from iac_tui.cli.streams import Streams


class Finished(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err


def iac_tui(folder, *words, stdin="", environ=None):
    streams = [io.TextIOWrapper(io.BytesIO(data)) for data in (stdin.encode(), b"", b"")]
    environ = dict(environ or os.environ)
    # Libraries such as boto3 read the process's own environment.
    with contextlib.chdir(folder), mock.patch.dict(os.environ, environ, clear=True):
        code = run([str(word) for word in words], environ, Streams(*streams))
    return Finished(code, *(stream.buffer.getvalue().decode() for stream in streams[1:]))
