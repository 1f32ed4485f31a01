"""Builds the object that a mock makes of a configuration."""

import re
from collections.abc import Mapping
from hashlib import sha256

from iac_core.diagnostics import did_you_mean
from iac_core.providers.builtin.in_process import provider_error
from iac_core.providers.protocol import ProviderDiagnostic
from iac_core.schema.model import Attribute, BlockSchema, Nested
from iac_core.schema.objects import map_members, members
from iac_core.values.convert import convert
from iac_core.values.errors import ConversionError
from iac_core.values.model import (
    ListValue,
    MapValue,
    Null,
    ObjectValue,
    SetValue,
    Value,
    is_wholly_known,
    null,
)
from iac_core.values.parts import leaves
from iac_core.values.types import (
    BOOL,
    NUMBER,
    STRING,
    ListType,
    MapType,
    ObjectType,
    SetType,
    Type,
)

_GENERATED = re.compile(r"\bm[0-9a-f]{9}\b")


class MockValues:
    """Builds mock values, and collects what is wrong with the values given.

    A `name` makes one generated string differ from another, and stay the same between plans.
    """

    def __init__(self) -> None:
        self.diagnostics: list[ProviderDiagnostic] = []

    def compose(
        self, schema: BlockSchema, config: Value, given: Mapping[str, Value], name: str
    ) -> Value:
        if not isinstance(config, ObjectValue):
            return config
        for key in sorted(given.keys() - config.items.keys()):
            self._refuse(f"{name}.{key}", f"does not exist.{did_you_mean(key, config.items)}")
        items = {
            key: self._attribute(attribute, config.items[key], given.get(key), f"{name}.{key}")
            for key, attribute in schema.attributes.items()
        }
        for key, nested in schema.blocks.items():
            items[key] = self._blocks(nested, config.items[key], given.get(key), f"{name}.{key}")
        return ObjectValue(items)

    def _attribute(
        self, attribute: Attribute, written: Value, given: Value | None, name: str
    ) -> Value:
        # With ignore_changes, what only the provider sets comes back in the configuration.
        is_set = (attribute.required or attribute.optional) and not isinstance(written, Null)
        if given is None:
            return written if is_set or not attribute.computed else generated(attribute.type, name)
        if is_set:
            self._refuse(name, "is set by the configuration.")
        elif not attribute.computed:
            self._refuse(name, "is not one that the provider computes.")
        try:
            return convert(given, attribute.type)
        except ConversionError as problem:
            self._refuse(name, f"cannot take that value: {str(problem).removesuffix('.')}.")
            return written

    def _blocks(self, nested: Nested, written: Value, given: Value | None, name: str) -> Value:
        values = given.items if isinstance(given, ObjectValue) else {}
        if given is not None and not isinstance(given, ObjectValue):
            self._refuse(name, "is a type of block, which takes one object for all its blocks.")
        elif given is not None and is_wholly_known(written) and not any(members(nested, written)):
            self._refuse(name, "is a type of block that the configuration has none of.")
        return map_members(
            nested, written, lambda member: self.compose(nested.schema, member, values, name)
        )

    def _refuse(self, name: str, reason: str) -> None:
        self.diagnostics.append(
            provider_error("Invalid mock or override value", f"{name} {reason}")
        )


def generated_in(value: Value) -> str | None:
    """Finds a string that `generated` has made, on its own or inside other text."""
    texts = (leaf for leaf in leaves(value) if isinstance(leaf, str))
    return next((found[0] for text in texts if (found := _GENERATED.search(text))), None)


def generated(type: Type, name: str) -> Value:
    if type is STRING:
        return "m" + sha256(name.encode()).hexdigest()[:9]
    if type is NUMBER:
        return 0
    if type is BOOL:
        return False
    match type:
        case ListType():
            return ListValue(type, ())
        case SetType():
            return SetValue(type, ())
        case MapType():
            return MapValue(type, {})
        case ObjectType():
            return ObjectValue({k: generated(t, f"{name}.{k}") for k, t in type.attributes.items()})
    return null(type)
