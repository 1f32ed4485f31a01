"""Turns the data that msgspec decodes into values, for both JSON and MessagePack."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TypeAlias

from iac_core.values.convert import null_attributes, settle
from iac_core.values.describe import a_type_name
from iac_core.values.errors import CodecError, ConversionError
from iac_core.values.model import ListValue, MapValue, ObjectValue, TupleValue, Value, null
from iac_core.values.numbers import from_int
from iac_core.values.paths import Index
from iac_core.values.sets import make_set
from iac_core.values.text import normalise
from iac_core.values.types import (
    BOOL,
    NUMBER,
    STRING,
    ListType,
    MapType,
    ObjectType,
    SetType,
    TupleType,
    Type,
    list_of,
    map_of,
    without_optional,
)

Read: TypeAlias = Callable[[object], Value]


def expected(type: Type) -> CodecError:
    return CodecError(f"{a_type_name(type)} is required")


class ValueReader(ABC):
    """Compiles a function for each type, the first time that a value of it is met."""

    def __init__(self) -> None:
        self._compiled: dict[Type, Read] = {}

    @abstractmethod
    def special(self, data: object, type: Type) -> Value:
        """Reads data that is not None and not in the type's usual form, or raises `CodecError`."""

    def read(self, data: object, type: Type) -> Value:
        return self._for(type)(data)

    def _for(self, type: Type) -> Read:
        read = self._compiled.get(type)
        if read is None:
            read = self._compiled[type] = self._compile(without_optional(type))
        return read

    def _unusual(self, data: object, type: Type) -> Value:
        return null(type) if data is None else self.special(data, type)

    def _compile(self, wanted: Type) -> Read:
        unusual = self._unusual
        if wanted is STRING:
            return lambda data: normalise(data) if type(data) is str else unusual(data, STRING)
        if wanted is BOOL:
            return lambda data: data if type(data) is bool else unusual(data, BOOL)
        if wanted is NUMBER:
            return lambda data: from_int(data) if type(data) is int else unusual(data, NUMBER)
        if isinstance(wanted, ObjectType):
            return self._object(wanted)
        if isinstance(wanted, MapType):
            return self._map(wanted)
        if isinstance(wanted, (ListType, SetType)):
            return self._list_or_set(wanted)
        if isinstance(wanted, TupleType):
            return self._tuple(wanted)
        return lambda data: unusual(data, wanted)

    def _object(self, wanted: ObjectType) -> Read:
        nulls = null_attributes(wanted)
        result_type = None if wanted.has_dynamic else wanted
        # This fills as attributes are met: most of a wide schema's are only ever null.
        readers: dict[str, Read] = {}

        def read(data: object) -> Value:
            if not isinstance(data, dict):
                return self._unusual(data, wanted)
            if not data.keys() <= nulls.keys():
                data = _known_attributes(data, wanted)
            items = nulls.copy()
            try:
                for name, item in data.items():
                    if item is not None:
                        if name not in readers:
                            readers[name] = self._for(wanted.attributes[name])
                        items[name] = readers[name](item)
            except CodecError as error:
                raise error.under(name) from None
            return ObjectValue(items, result_type)

        return read

    def _map(self, wanted: MapType) -> Read:
        read_element = self._for(wanted.element)

        def read(data: object) -> Value:
            if not isinstance(data, dict):
                return self._unusual(data, wanted)
            items: dict[str, Value] = {}
            for key, item in data.items():
                if not isinstance(key, str):
                    raise CodecError("the keys of a map must be strings")
                try:
                    items[normalise(key)] = read_element(item)
                except CodecError as error:
                    raise error.under(Index(key)) from None
            if not wanted.has_dynamic:
                return MapValue(wanted, items)
            element, elements = _settled(list(items.values()), wanted.element)
            return MapValue(map_of(element), dict(zip(items, elements, strict=True)))

        return read

    def _list_or_set(self, wanted: ListType | SetType) -> Read:
        read_element = self._for(wanted.element)

        def read(data: object) -> Value:
            if not isinstance(data, list):
                return self._unusual(data, wanted)
            element = wanted.element
            items = _read_each(data, [read_element] * len(data)) if data else ()
            if wanted.has_dynamic:
                element, items = _settled(items, element)
            if isinstance(wanted, SetType):
                return make_set(element, items)
            return ListValue(list_of(element), items)

        return read

    def _tuple(self, wanted: TupleType) -> Read:
        readers = [self._for(element) for element in wanted.elements]

        def read(data: object) -> Value:
            if not isinstance(data, list):
                return self._unusual(data, wanted)
            if len(data) != len(readers):
                raise CodecError(f"a tuple of length {len(readers)} is required")
            return TupleValue(_read_each(data, readers), None if wanted.has_dynamic else wanted)

        return read


def _known_attributes(data: dict[object, object], wanted: ObjectType) -> dict[str, object]:
    renamed = {normalise(str(name)): item for name, item in data.items()}
    if extra := renamed.keys() - wanted.attributes.keys():
        raise CodecError("there is no such attribute", (min(extra),))
    return renamed


def _read_each(data: list[object], readers: list[Read]) -> Sequence[Value]:
    items: list[Value] = []
    try:
        for item, read in zip(data, readers, strict=True):
            items.append(read(item))
    except CodecError as error:
        raise error.under(Index(len(items))) from None
    return items


def _settled(items: Sequence[Value], element: Type) -> tuple[Type, Sequence[Value]]:
    try:
        return settle(items, element)
    except ConversionError as error:
        raise CodecError(error.message) from None
