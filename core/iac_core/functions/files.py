"""Implements the functions on paths and files. Paths are relative to the root module."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader

from iac_core.functions.definitions import Family, FunctionEnvironment, Marks, text
from iac_core.functions.encodings import to_base64
from iac_core.functions.globs import matching_files
from iac_core.functions.refusals import MAX_TEXT, ArgumentError, shown
from iac_core.values.model import Value
from iac_core.values.sets import make_set
from iac_core.values.text import normalise
from iac_core.values.types import BOOL, STRING, set_of
from iac_core.working_directory import as_the_shell_names

family = Family()

_PATH = text("path", Marks.OUTER)


def _clean(path: str) -> str:
    """Returns the shortest equivalent path. POSIX keeps two leading slashes; OpenTofu does not."""
    clean = os.path.normpath(path)
    return clean[1:] if clean.startswith("//") else clean


@family.define("basename", text("path"))
def basename(path: str) -> str:
    return os.path.basename(path.rstrip("/")) or ("/" if path else ".")


@family.define("dirname", text("path"))
def dirname(path: str) -> str:
    return _clean(os.path.dirname(path))


@family.define("abspath", text("path"), surrounded=True)
def abspath(where: FunctionEnvironment, path: str) -> str:
    folder = as_the_shell_names(str(where.folder.absolute()), os.environ)
    return _clean(os.path.join(folder, path))


@family.define("pathexpand", text("path"))
def pathexpand(path: str) -> str:
    if not path.startswith("~"):
        return path
    if path[1:2] not in ("", "/", "\\"):
        raise ArgumentError("only your own home directory can be written with ~", argument=0)
    return _clean(f"{os.path.expanduser('~')}/{path[1:]}")


def _located(where: FunctionEnvironment, path: str) -> str:
    if "\0" in path:
        raise ArgumentError("a path cannot hold a null character", argument=0)
    return os.path.join(where.folder, _clean(pathexpand(path)))


def _unreadable(path: str, problem: OSError) -> ArgumentError:
    return ArgumentError(f"{{}} cannot be read: {problem.strerror}", shown(path), argument=0)


@contextmanager
def opened(where: FunctionEnvironment, path: str) -> Iterator[BufferedReader]:
    try:
        with open(_located(where, path), "rb") as file:
            yield file
    except FileNotFoundError:
        template = (
            "there is no file at {}. Files are read before anything is applied, so for one that "
            "a resource makes, use that resource's attributes"
        )
        raise ArgumentError(template, shown(path), argument=0) from None
    except OSError as problem:
        raise _unreadable(path, problem) from None


def _content(where: FunctionEnvironment, path: str) -> bytes:
    with opened(where, path) as file:
        content = file.read(MAX_TEXT + 1)
    if len(content) > MAX_TEXT:
        raise ArgumentError(
            f"{{}} is past the limit of {MAX_TEXT:,} bytes", shown(path), argument=0
        )
    return content


@family.define("file", _PATH, surrounded=True)
def file(where: FunctionEnvironment, path: str) -> str:
    try:
        return _content(where, path).decode()
    except UnicodeDecodeError:
        template = "{} is not UTF-8 text; filebase64 and filesha256 can read any file"
        raise ArgumentError(template, shown(path), argument=0) from None


@family.define("filebase64", _PATH, surrounded=True)
def filebase64(where: FunctionEnvironment, path: str) -> str:
    return to_base64(_content(where, path))


@family.define("fileexists", _PATH, returns=BOOL, surrounded=True)
def fileexists(where: FunctionEnvironment, path: str) -> bool:
    try:
        mode = os.stat(_located(where, path)).st_mode
    except FileNotFoundError:
        return False
    except OSError as problem:
        raise _unreadable(path, problem) from None
    if not stat.S_ISREG(mode):
        kind = "a directory" if stat.S_ISDIR(mode) else "a device, pipe or socket"
        raise ArgumentError(f"{{}} is {kind}, not a file", shown(path), argument=0)
    return True


@family.define(
    "fileset", _PATH, text("pattern", Marks.OUTER), returns=set_of(STRING), surrounded=True
)
def fileset(where: FunctionEnvironment, path: str, pattern: str) -> Value:
    folder = str(where.folder.absolute())
    base = _clean(os.path.join(folder, path))
    try:
        found = matching_files(folder, _clean(f"{path or '.'}/{pattern}"))
        names = [os.fsencode(os.path.relpath(each, base)) for each in found]
    except OSError as problem:
        raise _unreadable(problem.filename, problem) from None
    return make_set(STRING, [normalise(name.decode(errors="replace")) for name in names])
