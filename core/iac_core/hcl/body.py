"""Defines one body interface for both syntaxes, since JSON cannot be read without a spec."""

from collections.abc import Hashable, Mapping
from typing import Protocol

from msgspec import Struct

from iac_core.diagnostics import Diagnostics, Range
from iac_core.hcl.nodes import Expression


class Argument(Struct, frozen=True, eq=False):
    name: str
    expression: Expression
    range: Range
    name_range: Range


class Block(Struct, frozen=True, eq=False):
    type: str
    labels: tuple[str, ...]
    body: "Body"
    header: Range
    """The header covers the block's type and labels."""
    range: Range


class BodySpec(Struct, frozen=True):
    arguments: frozenset[str] = frozenset()
    required: frozenset[str] = frozenset()
    """`required` names those of `arguments` that must be set."""
    blocks: Mapping[str, tuple[str, ...]] = {}
    """`blocks` holds the names of the labels, by block type."""


class Content(Struct, frozen=True):
    arguments: dict[str, Argument]
    blocks: list[Block]


class Body(Hashable, Protocol):
    """A body holds arguments and blocks. Bodies compare by identity, so they can key caches."""

    @property
    def range(self) -> Range:
        """Returns where to report something that is missing from it."""

    def content(self, spec: BodySpec, diagnostics: Diagnostics) -> Content:
        """Returns what the spec names. Anything else in the body is an error."""

    def partial(self, spec: BodySpec, diagnostics: Diagnostics) -> tuple[Content, "Body"]:
        """Returns what the spec names, and a body of the rest."""

    def just_arguments(self, diagnostics: Diagnostics) -> dict[str, Argument]:
        """Returns every argument, whatever its name. A block is an error."""
