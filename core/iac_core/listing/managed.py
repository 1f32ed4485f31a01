"""Tells whether a listed object is one that a state holds, or that an `import` block names.

An object that such a resource manages inside its own block counts too.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

import msgspec
from msgspec import Struct

from iac_core.addresses.resources import InstanceAddress, Mode, ModulePath
from iac_core.config.blocks import Resource
from iac_core.config.module import Module
from iac_core.evaluation.imports import ImportRequest
from iac_core.listing.inline import INSTANCE, VOLUME, declares, inline_arguments, root_volumes
from iac_core.listing.model import Found
from iac_core.listing.parents import ParentLink, parent_link
from iac_core.schema.model import IdentitySchema, ProviderSchema
from iac_core.state.model import State, StoredObject
from iac_core.values.json_codec import to_plain

_Fields = Mapping[str, object]
Modules = Mapping[ModulePath, Module]
_OTHER_SPELLINGS = (("_default_", "_"), ("aws_alb", "aws_lb"))
"""`aws_default_vpc` manages an object that is listed as an `aws_vpc`."""
_SEPARATORS = re.compile(r"[/:,_|@]")


class _Claim(Struct, frozen=True):
    owner: str
    block: Resource | None
    fields: _Fields
    id: str = ""
    """`id` is an import id, which may join several fields."""


class _OfOneType(Struct, dict=True):
    stored: list[tuple[str, Resource | None, StoredObject]] = []
    imports: list[_Claim] = []

    @cached_property
    def claims(self) -> list[_Claim]:
        stored = [_Claim(owner, block, _fields(each)) for owner, block, each in self.stored]
        return stored + self.imports

    @cached_property
    def by_text(self) -> dict[str, list[_Claim]]:
        """Indexes the claims by every string that could be a field of an identity."""
        index = defaultdict(list)
        for claim in self.claims:
            texts = {each for each in claim.fields.values() if isinstance(each, str)}
            for text in filter(None, {*texts, claim.id, *_SEPARATORS.split(claim.id)}):
                index[text].append(claim)
        return index


class Managed:
    """Holds the objects that are spoken for. Add them all before the first look-up."""

    def __init__(self) -> None:
        self._types: dict[str, _OfOneType] = defaultdict(_OfOneType)
        self._links: dict[str, ParentLink | None] = {}

    def add_state(self, state: State, modules: Modules, root: str = "") -> None:
        """`modules` has as much of the state's configuration as has been loaded."""
        for address, stored in state.objects.items():
            resource = address.instance.resource
            if resource.mode is Mode.MANAGED:
                owner = f"{address.instance} in {root}" if root else str(address.instance)
                block = _block(modules, address.instance)
                self._types[_listed_as(resource.type)].stored.append((owner, block, stored))

    def add_import(self, request: ImportRequest, modules: Modules) -> None:
        fields = {} if request.identity is None else to_plain(request.identity)
        assert isinstance(fields, dict)
        claim = _Claim(str(request.address), _block(modules, request.address), fields, request.id)
        self._types[_listed_as(request.address.resource.type)].imports.append(claim)

    def owner(self, found: Found, schema: ProviderSchema) -> str:
        """Returns the address that has the object, or nothing."""
        return (
            self._resource_of(found, schema.identities[found.type])
            or self._parent_declaring(found, schema)
            or (found.type == VOLUME and self._root_volumes.get(found.attribute("id")))
            or ""
        )

    @cached_property
    def _root_volumes(self) -> dict[str, str]:
        claims = self._types[INSTANCE].claims
        return {id: claim.owner for claim in claims for id in root_volumes(claim.fields)}

    def _parent_declaring(self, found: Found, schema: ProviderSchema) -> str:
        """An inline argument lists all of its kind, so the parent would remove any other."""
        if found.type not in self._links:
            self._links[found.type] = parent_link(schema, found.type, schema.lists)
        if (link := self._links[found.type]) is None:
            return ""
        parent = {
            attribute: found.parent.attribute(attribute)
            if link.is_required and found.parent
            else found.attribute(argument)
            for argument, attribute in link.attributes.items()
        }
        place = {name: text for name in ("account_id", "region") if (text := found.attribute(name))}
        own = schema.resources[link.type].block
        for claim in self._types[_listed_as(link.type)].by_text.get(max(parent.values()), ()):
            if claim.block and _is_same(claim, place | parent, [*parent]):
                written = schema.resources.get(claim.block.name.type)
                names = inline_arguments(link.type, own, found.type)
                if written and any(declares(claim.block, written.block, name) for name in names):
                    return claim.owner
        return ""

    def _resource_of(self, found: Found, schema: IdentitySchema) -> str:
        index = self._types[_listed_as(found.type)].by_text
        identity = to_plain(found.identity)
        assert isinstance(identity, dict)
        given = {name: value for name, value in identity.items() if value not in (None, "")}
        required = [name for name in given if schema.block.attributes[name].required] or [*given]
        texts = [str(given[name]) for name in required]
        parts = {*texts, *(part for text in texts for part in _SEPARATORS.split(text))}
        buckets = [index[text] for text in texts if text in index]
        claims = [*min(buckets, key=len, default=[])]
        if self._types[_listed_as(found.type)].imports:
            claims += [claim for part in parts for claim in index.get(part, ()) if claim.id]
        return next((c.owner for c in claims if _is_same(c, given, required)), "")


def _block(modules: Modules, address: InstanceAddress) -> Resource | None:
    module = modules.get(address.config.path)
    return module.resources.get(address.resource) if module else None


def _listed_as(type: str) -> str:
    for spelling, listed in _OTHER_SPELLINGS:
        type = type.replace(spelling, listed)
    return type


def _fields(stored: StoredObject) -> _Fields:
    """OpenTofu stores no identity, but an identity's fields are named after attributes."""
    fields = dict[str, object](stored.flat_attributes or {})
    for document in filter(None, (stored.attributes, stored.identity)):
        decoded = msgspec.json.decode(document)
        fields |= {k: v for k, v in (decoded or {}).items() if v not in (None, "")}
    arn = str(fields.get("arn", "")).split(":")
    if len(arn) > 5:
        fields = {k: v for k, v in (("region", arn[3]), ("account_id", arn[4])) if v} | fields
    return fields


def _is_same(claim: _Claim, identity: _Fields, required: list[str]) -> bool:
    """An optional field, such as the region, tells objects apart only where both sides have it."""
    if claim.id:
        return _spells(claim.id, identity, required)
    fields = claim.fields
    return all(
        str(fields[name]) == str(value) if fields.get(name) is not None else name not in required
        for name, value in identity.items()
    )


def _spells(id: str, identity: _Fields, required: list[str]) -> bool:
    """Tells whether an id is nothing but the identity's fields and separators."""
    for name in sorted(
        identity, key=lambda name: (name not in required, -len(str(identity[name])))
    ):
        if name in required and str(identity[name]) not in id:
            return False
        id = id.replace(str(identity[name]), "", 1)
    return not _SEPARATORS.sub("", id)
