"""An explanation. It names things and places, and holds no values."""

from collections.abc import Iterator
from enum import Enum

from msgspec import Struct

from iac_core.addresses.resources import ObjectAddress
from iac_core.diagnostics import Range


class CauseKind(Enum):
    EDIT = "edit"
    VARIABLE = "variable"
    DRIFT = "drift"
    DATA = "data"
    PROVIDER = "provider"
    FUNCTION = "function"
    REQUEST = "request"
    EARLIER_RUN = "earlier run"


class Cause(Struct, frozen=True):
    kind: CauseKind
    subject: str
    happening: str
    """Completes a sentence that starts with the subject."""
    certain: bool = True

    def __str__(self) -> str:
        return f"{self.subject} {'' if self.certain else 'probably '}{self.happening}"


class Trail(Struct, frozen=True, eq=False):
    """One link on the way back to a cause, and the rest of the way, which trails may share."""

    label: str
    range: Range | None
    cause: Cause
    rest: "Trail | None" = None
    note: str = ""
    through: ObjectAddress | None = None
    """The object that this link is a part of."""

    def after(
        self, label: str, range: Range | None, note: str = "", through: ObjectAddress | None = None
    ) -> "Trail":
        return Trail(label, range, self.cause, self, note, through)

    def __iter__(self) -> Iterator["Trail"]:
        link: Trail | None = self
        while link:
            yield link
            link = link.rest


class Explanation(Struct, frozen=True):
    address: ObjectAddress
    trails: tuple[Trail, ...]
    """The weightiest first. Empty if nothing changes there."""
    leads_to: tuple[ObjectAddress, ...]
