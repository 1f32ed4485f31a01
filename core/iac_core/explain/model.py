"""Defines an explanation: its causes, and the steps that lead back to each."""

from collections.abc import Iterator
from enum import Enum
from typing import TypeAlias

from msgspec import Struct

from iac_core.addresses.resources import ObjectAddress
from iac_core.diagnostics import Range
from iac_core.values.model import Value

Subject: TypeAlias = ObjectAddress | str
"""A subject is an object, a root output as in `output.name`, or a deferred block's address."""


class CauseKind(Enum):
    """Says what kind of thing caused a change. Each value can be used in a sentence."""

    EDIT = "an edit"
    VARIABLE = "a variable"
    FILE = "a file"
    DRIFT = "drift"
    DATA = "a data source"
    PROVIDER = "a provider's decision"
    FUNCTION = "a function"
    REQUEST = "your request"
    EARLIER_RUN = "an earlier run"
    UNAPPLIED = "not yet applied"
    OTHER_ROOT = "another root"


class Cause(Struct, frozen=True):
    """Names one root cause of a change, and says whether it is certain."""

    kind: CauseKind
    subject: str
    happening: str
    """`happening` completes a sentence that starts with the subject."""
    certain: bool = True
    root: str = ""
    """In a plan of several roots, `root` names the one that the subject is in."""
    commit: str = ""
    """If git shows the edit, `commit` names its commit, or says that it is not committed."""

    @property
    def statement(self) -> str:
        return f"{self.subject} {self.happening}"

    def __str__(self) -> str:
        return self.statement if self.certain else f"probably: {self.statement}"


class StepValues(Struct, frozen=True):
    """Says what a step gives. Show these as a plan's values are shown: through the mask."""

    expression: str
    """The expression is empty if there is none, or if it may spell out a secret."""
    earlier_expression: str
    """This is empty unless the expression is known to have been another."""
    before: Value | None
    """A value is None if nothing tells it. An unknown in `before` was not recorded."""
    after: Value | None
    secrets: tuple[Value, ...] = ()
    """Hide these wherever they recur, however short: a provider may copy one without its mark."""


class Link(Struct, frozen=True, eq=False):
    """Represents one step back towards a cause, and the rest of the way, which trails may share."""

    label: str
    range: Range | None
    note: str = ""
    rest: "Link | None" = None
    root: str = ""
    """In a plan of several roots, the range's file is named from this root's directory."""
    values: StepValues | None = None


class Trail(Struct, frozen=True, eq=False):
    """Leads from a change back to one cause. Iterating over it gives each link in turn."""

    cause: Cause
    first: Link

    def __iter__(self) -> Iterator[Link]:
        link: Link | None = self.first
        while link:
            yield link
            link = link.rest


class Explanation(Struct, frozen=True):
    """Says why an object, an attribute or an output changes, and what that leads to."""

    address: Subject
    trails: tuple[Trail, ...]
    """The weightiest trail comes first. There are none if nothing changes."""
    leads_to: tuple[Subject, ...]
    attribute: str = ""
    """`attribute` names the attribute that is explained, if it is not the whole change."""
    on_record: bool = True
    """`on_record` says whether the last apply left a record to compare the configuration with."""
    root: str = ""
    """In a plan of several roots, `root` names the one that the address is in."""
    leads_to_readers: tuple[tuple[str, Subject], ...] = ()
    """These changes follow in other roots, each given after its root's name."""
    commit: str = ""
    """Without a record, the configuration was compared with this commit."""
