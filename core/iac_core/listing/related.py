"""Finds the objects that belong to imported ones, such as a role's policies."""

import asyncio
from collections import defaultdict
from collections.abc import Container, Sequence

from iac_core.addresses.providers import ProviderAddress
from iac_core.listing.calls import Caller
from iac_core.listing.explorer import Explorer, listable_types
from iac_core.listing.model import Found
from iac_core.listing.not_for_adoption import CONTENTS


async def related_objects(
    caller: Caller, parents: Sequence[Found], skipped: Container[str]
) -> tuple[list[Found], list[str]]:
    """Returns the children of `parents`, and the types that could not be listed in full."""
    known: dict[ProviderAddress, dict[str, list[Found]]] = defaultdict(lambda: defaultdict(list))
    for parent in parents:
        known[parent.provider][parent.type].append(parent)
    explorers, listings = [], []
    for provider, by_type in known.items():
        types = listable_types(caller.schemas[provider.source])
        types = [type for type in types if type not in CONTENTS and type not in skipped]
        explorer = Explorer(caller, provider, types, lambda found: found, by_type)
        explorers.append(explorer)
        listings += [explorer.objects(type) for type in types if explorer.has_parent(type)]
    found = [each for listed in await asyncio.gather(*listings) for each in listed if each.parent]
    failed = {type for explorer in explorers for type in explorer.problems}
    return sorted(found, key=lambda each: each.key), sorted(failed)
