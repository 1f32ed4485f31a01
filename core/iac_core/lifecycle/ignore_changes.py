"""Applies `ignore_changes`: the prior state's values replace the configured ones."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from iac_core.schema.model import BlockSchema
from iac_core.schema.objects import map_elements, map_members
from iac_core.values.marks import mark, unmark
from iac_core.values.model import (
    ListValue,
    MapValue,
    Null,
    ObjectValue,
    TupleValue,
    Unknown,
    Value,
    null,
    type_of,
)
from iac_core.values.paths import Index, Path, Step, at_path, at_step
from iac_core.values.types import MapType, map_of


def ignore_changes(
    block: BlockSchema | None, prior: Value, config: Value, ignored: Sequence[Path] | Literal["all"]
) -> Value:
    """Returns the configuration with the prior object's values at the ignored paths.

    Either value may be marked. Nothing is ignored when there is no prior object.

    To put ignored values back into a legacy provider's plan, give that plan and no `block`.
    """
    if isinstance(unmark(prior)[0], Null):
        return config
    if ignored == "all":
        return _configurable(block, prior) if block else prior
    # The longest path goes first, so that a path overrides those inside it.
    for path in sorted(ignored, key=len, reverse=True):
        config = _ignore(prior, config, path)
    return config


def _configurable(block: BlockSchema, value: Value) -> Value:
    """Returns the object without what no configuration can set."""
    inner, marks = unmark(value)
    if not isinstance(inner, ObjectValue) or not block.has_computed:
        return value
    items = inner.items.copy()
    for name, nested in block.children.items():
        items[name] = map_members(nested, items[name], partial(_configurable, nested.schema))
    for name in block.computed:
        if not block.attributes[name].optional:
            items[name] = null(type_of(items[name]))
    return mark(ObjectValue(items), marks)


def _ignore(prior: Value, config: Value, path: Path) -> Value:
    key = None
    if path and isinstance(last := path[-1], Index) and isinstance(last.key, str):
        path, key = path[:-1], last.key
    before, configured = _find(prior, path), _find(config, path)
    if before is None or configured is None:
        return config
    type = type_of(configured)
    if key is not None and isinstance(type, MapType):
        before = _with_prior_key(before, configured, key, type)
    elif isinstance(type, MapType) and isinstance(unmark(configured)[0], Unknown):
        return config
    return _replaced(config, path, before)


def _find(value: Value, path: Path) -> Value | None:
    """Follows a path strictly: a name leads only into an object, and a key never does."""
    part: Value | None = value
    for step in path:
        holder = None if part is None else unmark(part)[0]
        kinds = (ObjectValue,) if isinstance(step, str) else (MapValue, ListValue, TupleValue)
        if holder is None or not isinstance(holder, kinds):
            return None
        part = at_step(holder, step)
    return at_path(value, path)


def _with_prior_key(prior: Value, config: Value, key: str, type: MapType) -> Value:
    """Gives one key of a map its prior value, or removes it if it was absent."""
    configured, marks = unmark(config)
    if isinstance(configured, Unknown):
        return config
    items = configured.items.copy() if isinstance(configured, MapValue) else {}
    kept = at_path(prior, (Index(key),))
    if kept is None:
        items.pop(key, None)
    else:
        items[key] = kept
    if not items:
        return config if isinstance(configured, Null) else mark(MapValue(type, {}), marks)
    types = set(map(type_of, items.values()))
    result = MapValue(map_of(types.pop()), items) if len(types) == 1 else ObjectValue(items)
    return mark(result, marks)


def _replaced(value: Value, path: Path, part: Value) -> Value:
    def replace(step: Step, item: Value) -> Value:
        return _replaced(item, path[1:], part) if step == path[0] else item

    return map_elements(value, replace) if path else part
