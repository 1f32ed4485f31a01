"""Fills in a mock's computed attributes as Terraform does.

Unlike OpenTofu, it passes over a value that has no place, and completes an object that is given
in part. So one mock file can serve configurations that set different arguments.
"""

from collections.abc import Mapping

from iac_core.moduletest.mock_values import MockValues, generated
from iac_core.schema.model import Attribute, BlockSchema
from iac_core.schema.objects import map_members
from iac_core.values.convert import convert
from iac_core.values.errors import ConversionError
from iac_core.values.model import (
    MappingValue,
    Null,
    ObjectValue,
    SequenceValue,
    TupleValue,
    Unknown,
    Value,
)
from iac_core.values.types import ListType, MapType, ObjectType, SetType, Type


class MockFilling(MockValues):
    """Replaces each computed attribute that is a `gap`: null in a plan, unknown in an apply."""

    def __init__(self, gap: type[Null] | type[Unknown], *, known: bool = True) -> None:
        super().__init__()
        self._gap = gap
        self._known = known

    def compose(
        self, schema: BlockSchema, config: Value, given: Mapping[str, Value], name: str
    ) -> Value:
        if not isinstance(config, ObjectValue):
            return config
        items = dict(config.items)
        for key, nested in schema.children.items():
            inner = given.get(key)
            values = inner.items if isinstance(inner, MappingValue) else {}
            items[key] = map_members(
                nested,
                items[key],
                lambda member: self.compose(nested.schema, member, values, f"{name}.{key}"),  # noqa: B023
            )
        for key, attribute in schema.attributes.items():
            if attribute.computed and isinstance(items[key], self._gap):
                items[key] = self._filled(attribute, given.get(key), f"{name}.{key}")
        return ObjectValue(items)

    def _filled(self, attribute: Attribute, given: Value | None, name: str) -> Value:
        type = attribute.type
        if not self._known:
            return Unknown(type)
        if (
            attribute.nested
            and isinstance(given, ObjectValue)
            and isinstance(type, ListType | SetType)
        ):
            # One object stands for every member, and there are none.
            given = None
        try:
            return convert(_completed(given, type, name), type)
        except ConversionError as problem:
            self._refuse(name, f"cannot take that value: {str(problem).removesuffix('.')}.")
            return Unknown(type)


def _completed(given: Value | None, type: Type, name: str) -> Value:
    match type:
        case _ if given is None:
            return generated(type, name)
        case ObjectType() if isinstance(given, MappingValue):
            parts = type.attributes.items()
            return ObjectValue(
                {k: _completed(given.items.get(k), t, f"{name}.{k}") for k, t in parts}
            )
        case MapType() if isinstance(given, MappingValue):
            entries = given.items.items()
            return ObjectValue({k: _completed(v, type.element, f"{name}.{k}") for k, v in entries})
        case ListType() | SetType() if isinstance(given, SequenceValue):
            members = enumerate(given.items)
            return TupleValue([_completed(v, type.element, f"{name}[{i}]") for i, v in members])
    return given
