"""Reads `iac-tui.toml`, which says what cannot be discovered about a repository's roots."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias, cast

from msgspec import Struct

from iac_core.backends.workspaces import check_name
from iac_core.config.files import Files
from iac_core.diagnostics import (
    DiagnosticError,
    Diagnostics,
    Source,
    collecting,
    did_you_mean,
    error,
    pointing_at,
    raising,
)
from iac_core.hcl.syntax.files import read_source
from iac_core.repository.policies import Policy
from iac_core.repository.toml_places import Keys, TomlFile
from iac_core.repository.top import MANIFEST
from iac_core.values.quoting import quote

_SECRET_KEYS = frozenset({"env", "backend_config", "command"})
_LONGEST_TIMEOUT = 86_400


class RootEntry(Struct, frozen=True):
    """Represents one table under `roots`, or the defaults of a root that has none."""

    name: str
    folder: Path
    after: tuple[str, ...] = ()
    var_files: tuple[str, ...] = ()
    workspace: str = ""
    backend_config: tuple[str, ...] = ()
    env: dict[str, str] = {}
    protected: bool = False
    policy: tuple[Policy, ...] = ()


class Manifest(Struct, frozen=True):
    file: TomlFile
    exclude: tuple[str, ...] = ()
    roots: dict[str, RootEntry] = {}
    policy: tuple[Policy, ...] = ()
    """These policies hold for every root."""


class _Reading(Struct, frozen=True):
    file: TomlFile
    top: Path
    diagnostics: Diagnostics
    needs_files: bool


class _Table:
    """Decodes one table. A new key is a field of its struct and a row in its table of decoders."""

    def __init__(self, reading: _Reading, keys: Keys = (), folder: Path | None = None) -> None:
        self.reading = reading
        self.file = reading.file
        self.keys = keys
        self.folder = folder or reading.top
        """The table's relative paths start in this directory."""
        self.diagnostics = reading.diagnostics

    def _inner(self, key: str) -> "_Table":
        return _Table(self.reading, (*self.keys, key), self.folder)

    def decode(self, table: Mapping[str, object], decoders: "_Decoders") -> dict[str, Any]:
        fields = {}
        for key, value in table.items():
            with collecting(self.diagnostics):
                if key not in decoders:
                    hint = did_you_mean(key, decoders) or f" It takes {', '.join(decoders)}."
                    raise self.mistake(key, f"is not a setting.{hint}")
                fields[key] = decoders[key](self, key, value)
        return fields

    def mistake(self, key: str, predicate: str) -> DiagnosticError:
        kinds = {"roots": "root", "policy": "policy"}
        tables = zip(self.keys[::2], self.keys[1::2], strict=False)
        owner = "".join([f' of the {kinds[kind]} "{name}"' for kind, name in tables][::-1])
        detail = f'"{key}"{owner} {predicate}'
        return error(f"Error in {MANIFEST}", detail, self.file.place(*self.keys, key))

    def text(self, key: str, value: object) -> str:
        if not _is_text(value) or not value:
            raise self.mistake(key, "must be a string that is not empty.")
        return str(value)

    def texts(self, key: str, value: object) -> tuple[str, ...]:
        if not isinstance(value, list) or not all(_is_text(item) and item for item in value):
            raise self.mistake(key, "must be a list of strings that are not empty.")
        return tuple(value)

    def files(self, key: str, value: object) -> tuple[str, ...]:
        names = self.texts(key, value)
        for name in names:
            if self.reading.needs_files and not os.path.isfile(self.folder / name):
                missing = f'names "{name}", but there is no such file from the root\'s directory.'
                raise self.mistake(key, missing)
        return names

    def workspace(self, key: str, value: object) -> str:
        name = self.text(key, value)
        try:
            return check_name(name)
        except DiagnosticError:
            # Finding lines costs a second parse, which only a mistake is worth.
            with pointing_at(self.file.place(*self.keys, key)):
                raise

    def backend_config(self, key: str, value: object) -> tuple[str, ...]:
        if isinstance(value, list):
            return self.files(key, value)
        if not isinstance(value, dict):
            raise self.mistake(key, "must be a table of settings, or a list of files.")
        return tuple(f"{n}={v if isinstance(v, str) else _as_hcl(v)}" for n, v in value.items())

    def env(self, key: str, value: object) -> dict[str, str]:
        if not isinstance(value, dict):
            raise self.mistake(key, "must be a table of strings.")
        inner = self._inner(key)
        for name, text in value.items():
            if not name or "=" in name or not _is_text(name):
                raise inner.mistake(name, "cannot name an environment variable.")
            if not _is_text(text):
                raise inner.mistake(name, "must be a string, since it is an environment variable.")
        return value

    def flag(self, key: str, value: object) -> bool:
        if not isinstance(value, bool):
            raise self.mistake(key, "must be true or false.")
        return value

    def seconds(self, key: str, value: object) -> float:
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        if not is_number or not 0 < cast(float, value) <= _LONGEST_TIMEOUT:
            raise self.mistake(key, f"must be a number of seconds, up to {_LONGEST_TIMEOUT:,}.")
        return cast(float, value)

    def command(self, key: str, value: object) -> tuple[str, ...]:
        if (
            not isinstance(value, list)
            or not value
            or not value[0]
            or not all(map(_is_text, value))
        ):
            example = '["conftest", "test", "-"]'
            raise self.mistake(key, f"must list a program and its arguments, as in {example}.")
        return tuple(value)

    def policies(self, key: str, value: object) -> tuple[Policy, ...]:
        if not isinstance(value, dict):
            raise self.mistake(key, "must hold a table for each policy, as in [policy.NAME].")
        found, every = [], self._inner(key)
        for name, table in value.items():
            with collecting(self.diagnostics):
                if not isinstance(table, dict) or not name or not name.isprintable():
                    raise every.mistake(name, "must be a named table, as in [policy.NAME].")
                fields = every._inner(name).decode(table, _POLICY)
                if "command" not in table:
                    raise every.mistake(name, 'is a policy, and needs a "command".')
                if "command" in fields:
                    found.append(Policy(name, self.reading.top, **fields))
        return tuple(found)

    def roots(self, key: str, value: object) -> dict[str, RootEntry]:
        if not isinstance(value, dict):
            raise self.mistake(key, 'must hold a table for each root, as in [roots."NAME"].')
        entries = {}
        all_roots = self._inner(key)
        for name, table in value.items():
            with collecting(self.diagnostics):
                entries[name] = all_roots._root(name, table)
        return entries

    def _root(self, name: str, table: object) -> RootEntry:
        if not isinstance(table, dict):
            raise self.mistake(name, f'must be a table, as in [roots."{name}"].')
        if not name or not name.isprintable():
            raise self.mistake(name, "cannot name a root.")
        own = self._inner(name)
        path = own.text("path", table.get("path", name))
        own.folder = Path(os.path.realpath(self.folder / path))
        # A misspelt name must not leave the real root without its rules.
        must_exist = self.reading.needs_files or not table.keys().isdisjoint(_RULES)
        if must_exist and not os.path.isdir(own.folder):
            if "path" in table:
                raise own.mistake("path", f'is "{path}", but there is no such directory.')
            remedy = (
                "A name is no glob: give each root a table."
                if "*" in name
                else 'Correct the name, or set "path".'
            )
            raise self.mistake(name, f"names a root, but there is no such directory. {remedy}")
        if must_exist and not Files(own.folder, {}).names("."):
            raise own.mistake("path", f'is "{path}", which holds no configuration files.')
        fields = own.decode(table, _ROOT)
        fields.pop("path", None)
        entry = RootEntry(name, own.folder, **fields)
        if entry.workspace and entry.env.get("TF_WORKSPACE", entry.workspace) != entry.workspace:
            raise own.mistake("workspace", 'differs from TF_WORKSPACE in its "env".')
        return entry


