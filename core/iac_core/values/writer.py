"""Turns values into the data that msgspec encodes, for both JSON and MessagePack."""

from abc import ABC, abstractmethod

from iac_core.values.convert import convert
from iac_core.values.errors import CodecError, ConversionError
from iac_core.values.model import (
    MappingValue,
    Marked,
    Null,
    SequenceValue,
    Unknown,
    Value,
    type_of,
)
from iac_core.values.numbers import Number
from iac_core.values.types import DYNAMIC, CollectionType, ObjectType, TupleType, Type
from iac_core.values.unify import conforms

INT64 = 1 << 63


class ValueWriter(ABC):
    """A format says how it writes the few things that plain data cannot hold."""

    @abstractmethod
    def number(self, number: Number) -> object:
        """Writes any number but a whole one of 64 bits."""

    @abstractmethod
    def unknown(self, value: Unknown) -> object: ...

    @abstractmethod
    def with_type(self, data: object, type: Type) -> object:
        """Writes a value in a place where the schema leaves the type open."""

    def marked(self, value: Marked) -> object:
        raise CodecError("a sensitive or ephemeral value cannot be written with its marks")

    def write(self, value: Value, type: Type) -> object:
        if not conforms(type_of(value), type):
            try:
                value = convert(value, type)
            except ConversionError as error:
                raise CodecError(error.message, error.path) from None
        return self._typed(value, type)

    def _typed(self, value: Value, type: Type) -> object:
        if not type.has_dynamic:
            return self.plain(value)
        if type is DYNAMIC and (actual := type_of(value)) is not DYNAMIC:
            return self.with_type(self._typed(value, actual), actual)
        if isinstance(value, MappingValue):
            entries = sorted(value.items.items())
            if isinstance(type, ObjectType):
                return {name: self._typed(item, type.attributes[name]) for name, item in entries}
            if isinstance(type, CollectionType):
                return {key: self._typed(item, type.element) for key, item in entries}
        elif isinstance(value, SequenceValue):
            if isinstance(type, TupleType):
                return list(map(self._typed, value.items, type.elements))
            if isinstance(type, CollectionType):
                return [self._typed(item, type.element) for item in value.items]
        return self.plain(value)

    def plain(self, value: Value) -> object:
        """Returns the value without any of its types, keys in order."""
        if isinstance(value, MappingValue):
            data: dict[str, object] = dict.fromkeys(sorted(value.items))
            for key, item in value.items.items():
                if type(item) is not Null:
                    data[key] = item if type(item) is str else self.plain(item)
            return data
        if isinstance(value, SequenceValue):
            return [item if type(item) is str else self.plain(item) for item in value.items]
        if isinstance(value, str) or (isinstance(value, int) and -INT64 <= value < INT64):
            return value
        if isinstance(value, Null):
            return None
        if isinstance(value, Unknown):
            return self.unknown(value)
        return self.marked(value) if isinstance(value, Marked) else self.number(value)
