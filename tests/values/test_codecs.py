from random import Random

import pytest

from iac_core.values import json_codec, msgpack_codec
from iac_core.values.errors import CodecError
from iac_core.values.model import (
    ListValue,
    MapValue,
    ObjectValue,
    TupleValue,
    Unknown,
    null,
    same,
)
from iac_core.values.numbers import parse_number
from iac_core.values.refinements import not_null
from iac_core.values.sets import make_set
from iac_core.values.types import (
    BOOL,
    DYNAMIC,
    NUMBER,
    PRIMITIVES,
    STRING,
    ListType,
    MapType,
    ObjectType,
    SetType,
    list_of,
    map_of,
    object_of,
    set_of,
    tuple_of,
)
from tests.support.expressions import value_of

LEAVES = {
    STRING: ["", "a", "é<\n\0😀", "1"],
    NUMBER: [0, -1, 2**63, -(10**40), *map(parse_number, ("0.1", "-2.5", "1e-30"))],
    BOOL: [True, False],
}


def any_type(random, depth):
    kind = random.randrange(6 if depth else 1)
    if kind == 0:
        return random.choice(PRIMITIVES)
    if kind <= 3:
        return (list_of, set_of, map_of)[kind - 1](any_type(random, depth - 1))
    parts = [any_type(random, depth - 1) for _ in range(random.randrange(3))]
    return tuple_of(tuple(parts)) if kind == 4 else object_of(dict(zip("ba", parts, strict=False)))


def any_value(random, type, absences):
    if random.random() < 0.15:
        return random.choice(absences)(type)
    if type in LEAVES:
        return random.choice(LEAVES[type])
    if isinstance(type, ObjectType):
        return ObjectValue({k: any_value(random, t, absences) for k, t in type.attributes.items()})
    if not isinstance(type, ListType | SetType | MapType):
        return TupleValue([any_value(random, part, absences) for part in type.elements])
    items = [any_value(random, type.element, absences) for _ in range(random.randrange(3))]
    if isinstance(type, MapType):
        return MapValue(type, dict(zip("éa", items, strict=False)))
    return ListValue(type, items) if isinstance(type, ListType) else make_set(type.element, items)


@pytest.mark.parametrize(
    ("codec", "absences"), [(json_codec, [null]), (msgpack_codec, [null, Unknown, not_null])]
)
def test_any_value_survives_a_round_trip_with_its_type_given_or_carried(codec, absences):
    random = Random(0)
    for _ in range(1000):
        type = any_type(random, 3)
        value = any_value(random, type, absences)
        for place in (type, DYNAMIC):
            assert same(codec.decode(codec.encode(value, place), place), value), value


@pytest.mark.parametrize(
    ("expression", "type", "data"),
    [
        ('{ b = "<", a = 1e21 }', map_of(STRING), b'{"a":"1' + b"0" * 21 + b'","b":"\\u003c"}'),
        ("[0.1]", DYNAMIC, b'{"value":[0.1],"type":["tuple",["number"]]}'),
        ("null", DYNAMIC, b"null"),
        ("pow(3, 40)", NUMBER, b"12157665459056929000"),
    ],
)
def test_json_is_written_as_in_a_state_file(expression, type, data):
    assert json_codec.encode(value_of(expression), type) == data


@pytest.mark.parametrize(
    ("expression", "type", "data"),
    [
        ("0.5", NUMBER, b"\xcb\x3f\xe0" + bytes(6)),
        ("0.1", NUMBER, b"\xa30.1"),
        ("pow(2, 60)", NUMBER, b"\xcf\x10" + bytes(7)),
        ("pow(3, 40)", NUMBER, b"\xb412157665459056929000"),
        ("local.unknown", STRING, b"\xd4\x00\x00"),
        ('"a-${local.unknown}"', STRING, b"\xc7\x07\x0c\x82\x01\xc2\x02\xa2a-"),
        ("true", DYNAMIC, b'\x92\xc4\x06"bool"\xc3'),
    ],
)
def test_msgpack_is_written_as_providers_expect(expression, type, data):
    assert msgpack_codec.encode(value_of(expression), type) == data


@pytest.mark.parametrize(
    ("codec", "expression"),
    [
        (json_codec, '[sensitive("a")]'),
        (msgpack_codec, "[var.ephemeral]"),
        (json_codec, "[local.unknown]"),
        (json_codec, "[1 / 0]"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(codec, expression):
    with pytest.raises(CodecError):
        codec.encode(value_of(expression), DYNAMIC)


@pytest.mark.parametrize("codec", [json_codec, msgpack_codec])
def test_damaged_data_is_read_or_refused_but_never_crashes(codec):
    random = Random(0)
    refused = 0
    for _ in range(2000):
        type = any_type(random, 3)
        place = random.choice((type, DYNAMIC))
        absences = [null] if codec is json_codec else [null, not_null]
        data = bytearray(codec.encode(any_value(random, type, absences), place))
        data[random.randrange(len(data))] = random.choice((random.randrange(256), *data))
        try:
            codec.decode(bytes(data), place)
        except CodecError:
            refused += 1
    assert refused > 500


@pytest.mark.parametrize("code", [0, 13])
def test_any_other_extension_is_an_unknown_whatever_it_holds(code):
    assert msgpack_codec.decode(bytes([0xD5, code, 1, 2]), STRING) == Unknown(STRING)
