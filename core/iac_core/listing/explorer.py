"""Lists whole types, and the types that need a parent for each parent found."""

import asyncio
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from msgspec.structs import replace

from iac_core.addresses.providers import ProviderAddress
from iac_core.listing.calls import Caller, one_line
from iac_core.listing.model import Found
from iac_core.listing.not_for_adoption import TOLD_BY_OBJECT, is_built_in
from iac_core.listing.parents import ParentLink, parent_link, required_to_list
from iac_core.providers.protocol import errors_in
from iac_core.schema.model import ProviderSchema
from iac_core.schema.objects import empty_value
from iac_core.values.model import ListValue, ObjectValue, SetValue, Value
from iac_core.values.types import ListType, SetType, Type

_NO_LIMIT = 2**31 - 1


def listable_types(schema: ProviderSchema) -> list[str]:
    return [type for type in schema.lists if type in schema.resources and type in schema.identities]


def can_be_discovered(schema: ProviderSchema, type: str) -> bool:
    """Tells whether the type can be listed without a query file."""
    types = listable_types(schema)
    if type not in types:
        return False
    return not required_to_list(schema, type) or parent_link(schema, type, types) is not None


class Explorer:
    """Lists the wanted types of one provider configuration, each once.

    `known` has objects to use as parents, in place of listing their types.
    """

    def __init__(
        self,
        caller: Caller,
        provider: ProviderAddress,
        types: Collection[str],
        take: Callable[[Found], Found],
        known: Mapping[str, Sequence[Found]] | None = None,
    ) -> None:
        self._caller = caller
        self._provider = provider
        self._schema = caller.schemas[provider.source]
        self._wanted = types
        self._take = take
        self._known = known or {}
        self._links: dict[str, ParentLink | None] = {}
        self._listings: dict[str, asyncio.Task[list[Found]]] = {}
        self.problems: dict[str, str] = {}
        self.untried: set[str] = set()
        self._link(types, set(listable_types(self._schema)) if known is None else known.keys())

    def _link(self, types: Iterable[str], parents: Collection[str]) -> None:
        """A parent that only groups its children is not worth a listing of its own."""
        for type in types:
            if type not in self._links:
                link = parent_link(self._schema, type, parents)
                if link and not (link.is_required or link.type in (*self._wanted, *self._known)):
                    link = None
                self._links[type] = link
                if link and link.type not in self._known:
                    self._link([link.type], parents)
                    if self._descends(link.type, type):
                        self._links[type] = None

    def _descends(self, type: str, ancestor: str) -> bool:
        link = self._links.get(type)
        return link is not None and (link.type == ancestor or self._descends(link.type, ancestor))

    def has_parent(self, type: str) -> bool:
        return self._links[type] is not None

    def objects(self, type: str) -> asyncio.Task[list[Found]]:
        if type not in self._listings:
            self._listings[type] = asyncio.create_task(self._list_type(type))
        return self._listings[type]

    async def _list_type(self, type: str) -> list[Found]:
        link, found = self._links[type], dict[tuple[str, str], Found]()
        if link is None and (arguments := required_to_list(self._schema, type)):
            self.untried.add(type)
            self.problems[type] = f"It needs {' and '.join(arguments)}. Use a query file."
            return []
        parents = await self._parents(type, link) if link else []
        if link and link.is_required:
            await asyncio.gather(*(self._list_in(type, link, each, found) for each in parents))
        elif link:
            ((argument, attribute),) = link.attributes.items()
            by_value = {text: each for each in parents if (text := each.attribute(attribute))}
            await self._list(type, {}, lambda each: by_value.get(each.attribute(argument)), found)
        else:
            await self._list(type, {}, lambda _: None, found)
        return list(found.values())

    async def _parents(self, type: str, link: ParentLink) -> Sequence[Found]:
        if link.type in self._known:
            return self._known[link.type]
        parents = await self.objects(link.type)
        if link.is_required and link.type in self.problems:
            self.problems[type] = f"Its parents, {link.type}, could not all be listed."
        return parents

    async def _list_in(
        self, type: str, link: ParentLink, parent: Found, found: dict[tuple[str, str], Found]
    ) -> None:
        attributes = self._schema.lists[type].block.attributes
        texts = {name: parent.attribute(each) for name, each in link.attributes.items()}
        if not all(texts.values()):
            self.problems[type] = f"A {link.type} lacks what is needed to list them."
            return
        config = {name: _as(attributes[name].type, text) for name, text in texts.items()}
        await self._list(type, config, lambda _: parent, found)

    async def _list(
        self,
        type: str,
        arguments: Mapping[str, Value],
        parent_of: Callable[[Found], Found | None],
        found: dict[tuple[str, str], Found],
    ) -> None:
        def take(listed: Found) -> None:
            listed = replace(listed, parent=parent_of(listed))
            # A provider may list an object twice, as it does one that has two parents.
            if listed.key not in found and not is_built_in(listed):
                found[listed.key] = self._take(listed) if type in self._wanted else listed

        config = ObjectValue({**empty_value(self._schema.lists[type].block).items, **arguments})
        said = await self._caller.list(
            self._provider,
            type,
            config,
            take,
            include_objects=type in TOLD_BY_OBJECT or self._needs_objects(type),
            limit=_NO_LIMIT,
        )
        if said := list(errors_in(said)) or said:
            self.problems.setdefault(type, one_line(said[0]))

    def _needs_objects(self, type: str) -> bool:
        """Tells whether a link reads more of the type than its identity."""
        own = self._links[type]
        read = set(own.attributes) if own and not own.is_required else set()
        for link in self._links.values():
            if link and link.type == type:
                read.update(link.attributes.values())
        return not read <= self._schema.identities[type].block.attributes.keys()


def _as(type: Type, text: str) -> Value:
    if isinstance(type, ListType):
        return ListValue(type, [text])
    return SetValue(type, [text]) if isinstance(type, SetType) else text
