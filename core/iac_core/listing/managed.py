"""Tells whether a listed object is one that a state holds, or that an `import` block names."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

import msgspec
from msgspec import Struct

from iac_core.addresses.resources import Mode
from iac_core.evaluation.imports import ImportRequest
from iac_core.listing.model import Found
from iac_core.schema.model import IdentitySchema
from iac_core.state.model import State, StoredObject
from iac_core.values.json_codec import to_plain

_Fields = Mapping[str, object]
_OTHER_SPELLINGS = (("_default_", "_"), ("aws_alb", "aws_lb"))
"""`aws_default_vpc` manages an object that is listed as an `aws_vpc`."""
_SEPARATORS = re.compile(r"[/:,_|@]")


class _Claim(Struct, frozen=True):
    owner: str
    fields: _Fields
    id: str = ""
    """`id` is an import id, which may join several fields."""


class _OfOneType(Struct, dict=True):
    stored: list[tuple[str, StoredObject]] = []
    imports: list[_Claim] = []

    @cached_property
    def by_text(self) -> dict[str, list[_Claim]]:
        """Indexes the claims by every string that could be a field of an identity."""
        claims = [_Claim(owner, _fields(stored)) for owner, stored in self.stored] + self.imports
        index = defaultdict(list)
        for claim in claims:
            texts = {each for each in claim.fields.values() if isinstance(each, str)}
            for text in filter(None, {*texts, claim.id, *_SEPARATORS.split(claim.id)}):
                index[text].append(claim)
        return index


class Managed:
    """Holds the objects that are spoken for. Add them all before the first look-up."""

    def __init__(self) -> None:
        self._types: dict[str, _OfOneType] = defaultdict(_OfOneType)

    def add_state(self, state: State, root: str = "") -> None:
        for address, stored in state.objects.items():
            resource = address.instance.resource
            if resource.mode is Mode.MANAGED:
                owner = f"{address.instance} in {root}" if root else str(address.instance)
                self._types[_listed_as(resource.type)].stored.append((owner, stored))

    def add_import(self, request: ImportRequest) -> None:
        fields = {} if request.identity is None else to_plain(request.identity)
        assert isinstance(fields, dict)
        claim = _Claim(str(request.address), fields, request.id)
        self._types[_listed_as(request.address.resource.type)].imports.append(claim)

    def owner(self, found: Found, schema: IdentitySchema) -> str:
        """Returns the address that has the object, or nothing."""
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
