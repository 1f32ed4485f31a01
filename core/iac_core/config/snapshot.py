"""Keeps a configuration's files, so that a saved plan applies what was reviewed."""

from collections.abc import Mapping

from msgspec import Struct


class Snapshot(Struct, frozen=True):
    files: Mapping[str, str]
    """`files` holds the text of each file, by its path from the root module."""
    folders: Mapping[str, str]
    """`folders` holds the folder of each module, by the names of its calls joined with dots."""
    default_host: str
