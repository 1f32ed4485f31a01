"""`jsonencode` and `jsondecode`."""

from iac_core.functions.definitions import Family, anything, text
from iac_core.functions.refusals import Refusal, shown
from iac_core.functions.strings import WHITE_SPACE
from iac_core.values.json_codec import CodecError, decode_implied, encode_implied
from iac_core.values.model import Refinement, Unknown, Value, is_wholly_known, type_of
from iac_core.values.types import BOOL, DYNAMIC, NUMBER, STRING, Type

family = Family()

_OPENERS = {"string": '"', "object": "{", "map": "{", "tuple": "[", "list": "[", "set": "["}
_TYPES_BY_OPENER = {
    '"': STRING,
    **dict.fromkeys("tf", BOOL),
    **dict.fromkeys("-.0123456789", NUMBER),
    **dict.fromkeys("{[n", DYNAMIC),
}


def json_text(value: Value) -> str:
    try:
        return encode_implied(value).decode()
    except CodecError as problem:
        raise Refusal("the value cannot be written as JSON: {}", problem) from None


@family.define("jsonencode", anything("value"))
def jsonencode(value: Value) -> Value:
    if is_wholly_known(value):
        return json_text(value)
    if isinstance(value, Unknown) and not (value.refinement and value.refinement.not_null):
        return Unknown(STRING)
    return Unknown(STRING, Refinement(prefix=_OPENERS.get(type_of(value).name, "")))


def _decoded_type(source: Unknown) -> Type:
    opener = source.refinement.prefix.lstrip(WHITE_SPACE)[:1] if source.refinement else ""
    if opener and opener not in _TYPES_BY_OPENER:
        raise Refusal("no JSON starts with {}", shown(opener), argument=0)
    return _TYPES_BY_OPENER.get(opener, DYNAMIC)


@family.define("jsondecode", text("text"), returns=_decoded_type, nullable=True)
def jsondecode(source: str) -> Value:
    try:
        return decode_implied(source)
    except CodecError as problem:
        raise Refusal("the text is not valid JSON: {}", problem, argument=0) from None
