"""Writes a provider's schema in the JSON of `providers schema -json`."""

from collections.abc import Mapping

from iac_core.schema.model import (
    Attribute,
    BlockSchema,
    FunctionParameter,
    FunctionSchema,
    Nested,
    ProviderSchema,
    ResourceSchema,
)
from iac_core.values.type_json import type_to_json

Json = dict[str, object]


def _present(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value}


def _described(subject: Attribute | BlockSchema) -> Json:
    kind = "markdown" if subject.markdown else "plain"
    return _present(
        description=subject.description, description_kind=kind, deprecated=subject.deprecated
    )


def _attributes(schema: BlockSchema) -> Json:
    return {name: _attribute(schema.attributes[name]) for name in sorted(schema.attributes)}


def _attribute(attribute: Attribute) -> Json:
    shape: Json = {"type": type_to_json(attribute.type)}
    if nested := attribute.nested:
        inside = _present(attributes=_attributes(nested.schema), nesting_mode=nested.nesting.value)
        shape = {"nested_type": inside}
    flags = ("required", "optional", "computed", "sensitive", "write_only")
    return shape | _described(attribute) | _present(**{f: getattr(attribute, f) for f in flags})


def _nested_block(nested: Nested) -> Json:
    return _present(
        nesting_mode=nested.nesting.value,
        block=_block(nested.schema),
        min_items=nested.min_items,
        max_items=nested.max_items,
    )


def _block(schema: BlockSchema) -> Json:
    blocks = {name: _nested_block(schema.blocks[name]) for name in sorted(schema.blocks)}
    return _present(attributes=_attributes(schema), block_types=blocks) | _described(schema)


def _resources(schemas: Mapping[str, ResourceSchema]) -> Json:
    return {
        name: {"version": schemas[name].version, "block": _block(schemas[name].block)}
        for name in sorted(schemas)
    }


def _parameter(parameter: FunctionParameter) -> Json:
    named = {"name": parameter.name, "description": parameter.description}
    return {**named, "type": type_to_json(parameter.type)} | _present(
        is_nullable=parameter.allow_null
    )


def _function(function: FunctionSchema) -> Json:
    return {
        "description": function.description,
        "summary": function.summary,
        "return_type": type_to_json(function.returns),
    } | _present(
        parameters=[_parameter(parameter) for parameter in function.parameters],
        variadic_parameter=function.variadic and _parameter(function.variadic),
    )


def schema_json(schema: ProviderSchema) -> Json:
    return _present(
        provider={"version": 0, "block": _block(schema.provider)},
        resource_schemas=_resources(schema.resources),
        data_source_schemas=_resources(schema.data_sources),
        ephemeral_resource_schemas=_resources(schema.ephemeral_resources),
        action_schemas={
            name: {"block": _block(each.block)} for name, each in schema.actions.items()
        },
        functions={name: _function(schema.functions[name]) for name in sorted(schema.functions)},
    )
