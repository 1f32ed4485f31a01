"""Some objects list others that are managed apart, as a security group lists its rules.

Each apply of the others then leaves the list out of date, though nobody has touched anything.
This is a guess from values, so it may add a remark to a change but must never hide one.
"""

import re
from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property

from iac_core.plans.model import Change, Plan
from iac_core.values.marks import unmark
from iac_core.values.model import NULL, MappingValue, SequenceValue, Value
from iac_core.values.parts import leaves
from iac_tui.present.diff.elements import fingerprint

_UNSET = {None, "", fingerprint(False)}


def attributes_of(value: Value) -> dict[str, Value]:
    value = unmark(value)[0]
    return value.items if isinstance(value, MappingValue) else {}


class Mirrors:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    @cached_property
    def _holders(self) -> dict[str, list[tuple[str, Change]]]:
        """Finds the objects that have each string as an attribute, with the attribute's name."""
        found = defaultdict(list)
        for change in self._plan.changes:
            for name, value in attributes_of(change.before).items():
                if isinstance(value, str):
                    found[value].append((name, change))
        return found

    def _children(self, parent: Change) -> list[Change]:
        """Finds the objects that refer to the owner by its id, which others may use by chance."""
        id = attributes_of(parent.after).get("id")
        block, state = str(parent.address.instance.config), self._plan.prior_state
        stored = state.objects if state else {}
        holders = self._holders.get(id, ()) if isinstance(id, str) else ()
        type = parent.address.instance.resource.type
        owned = {each.address: each for name, each in holders if _names_owner(name, type)}
        return [
            each
            for each in owned.values()
            if each.address != parent.address
            and (each.address not in stored or block in stored[each.address].dependencies)
        ]

    def mirrored(self, drift: Change) -> set[str]:
        """Finds the attributes that list or count an object's children, and gained nothing else."""
        old, new = attributes_of(drift.before), attributes_of(drift.after)
        children = self._children(drift)
        unused = [child.before for child in children]
        listing, gained = set[str](), list[tuple[str, Value]]()
        # What was there already has the first claim, or its copy in another list would pass.
        for name, value in new.items() if children else ():
            known = set(map(fingerprint, _elements(old.get(name, NULL))))
            for element in _elements(value):
                if fingerprint(element) not in known:
                    gained.append((name, element))
                elif _take(element, unused):
                    listing.add(name)
        strayed = {name for name, element in gained if not _take(element, unused)}
        counting = {name for name, value in new.items() if _counts(name, value, children)}
        return listing.union(name for name, _ in gained) - strayed | counting


def _names_owner(attribute: str, type: str) -> bool:
    """A rule's `security_group_id` names its owner, and `source_security_group_id` does not."""
    kind = re.sub(r"(^|_)(id|arn|name)$", "", attribute)
    return f"_{type}".endswith(f"_{kind}")


def _counts(name: str, value: Value, children: list[Change]) -> bool:
    """An attribute counts children as a policy's `attachment_count` does its attachments."""
    kind, _, last = name.rpartition("_")
    types = (child.address.instance.resource.type for child in children)
    return last == "count" and value != 0 and value == sum(t.endswith(f"_{kind}") for t in types)


def _elements(value: Value) -> list[Value]:
    value = unmark(value)[0]
    return list(value.items) if isinstance(value, SequenceValue) else []


def _take(element: Value, unused: list[Value]) -> bool:
    """Says whether some children have all the element's values between them, as merged rules do.

    Each accounts for only one element, so that a rule copied by hand still shows.
    """
    missing, taken = _said(element), []
    for child in unused:
        if _is_part_of(child, element) and not missing.isdisjoint(_said(child)):
            missing -= _said(child)
            taken.append(child)
    for child in taken:
        unused.remove(child)
    return bool(taken) and not missing


def _is_part_of(child: Value, element: Value) -> bool:
    """A part has the element's single values, and nothing else under the element's names."""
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
