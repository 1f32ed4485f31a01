"""Paths to the parts of a value."""

from typing import TypeAlias

from msgspec import Struct

from iac_core.values.model import Value


class Index(Struct, frozen=True):
    """A position in a list or tuple, a key of a map, or a member of a set."""

    key: Value


Path: TypeAlias = tuple[str | Index, ...]
"""A plain string names an attribute of an object."""
