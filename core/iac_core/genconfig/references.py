"""Finds which strings are, beyond doubt, the id or ARN of another resource."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set

from msgspec import Struct

from iac_core.addresses.resources import ConfigAddress, InstanceAddress
from iac_core.evaluation.schemas import Schemas
from iac_core.graphs import reachable
from iac_core.plans.model import Action, Change
from iac_core.values.model import ObjectValue

_MINTED = re.compile(r"^arn:|(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{8}|-[0-9a-f]{4}-[0-9a-f]{12}$")
"""This matches text that a service generated, and that nothing else would hold by chance."""


class _Owner(Struct, frozen=True):
    change: Change
    attribute: str

    @property
    def address(self) -> InstanceAddress:
        return self.change.address.instance


class References:
    def __init__(
        self,
        changes: Iterable[Change],
        needs: Mapping[ConfigAddress, Set[ConfigAddress]],
        schemas: Schemas,
    ) -> None:
        """`needs` has the resources that each waits for already."""
        self._needs = defaultdict(set, {block: set(others) for block, others in needs.items()})
        owners: dict[str, dict[InstanceAddress, _Owner]] = defaultdict(dict)
        for change in changes:
            if isinstance(change.before, ObjectValue) and not change.address.deposed:
                for attribute in _own_names(change, schemas):
                    if (text := change.before.items.get(attribute)) and isinstance(text, str):
                        owners[text][change.address.instance] = _Owner(change, attribute)
        self._owners = {text: _principal(list(found.values())) for text, found in owners.items()}

    def to(self, text: str, user: Change, argument: str) -> str | None:
        """Returns the reference to write for the text, and notes that `user` now depends on it."""
        owner = self._owners.get(text)
        if owner is None or not _can_be_named(owner, text):
            return None
        if not _MINTED.search(text) and not _is_meant(owner, user, argument):
            return None
        if not self._link(user.address.instance.config, owner.address.config):
            return None
        return f"{owner.address}.{owner.attribute}"

    def _link(self, user: ConfigAddress, owner: ConfigAddress) -> bool:
        """Notes a dependency, or returns False if it would close a cycle."""
        if owner in self._needs[user]:
            return True
        if user in reachable([owner], self._needs.__getitem__):
            return False
        self._needs[user].add(owner)
        return True


def _own_names(change: Change, schemas: Schemas) -> tuple[str, ...]:
    """An `arn` that must be given, as an event target's must, is another object's."""
    schema = schemas[change.provider.source].resources.get(change.address.instance.resource.type)
    arn = schema.block.attributes.get("arn") if schema else None
    return ("id",) if arn and arn.required else ("id", "arn")


def _principal(owners: list[_Owner]) -> _Owner | None:
    """Picks an id's main owner. A bucket shares its id with its policy, whose type is longer."""
    first, *rest = sorted(owners, key=lambda owner: len(owner.address.resource.type))
    prefix = f"{first.address.resource.type}_"
    return first if all(other.address.resource.type.startswith(prefix) for other in rest) else None


def _can_be_named(owner: _Owner, text: str) -> bool:
    """Tells whether the root module can refer to the owner, and the plan keeps its value."""
    after = owner.change.after
    return (
        not owner.address.module.steps
        and owner.change.action in (Action.NO_OP, Action.UPDATE)
        and isinstance(after, ObjectValue)
        and after.items[owner.attribute] == text
    )


def _is_meant(owner: _Owner, user: Change, argument: str) -> bool:
    """Tells whether an argument is named for the owner's kind, as a chosen id needs it to be."""
    kind = owner.address.resource.type.rpartition("_")[2]
    named = re.search(rf"(^|_){re.escape(kind)}(_id|_name)?s?$", argument)
    return named is not None and owner.change.provider == user.provider
