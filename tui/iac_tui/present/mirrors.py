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
        """The attributes that only list or count the objects which refer to this one by its id."""
        old, new = attributes_of(drift.before), attributes_of(drift.after)
        id = new.get("id")
        holders = self._holders.get(id, ()) if isinstance(id, str) else ()
        children = [each for each in holders if each.address != drift.address]
        found = {name for name, value in new.items() if _counts(name, value, children)}
        unused = [child.before for child in children]
        for name, value in new.items() if children else ():
            known = set(map(fingerprint, _elements(old.get(name, NULL))))
            elements = _elements(value)
            strays = [each for each in elements if not _take(each, unused)]
            if len(strays) < len(elements) and known.issuperset(map(fingerprint, strays)):
                found.add(name)
        return found


def _counts(name: str, value: Value, children: list[Change]) -> bool:
    """As a policy's `attachment_count` does its attachments."""
    kind, _, last = name.rpartition("_")
    types = (child.address.instance.resource.type for child in children)
    return last == "count" and value != 0 and value == sum(t.endswith(f"_{kind}") for t in types)


def _elements(value: Value) -> list[Value]:
    value = unmark(value)[0]
    return list(value.items) if isinstance(value, SequenceValue) else []


def _take(element: Value, unused: list[Value]) -> bool:
    """Whether some of the children have all its values between them, as merged rules do.

    Each accounts for only one element, so that a rule copied by hand still shows.
    """
    missing, taken = _said(element), []
    for child in unused:
        if _is_part_of(child, element) and not missing.isdisjoint(_said(child)):
            missing -= _said(child)
            taken.append(child)
    if missing or not taken:
        return False
    for child in taken:
        unused.remove(child)
    return True


def _is_part_of(child: Value, element: Value) -> bool:
    """It has the element's single values, and puts nothing else under the element's names."""
    theirs = attributes_of(child)
    for name, value in attributes_of(element).items():
        is_list = isinstance(unmark(value)[0], SequenceValue)
        if name in theirs and not _said(theirs[name]) <= _said(value):
            return False
        if not is_list and not _said(value) <= _said(theirs.get(name, child)):
            return False
    return True


def _said(value: Value) -> set[Hashable]:
    return set(map(fingerprint, leaves(value))) - _UNSET
