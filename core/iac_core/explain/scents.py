"""The ways of choosing which of an expression's references to follow."""

from collections.abc import Collection
from typing import Protocol

from iac_core.explain.uses import Use
from iac_core.explain.worlds import Spot
from iac_core.masking.parts import leaves
from iac_core.values.literal import literal_text
from iac_core.values.model import SENSITIVE, Value, flags_of, is_wholly_known, same


class Scent(Protocol):
    happening: str
    """What is said of the definition where it ends. Empty if it can end only at a resource."""
    certain: bool
    enters_resources: bool

    def leads(self, use: Use, spot: Spot) -> bool: ...

    def ends_at(self, label: str) -> bool:
        """Whether this definition is the cause, when nothing that it uses is."""


class Carried:
    """A change that comes from a resource or a data source."""

    happening = ""
    certain = True
    enters_resources = True

    def leads(self, use: Use, spot: Spot) -> bool:
        before, after = spot.values(use)
        if before is None or after is None:
            return before is not after
        return not is_wholly_known(after) or not same(before, after)

    def ends_at(self, label: str) -> bool:
        return False


class Edited:
    """A definition whose fingerprint is not that of the last apply."""

    happening = "changed"
    certain = True
    enters_resources = False

    def __init__(self, changed: Collection[str], hint: "Resembling | None" = None) -> None:
        self._changed = changed
        self._hint = hint

    def leads(self, use: Use, spot: Spot) -> bool:
        return self._hint is None or self._hint.leads(use, spot)

    def ends_at(self, label: str) -> bool:
        return label in self._changed


class Resembling:
    """With no record of the last apply: a value that shows in the new one and not in the old."""

    happening = "changed"
    certain = False
    enters_resources = False

    def __init__(self, before: Value | None, after: Value | None) -> None:
        self._old, self._new = (_texts(value) for value in (before, after))
        self._gained, self._lost = self._new - self._old, self._old - self._new

    def leads(self, use: Use, spot: Spot) -> bool:
        texts = _texts(spot.values(use)[1])
        if not self._gained:
            return bool(texts) and texts <= self._new
        gained, lost = "\0".join(self._gained), "\0".join(self._lost)
        return any(text in self._gained or (text in gained and text not in lost) for text in texts)

    def ends_at(self, label: str) -> bool:
        return True


class Sensitive:
    happening = "is sensitive"
    certain = True
    enters_resources = True

    def leads(self, use: Use, spot: Spot) -> bool:
        value = spot.values(use)[1]
        return value is not None and bool(flags_of(value) & SENSITIVE)

    def ends_at(self, label: str) -> bool:
        return True


class Only:
    """With nothing to go by, as for a `count`: whatever is used first."""

    happening = "changed"
    certain = False
    enters_resources = False

    def leads(self, use: Use, spot: Spot) -> bool:
        return True

    def ends_at(self, label: str) -> bool:
        return True


def _texts(value: Value | None) -> set[str]:
    found = () if value is None else leaves(value)
    return {leaf if isinstance(leaf, str) else literal_text(leaf) for leaf in found}
