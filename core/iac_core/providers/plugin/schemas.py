"""Decodes schemas from protobuf on demand, since a provider may have thousands of types."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from google.protobuf.message import DecodeError

from iac_core.diagnostics import error
from iac_core.providers.plugin import wire_pb2 as wire
from iac_core.schema.model import (
    Attribute,
    BlockSchema,
    FunctionParameter,
    FunctionSchema,
    IdentitySchema,
    Nested,
    Nesting,
    ProviderSchema,
    ResourceSchema,
)
from iac_core.values.errors import CodecError
from iac_core.values.type_json import type_from_bytes

T = TypeVar("T")

_NESTINGS = {1: Nesting.SINGLE, 2: Nesting.LIST, 3: Nesting.SET, 4: Nesting.MAP, 5: Nesting.GROUP}


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    try:
        yield
    except (DecodeError, CodecError, KeyError):
        detail = f"The schema of {name} is malformed. This is a bug in its provider."
        raise error("Provider has no usable schema", detail) from None


class _OnDemand(Mapping[str, T]):
    def __init__(self, encoded: Mapping[str, bytes], decode: Callable[[bytes], T]) -> None:
        self._encoded = encoded
        self._decode = decode
        self._decoded: dict[str, T] = {}

    def __getitem__(self, name: str) -> T:
        if name not in self._decoded:
            # Looking up a missing key in a protobuf map would add it.
            if name not in self._encoded:
                raise KeyError(name)
            with _decoding(name):
                return self._decoded.setdefault(name, self._decode(self._encoded[name]))
        return self._decoded[name]

    def __contains__(self, name: object) -> bool:
        return name in self._encoded

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._encoded))

    def __len__(self) -> int:
        return len(self._encoded)


def provider_schema(
    protocol: int, schemas: wire.SchemaResponse, identities: wire.IdentitySchemasResponse
) -> ProviderSchema:
    def resource(data: bytes) -> ResourceSchema:
        schema = wire.Schema.FromString(data)
        return ResourceSchema(_block(schema.block, protocol), schema.version)

    def action(data: bytes) -> ResourceSchema:
        return ResourceSchema(_block(wire.ActionSchema.FromString(data).schema.block, protocol))

    has_meta = schemas.provider_meta.HasField("block")
    with _decoding("a provider block"):
        own = _block(schemas.provider.block, protocol)
        meta = _block(schemas.provider_meta.block, protocol) if has_meta else None
    return ProviderSchema(
        provider=own,
        resources=_OnDemand(schemas.resources, resource),
        data_sources=_OnDemand(schemas.data_sources, resource),
        ephemeral_resources=_OnDemand(schemas.ephemeral_resources, resource),
        lists=_OnDemand(schemas.lists, resource),
        actions=_OnDemand(schemas.actions, action),
        identities=_OnDemand(identities.identities, _identity),
        functions=_OnDemand(schemas.functions, _function),
        provider_meta=meta,
        plans_destroy=schemas.capabilities.plan_destroy,
        moves_state=schemas.capabilities.move_state,
    )


def function_schemas(response: wire.FunctionsResponse) -> Mapping[str, FunctionSchema]:
    return _OnDemand(response.functions, _function)


def _block(block: wire.Block, protocol: int) -> BlockSchema:
    blocks = {
        b.name: Nested(_NESTINGS[b.nesting], _block(b.block, protocol), b.min_items, b.max_items)
        for b in block.blocks
    }
    attributes = _attributes(block.attributes, protocol)
    return BlockSchema(
        attributes, blocks, block.deprecated, block.description, block.markdown, block.deprecation
    )


def _attributes(encoded: Iterable[bytes], protocol: int) -> dict[str, Attribute]:
    return dict(_attribute(data, protocol) for data in encoded)


def _attribute(data: bytes, protocol: int) -> tuple[str, Attribute]:
    attribute = wire.Attribute.FromString(data)
    numbered = wire.Attribute5.FromString(data) if protocol == 5 else attribute
    nested = None
    if attribute.HasField("nested"):
        inside = BlockSchema(_attributes(attribute.nested.attributes, protocol))
        nested = Nested(_NESTINGS[attribute.nested.nesting], inside)
    return attribute.name, Attribute(
        type=nested.nesting.around(nested.schema.type)
        if nested
        else type_from_bytes(attribute.type),
        required=attribute.required,
        optional=attribute.optional,
        computed=attribute.computed,
        sensitive=attribute.sensitive,
        write_only=numbered.write_only,
        deprecated=attribute.deprecated,
        nested=nested,
        description=attribute.description,
        markdown=attribute.markdown,
        deprecation=numbered.deprecation,
    )


def _identity(data: bytes) -> IdentitySchema:
    schema = wire.IdentitySchema.FromString(data)
    attributes = {
        a.name: Attribute(
            type_from_bytes(a.type), a.required, a.optional, description=a.description
        )
        for a in schema.attributes
    }
    return IdentitySchema(schema.version, BlockSchema(attributes))


def _function(data: bytes) -> FunctionSchema:
    function = wire.Function.FromString(data)
    return FunctionSchema(
        parameters=tuple(map(_parameter, function.parameters)),
        variadic=_parameter(function.variadic) if function.HasField("variadic") else None,
        returns=type_from_bytes(function.returns.type),
        summary=function.summary,
        description=function.description,
        deprecation=function.deprecation,
    )


def _parameter(given: wire.Parameter) -> FunctionParameter:
    return FunctionParameter(
        given.name,
        type_from_bytes(given.type),
        given.allow_null,
        given.allow_unknown,
        given.description,
    )
