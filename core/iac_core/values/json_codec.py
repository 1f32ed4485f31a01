"""Encodes values as JSON: with a type, as in state files, or without, as in `jsondecode`."""

import msgspec

from iac_core.values.convert import convert
from iac_core.values.errors import CodecError, ConversionError
from iac_core.values.model import NULL, Marked, ObjectValue, TupleValue, Unknown, Value
from iac_core.values.numbers import (
    Number,
    NumberError,
    Real,
    from_int,
    is_infinite,
    number_text,
    parse_number,
)
from iac_core.values.reader import ValueReader, expected
from iac_core.values.text import normalise
from iac_core.values.type_json import type_from_json, type_to_bytes
from iac_core.values.types import DYNAMIC, PRIMITIVES, STRING, Type
from iac_core.values.writer import ValueWriter

_GO_ESCAPES = [(c.encode(), b"\\u%04x" % ord(c)) for c in "<>&\u2028\u2029"]


class _Digits(msgspec.Struct, frozen=True):
    """Represents a number with a fraction or an exponent, just as it was written."""

    text: str


class _JsonWriter(ValueWriter):
    def number(self, number: Number) -> object:
        if is_infinite(number):
            raise CodecError("JSON cannot hold an infinite number")
        return msgspec.Raw(number_text(number))

    def unknown(self, value: Unknown) -> object:
        raise CodecError("JSON cannot hold a value that is not known yet")

    def with_type(self, data: object, type: Type) -> object:
        return {"value": data, "type": msgspec.Raw(type_to_bytes(type))}


class _LenientWriter(_JsonWriter):
    def number(self, number: Number) -> object:
        return number_text(number) if is_infinite(number) else super().number(number)

    def unknown(self, value: Unknown) -> object:
        return None

    def marked(self, value: Marked) -> object:
        return self.plain(value.value)


class _JsonReader(ValueReader):
    def special(self, data: object, type: Type) -> Value:
        if type is DYNAMIC:
            if not isinstance(data, dict) or data.keys() != {"value", "type"}:
                raise CodecError('an object with "value" and "type" is required')
            return self.read(data["value"], type_from_json(data["type"]))
        if type is STRING and isinstance(data, _Digits):
            return data.text
        if type not in PRIMITIVES or isinstance(data, (list, dict)):
            raise expected(type)
        return _converted(_implied(data), type)


_writer = _JsonWriter()
_lenient_writer = _LenientWriter()
_reader = _JsonReader()
_decoder = msgspec.json.Decoder(float_hook=_Digits)


def encode(value: Value, type: Type) -> bytes:
    """Encodes a known, unmarked value as OpenTofu does in a place of that type."""
    return _dump(_writer.write(value, type))


def encode_implied(value: Value) -> bytes:
    """Encodes a known, unmarked value as `jsonencode` does."""
    return _dump(_writer.plain(value))


def to_plain(value: Value) -> object:
    """Returns data for `msgspec.json.encode`. Marks are dropped, and an unknown becomes None."""
    return _lenient_writer.plain(value)


def parse(data: bytes | str | msgspec.Raw) -> object:
    """Parses JSON for `from_plain` or `from_typed_plain`, with no digit of a number lost."""
    try:
        return _decoder.decode(data)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise CodecError(str(error)) from None
    except RecursionError:
        raise _too_deep() from None


def decode(data: bytes | str | msgspec.Raw, type: Type) -> Value:
    """Reverses `encode`. Attributes that the data lacks are null."""
    return from_typed_plain(parse(data), type)


def decode_implied(data: bytes | str | msgspec.Raw) -> Value:
    """Arrays become tuples, and objects become objects."""
    return from_plain(parse(data))


def from_typed_plain(data: object, type: Type) -> Value:
    """Decodes a value from JSON that is already parsed."""
    try:
        return _reader.read(data, type)
    except NumberError as error:
        raise CodecError(str(error)) from None
    except RecursionError:
        raise _too_deep() from None


def from_plain(data: object, type: Type = DYNAMIC) -> Value:
    """Reverses `to_plain`: returns the value that the data implies, converted to the type."""
    try:
        return _converted(_implied(data), type)
    except RecursionError:
        raise _too_deep() from None


def _implied(data: object) -> Value:
    if isinstance(data, str):
        return normalise(data)
    if data is None:
        return NULL
    if isinstance(data, dict):
        return ObjectValue({normalise(key): _implied(item) for key, item in data.items()})
    if isinstance(data, (list, tuple)):
        return TupleValue([_implied(item) for item in data])
    if isinstance(data, (bool, Real)):
        return data
    return decode_implied(data) if isinstance(data, msgspec.Raw) else _number(data)


def _number(data: object) -> Number:
    try:
        if isinstance(data, int):
            return from_int(data)
        if isinstance(data, (_Digits, float)):
            return parse_number(data.text if isinstance(data, _Digits) else repr(data))
    except NumberError as error:
        raise CodecError(str(error)) from None
    raise CodecError(f"JSON has no {type(data).__name__}")


def _converted(value: Value, type: Type) -> Value:
    try:
        return convert(value, type)
    except ConversionError as error:
        raise CodecError(error.message, error.path) from None


def _dump(data: object) -> bytes:
    text = msgspec.json.encode(data)
    for character, escape in _GO_ESCAPES:
        text = text.replace(character, escape)
    return text


def _too_deep() -> CodecError:
    return CodecError("the JSON is nested too deeply")
