"""Folders of configuration for the command line to work in."""

import json

from tests.support import peers
from tests.support.command import iac_tui


def write(folder, files):
    """`files` is text by path, or only the text of main.tf."""
    for name, text in ({"main.tf": files} if isinstance(files, str) else files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def initialised(folder, files, *flags):
    finished = iac_tui(write(folder, files), *peers.init_args(), *flags)
    assert finished.code == 0, finished.text
    return folder


def messages(finished, type):
    """Those of one type in a stream of JSON. Every line must be JSON."""
    return [m for m in map(json.loads, finished.out.splitlines()) if m["type"] == type]
