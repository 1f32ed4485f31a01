"""Encodes values as MessagePack, the form in which providers take them, with unknowns."""

import msgspec
from msgspec.msgpack import Ext

from iac_core.values.errors import CodecError
from iac_core.values.model import Refinement, Unknown, Value, null
from iac_core.values.numbers import (
    Number,
    NumberError,
    from_float,
    number_text,
    parse_number,
    ratio,
    to_float,
)
from iac_core.values.reader import ValueReader, expected
from iac_core.values.refinements import UNREFINED, refine, safe_prefix
from iac_core.values.text import normalise
from iac_core.values.type_json import type_from_bytes, type_to_bytes
from iac_core.values.types import DYNAMIC, NUMBER, STRING, CollectionType, Type
from iac_core.values.writer import INT64, ValueWriter

_UNKNOWN = Ext(0, b"\0")
_REFINED = 12
_IS_NULL, _PREFIX, _LOWER, _UPPER, _MIN_LENGTH, _MAX_LENGTH = range(1, 7)
_MAX_PREFIX_BYTES = 256


class _MsgpackWriter(ValueWriter):
    def number(self, number: Number) -> object:
        if number.denominator == 1:
            return number.numerator if -INT64 <= number.numerator < INT64 else number_text(number)
        nearest = to_float(number)
        return nearest if ratio(from_float(nearest)) == ratio(number) else number_text(number)

    def with_type(self, data: object, type: Type) -> object:
        return (type_to_bytes(type), data)

    def unknown(self, value: Unknown) -> object:
        known = value.refinement
        if known is None or known == UNREFINED or value.type is DYNAMIC:
            return _UNKNOWN
        facts: dict[int, object] = {
            _IS_NULL: False if known.not_null else None,
            _PREFIX: _shortened(known.prefix) or None,
            _LOWER: known.lower and (self.plain(known.lower[0]), known.lower[1]),
            _UPPER: known.upper and (self.plain(known.upper[0]), known.upper[1]),
            _MIN_LENGTH: known.min_length or None,
            _MAX_LENGTH: known.max_length,
        }
        stated = {key: fact for key, fact in facts.items() if fact is not None}
        return Ext(_REFINED, msgspec.msgpack.encode(stated))


def _shortened(prefix: str) -> str:
    """Providers refuse a refinement of more than a kilobyte."""
    data = prefix.encode()
    if len(data) <= _MAX_PREFIX_BYTES:
        return prefix
    return safe_prefix(data[: _MAX_PREFIX_BYTES - 1].decode(errors="ignore"))


class _MsgpackReader(ValueReader):
    def special(self, data: object, type: Type) -> Value:
        match data:
            case Ext():
                return _unknown(data, type)
            case [bytes(described), inner] if type is DYNAMIC:
                return self.read(inner, type_from_bytes(described))
            case [str(described), inner] if type is DYNAMIC:
                return self.read(inner, type_from_bytes(described.encode()))
            case bytes() if type is STRING:
                return normalise(data.decode())
            case float() | str() if type is NUMBER:
                return _number(data)
        raise expected(type)


def _number(data: float | str) -> Number:
    if isinstance(data, int):
        return data
    return parse_number(data) if isinstance(data, str) else from_float(data)


def _unknown(extension: Ext, type: Type) -> Value:
    """By the protocol, every extension is an unknown, and only one has contents to read."""
    if extension.code != _REFINED or len(bytes(extension.data)) <= 1:
        return Unknown(type)
    facts = msgspec.msgpack.decode(extension.data, type=dict[int, object])
    if facts.get(_IS_NULL) is True and type is not DYNAMIC:
        return null(type)
    fields: dict[str, object] = {"not_null": _IS_NULL in facts}
    for key, fact in facts.items():
        match fact:
            case str() if key == _PREFIX and type is STRING:
                fields["prefix"] = normalise(fact)
            case [int() | float() | str() as bound, bool(included)] if (
                key in (_LOWER, _UPPER) and type is NUMBER
            ):
                fields["lower" if key == _LOWER else "upper"] = (_number(bound), included)
            case int() if key in (_MIN_LENGTH, _MAX_LENGTH) and isinstance(type, CollectionType):
                fields["min_length" if key == _MIN_LENGTH else "max_length"] = fact
    return refine(type, msgspec.structs.replace(Refinement(), **fields))


_writer = _MsgpackWriter()
_reader = _MsgpackReader()
_decoder = msgspec.msgpack.Decoder()


def encode(value: Value, type: Type) -> bytes:
    """Encodes an unmarked value. One that is not of the type is converted first."""
    return msgspec.msgpack.encode(_writer.write(value, type))


def decode(data: bytes, type: Type) -> Value:
    try:
        return _reader.read(_decoder.decode(data), type)
    except UnicodeDecodeError:
        raise CodecError("a string is not valid UTF-8") from None
    except (msgspec.DecodeError, NumberError) as error:
        raise CodecError(str(error)) from None
    except RecursionError:
        raise CodecError("the value is nested too deeply") from None