_Decoders: TypeAlias = Mapping[str, Callable[[_Table, str, object], object]]
_TOP: _Decoders = {"exclude": _Table.texts, "roots": _Table.roots, "policy": _Table.policies}
_POLICY: _Decoders = {"command": _Table.command, "timeout": _Table.seconds}
_RULES: _Decoders = {"protected": _Table.flag, "policy": _Table.policies}
_ROOT: _Decoders = {
    "path": _Table.text,
    "after": _Table.texts,
    "var_files": _Table.files,
    "workspace": _Table.workspace,
    "backend_config": _Table.backend_config,
    "env": _Table.env,
    **_RULES,
}


def read_manifest(top: Path, *, needs_files: bool = True) -> Manifest:
    """Reads the manifest, which is empty if there is no file.

    Raises `DiagnosticError` with every mistake. Without `needs_files`, a missing file or root is
    none, since a checkout need not hold what only other roots use.
    """
    path = top / MANIFEST
    source = read_source(path, MANIFEST) if os.path.lexists(path) else Source(MANIFEST, "")
    file = TomlFile(source, _SECRET_KEYS)
    with raising() as diagnostics:
        fields = _Table(_Reading(file, top, diagnostics, needs_files)).decode(file.parse(), _TOP)
    return Manifest(file, **fields)


def _is_text(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value


def _as_hcl(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{quote(k)} = {_as_hcl(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_as_hcl, value))}]"
    return json.dumps(value) if isinstance(value, int | float) else quote(str(value))
