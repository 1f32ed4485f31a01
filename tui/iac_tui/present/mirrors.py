"""Objects that list others which are managed apart, as a security group lists its rules.

Each apply of the others then leaves the list out of date, though nobody has touched anything.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cached_property

from iac_core.masking.parts import leaves
from iac_core.plans.model import Change
from iac_core.values.marks import unmark
from iac_core.values.model import NULL, MappingValue, SequenceValue, Value
from iac_tui.present.diff.elements import fingerprint

_UNSET = {None, "", fingerprint(False)}


def attributes_of(value: Value) -> dict[str, Value]:
    value = unmark(value)[0]
    return value.items if isinstance(value, MappingValue) else {}


class Mirrors:
    def __init__(self, changes: Iterable[Change]) -> None:
        self._changes = changes

    @cached_property
    def _holders(self) -> dict[str, list[Change]]:
        """The objects that have each string as an attribute."""
        found = defaultdict(list)
        for change in self._changes:
            for text in {v for v in attributes_of(change.before).values() if isinstance(v, str)}:
                found[text].append(change)
        return found

    def mirrored(self, drift: Change) -> set[str]:
        """The lists that have gained nothing but objects which refer to this one by its id."""
        old, new = attributes_of(drift.before), attributes_of(drift.after)
        id = new.get("id")
        holders = self._holders.get(id, ()) if isinstance(id, str) else ()
        children = [each.before for each in holders if each.address != drift.address]
        found = set()
        for name, value in new.items() if children else ():
            known = set(map(fingerprint, _elements(old.get(name, NULL))))
            elements = _elements(value)
            strays = [each for each in elements if not _take(each, children)]
            if len(strays) < len(elements) and known.issuperset(map(fingerprint, strays)):
                found.add(name)
        return found


def _elements(value: Value) -> list[Value]:
    value = unmark(value)[0]
    return list(value.items) if isinstance(value, SequenceValue) else []


def _take(element: Value, children: list[Value]) -> bool:
    """A child accounts for one element, so that a rule copied by hand still shows."""
    for index, child in enumerate(children):
        if _describes(element, child):
            del children[index]
            return True
    return False


def _describes(element: Value, child: Value) -> bool:
    """The child has all its values, and under the same names where they share those."""
    ours, theirs = attributes_of(element), attributes_of(child)
    agree = all(_said(ours[name]) == _said(theirs[name]) for name in ours.keys() & theirs.keys())
    return agree and set() < _said(element) <= _said(child)


def _said(value: Value) -> set[Hashable]:
    return set(map(fingerprint, leaves(value))) - _UNSET
