"""Reads the outputs of states from before Terraform 0.12, for `terraform_remote_state`."""

from msgspec import Raw, Struct, json

from iac_core.state.model import StoredOutput
from iac_core.values import json_codec
from iac_core.values.model import type_of
from iac_core.values.types import ObjectType, TupleType, Type, list_of, map_of


class _Module(Struct):
    path: list[str] = []
    outputs: dict[str, Raw] | None = None


class _Document(Struct):
    modules: list[_Module] | None = None


class _Output(Struct):
    value: Raw = Raw(b"null")
    sensitive: bool = False


def read_old_outputs(data: bytes, version: int) -> dict[str, StoredOutput]:
    """Reads outputs, which are bare strings in format 1, and objects in formats 2 and 3."""
    outputs = {}
    for module in json.decode(data, type=_Document).modules or ():
        for name, raw in (module.outputs or {}).items() if len(module.path) <= 1 else ():
            entry = _Output(raw) if version == 1 else json.decode(raw, type=_Output)
            text = bytes(entry.value)
            type = _as_collection(type_of(json_codec.decode_implied(text)))
            outputs[name] = StoredOutput(json_codec.decode(text, type), entry.sensitive)
    return outputs


def _as_collection(type: Type) -> Type:
    """Makes a list or a map of parts of one type, as the language had no tuples or objects then."""
    if isinstance(type, TupleType) and len(set(type.elements)) == 1:
        return list_of(_as_collection(type.elements[0]))
    if isinstance(type, ObjectType) and len(kinds := set(type.attributes.values())) == 1:
        return map_of(_as_collection(kinds.pop()))
    return type
