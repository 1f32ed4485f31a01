"""JSON and YAML in strings are compared by path, unless that might hide a difference."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

from iac_core.values.model import NULL, ObjectValue, TupleValue, Value
from iac_core.values.numbers import Real, parse_number

if TYPE_CHECKING:
    import yaml

_MAX_DEPTH = 40
_MAX_YAML = 256 << 10
_JSON_START = re.compile(r"\s*[\[{]")
_YAML_START = r"""(?:[ \t]*(?:#.*)?\r?\n)*+(?:---\s|- |["'\w./-]{1,200}:\s)"""
_YAML_COMMENT = r"(?<!\S)#.*"
_YAML_SCALAR = r"true|false|null|-?(?:0|[1-9]\d{0,30})(?:\.\d{0,30}[1-9])?"
_ESCAPED_SURROGATE = "[\ud800-\udfff]"


class Document(Struct, frozen=True):
    language: str
    value: Value
    comments: tuple[str, ...] = ()


def may_be_json(text: str) -> bool:
    return _JSON_START.match(text) is not None


def document(text: str) -> Document | None:
    if may_be_json(text):
        return _parsed(_json, text)
    if "\n" in text and len(text) <= _MAX_YAML and re.match(_YAML_START, text):
        return _parsed(_yaml, text)
    return None


@lru_cache(maxsize=16)
def _parsed(parse: Callable[[str], Document], text: str) -> Document | None:
    try:
        return parse(text)
    except (ValueError, RecursionError):
        return None


def _json(text: str) -> Document:
    return Document("JSON", _from_json(_load(text), 0))


def _load(text: str) -> object:
    """Objects come as tuples of pairs: msgspec would silently drop a repeated key."""
    import json

    return json.loads(text, object_pairs_hook=tuple, parse_float=parse_number)


def _from_json(data: object, depth: int) -> Value:
    if isinstance(data, str):
        if not data.isascii() and re.search(_ESCAPED_SURROGATE, data):
            raise ValueError("not text")
        return data
    if isinstance(data, (int, Real)):
        return data
    if isinstance(data, tuple) and depth < _MAX_DEPTH:
        return _mapping([(_from_json(k, 0), _from_json(item, depth + 1)) for k, item in data])
    if isinstance(data, list) and depth < _MAX_DEPTH:
        return TupleValue([_from_json(item, depth + 1) for item in data])
    if data is None:
        return NULL
    raise ValueError("too deep, or not a number")


def _mapping(entries: list[tuple[Value, Value]]) -> Value:
    items = {key: item for key, item in entries if isinstance(key, str)}
    if len(items) != len(entries):
        raise ValueError("a key is repeated, or is not a string")
    return ObjectValue(items)


def _yaml(text: str) -> Document:
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        # The C composer has no limit of depth, and aliases can multiply without bound.
        depth = 0
        for event in yaml.parse(text, loader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > _MAX_DEPTH or getattr(event, "anchor", None) or getattr(event, "tag", None):
                raise ValueError("too deep, or it has anchors or tags")
        root = yaml.compose(text, loader)
    except yaml.YAMLError as error:
        raise ValueError("not YAML") from error
    if not isinstance(root, yaml.CollectionNode):
        raise ValueError("only text")
    comments = tuple(comment.rstrip() for comment in re.findall(_YAML_COMMENT, text))
    return Document("YAML", _from_yaml(root), comments)


def _from_yaml(node: "yaml.Node") -> Value:
    if node.tag.endswith(":map"):
        return _mapping([(key.value, _from_yaml(item)) for key, item in node.value])
    if node.tag.endswith(":seq"):
        return TupleValue([_from_yaml(item) for item in node.value])
    if node.tag.endswith(":str"):
        return _from_json(node.value, 0)
    if not re.fullmatch(_YAML_SCALAR, node.value or "null"):
        raise ValueError("readers of YAML disagree on what this means")
    return _from_json(_load(node.value or "null"), 0)
