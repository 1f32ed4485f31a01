"""Keeps parsed files between runs, by their content."""

import os
import pickle
import sys
from collections.abc import Callable
from functools import cache
from hashlib import sha256, sha512
from io import BytesIO

import iac_core
from iac_core import cache as user_cache
from iac_core.diagnostics import Source
from iac_core.hcl.body import Body
from iac_core.values.types import Type

_FOLDER = "parsed"
_PARSER_FOLDERS = ("", "hcl", "hcl/eval", "hcl/syntax", "hcl/write", "values")


def through_cache(source: Source, parse: Callable[[Source], Body]) -> Body:
    digest = sha512(code_stamp())
    digest.update(f"{source.name.endswith('.json')} {source.text}".encode())
    key, secret = digest.hexdigest()[:64], digest.digest()[32:]
    # A file may spell out a password, so only the file's text opens its entry.
    if saved := user_cache.read(_FOLDER, key):
        loaded: Body = _Loader(user_cache.scrambled(saved, secret), source).load()
        return loaded
    body = parse(source)
    user_cache.write(_FOLDER, key, user_cache.scrambled(_dump(body), secret))
    return body


@cache
def code_stamp() -> bytes:
    """Changes with any code that could change what a file is parsed or formatted to.

    The files are not read: Python trusts their size and date too, when it runs their bytecode.
    """
    digest = sha256(sys.version.encode())
    for folder in _PARSER_FOLDERS:
        with os.scandir(os.path.join(os.path.dirname(iac_core.__file__), folder)) as entries:
            paths = sorted(each.path for each in entries if each.name.endswith((".py", ".lark")))
        for path in paths:
            digest.update(f"{user_cache.file_identity(os.stat(path))} ".encode())
    return digest.digest()


def _dump(body: Body) -> bytes:
    buffer = BytesIO()
    pickler = pickle.Pickler(buffer, pickle.HIGHEST_PROTOCOL)
    # The source is supplied again on loading. The only type in a file is that of `null`, and
    # types are compared by identity, so it is saved by name.
    pickler.dispatch_table = {Source: lambda _: (Source, ()), Type: lambda _: "DYNAMIC"}
    pickler.dump(body)
    return buffer.getvalue()


class _Loader(pickle.Unpickler):
    def __init__(self, data: bytes, source: Source) -> None:
        super().__init__(BytesIO(data))
        self._source = source

    def find_class(self, module: str, name: str) -> object:
        found, source = super().find_class(module, name), self._source
        return (lambda: source) if found is Source else found
