"""`ignore_changes`: prior values are copied into the configuration, with their marks."""

from collections.abc import Sequence
from typing import Literal

from iac_core.schema.marks import without
from iac_core.schema.model import BlockSchema
from iac_core.values.marks import mark, mark_paths, marked_paths, unmark, unmark_deep
from iac_core.values.model import (
    ListValue,
    MapValue,
    Null,
    ObjectValue,
    TupleValue,
    Value,
    type_of,
)
from iac_core.values.paths import Index, Path, at_path, at_step, step_key
from iac_core.values.rebuild import with_entries, with_items
from iac_core.values.types import MapType


def ignore_changes(
    block: BlockSchema, prior: Value, config: Value, ignored: Sequence[Path] | Literal["all"]
) -> Value:
    if isinstance(ignored, str):
        settable = without(block, unmark_deep(prior)[0], lambda a: a.computed and not a.optional)
        return mark_paths(settable, marked_paths(prior))
    for path in ignored:
        config = _ignore(prior, config, path)
    return config


def _ignore(prior: Value, config: Value, path: Path) -> Value:
    """A path that either side lacks is passed over, unless it ends in the key of a map."""
    last = path[-1]
    key = last.key if isinstance(last, Index) and isinstance(last.key, str) else None
    if key is not None:
        path = path[:-1]
    old, new = _strictly_at(prior, path), _strictly_at(config, path)
    if old is None or new is None:
        return config
    if key is not None and isinstance(type_of(new), MapType):
        old = _with_prior_entry(old, new, key)
    return _replaced(config, path, old)


def _strictly_at(value: Value, path: Path) -> Value | None:
    """As in OpenTofu, `.name` does not reach into a map, nor `["name"]` into an object."""
    for depth, step in enumerate(path):
        holder = at_path(value, path[:depth])
        if holder is None or isinstance(unmark(holder)[0], ObjectValue) != isinstance(step, str):
            return None
    return at_path(value, path)


def _with_prior_entry(prior: Value, config: Value, key: str) -> Value:
    current, marks = unmark(config)
    type = type_of(current)
    if not isinstance(current, MapValue | Null) or not isinstance(type, MapType):
        return config
    entries = dict(current.items) if isinstance(current, MapValue) else {}
    entries.pop(key, None)
    if (kept := at_step(unmark(prior)[0], key)) is not None:
        entries[key] = kept
    return mark(
        MapValue(type, entries) if entries or isinstance(current, MapValue) else current, marks
    )


def _replaced(value: Value, path: Path, part: Value) -> Value:
    if not path:
        return part
    value, marks = unmark(value)
    key = step_key(path[0])
    if isinstance(value, MapValue | ObjectValue) and isinstance(key, str):
        value = with_entries(
            value, value.items | {key: _replaced(value.items[key], path[1:], part)}
        )
    elif isinstance(value, ListValue | TupleValue) and isinstance(key, int):
        items = list(value.items)
        items[key] = _replaced(items[key], path[1:], part)
        value = with_items(value, items)
    return mark(value, marks)
