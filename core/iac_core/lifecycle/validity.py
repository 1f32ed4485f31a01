"""Whether a provider's plan is true to the configuration. No problem mentions a value."""

from collections.abc import Iterator
from typing import TypeAlias

from iac_core.schema.model import Attribute, BlockSchema, Nested, Nesting
from iac_core.schema.nesting import is_single, members
from iac_core.values.model import (
    NULL,
    Null,
    ObjectValue,
    SetValue,
    Unknown,
    Value,
    is_wholly_known,
    same,
)
from iac_core.values.paths import Path, at_path
from iac_core.values.rebuild import map_parts
from iac_core.values.sets import make_set

Problem: TypeAlias = tuple[Path, str]


def plan_problems(block: BlockSchema, prior: Value, config: Value, planned: Value) -> list[Problem]:
    return list(_object(block, prior, config, planned, ()))


def _object(
    block: BlockSchema, prior: Value, config: Value, planned: Value, path: Path
) -> Iterator[Problem]:
    if isinstance(planned, Null) != isinstance(config, Null):
        yield path, _presence(planned)
    elif isinstance(config, ObjectValue) and isinstance(planned, ObjectValue):
        old = prior.items if isinstance(prior, ObjectValue) else {}
        for name, new in planned.items.items():
            given, attribute = config.items[name], block.attributes.get(name)
            if attribute and attribute.computed and isinstance(given, Null):
                continue
            if _alike(given, new):
                continue
            if attribute:
                yield from _attribute(attribute, old.get(name, NULL), given, new, (*path, name))
            else:
                yield from _nested(
                    block.blocks[name], old.get(name, NULL), given, new, (*path, name)
                )


def _attribute(
    attribute: Attribute, prior: Value, config: Value, planned: Value, path: Path
) -> Iterator[Problem]:
    """The prior value may stand in for a configured one that means the same."""
    if isinstance(config, Null):
        if not isinstance(planned, Null):
            yield path, "it planned a value for an attribute that it does not compute"
    elif isinstance(planned, Null):
        if not attribute.write_only:
            yield path, _presence(planned)
    elif not _alike(prior, planned):
        if attribute.nested:
            yield from _nested(attribute.nested, prior, config, planned, path)
        else:
            yield path, "the planned value is neither the configured one nor the prior one"


def _nested(
    nested: Nested, prior: Value, config: Value, planned: Value, path: Path
) -> Iterator[Problem]:
    if isinstance(config, Unknown) or isinstance(planned, Unknown):
        yield path, "the plan and the configuration disagree on whether this is known"
    elif is_single(nested):
        yield from _object(nested.schema, prior, config, planned, path)
    elif isinstance(planned, Null):
        yield path, _presence(planned)
    elif nested.nesting is not Nesting.SET:
        found = dict(members(nested, planned))
        if found.keys() != dict(members(nested, config)).keys():
            yield path, "it planned other members than the configuration has"
            return
        for way, member in found.items():
            old, given = at_path(prior, way) or NULL, at_path(config, way) or NULL
            if isinstance(member, Unknown) and not isinstance(given, Unknown):
                yield (*path, *way), "it planned a whole member as unknown"
            yield from _object(nested.schema, old, given, member, (*path, *way))


def _presence(planned: Value) -> str:
    if isinstance(planned, Null):
        return "it planned nothing where the configuration has something"
    return "it planned something where the configuration has nothing"


def _alike(a: Value, b: Value) -> bool:
    """A provider need not hand back what was known about an unknown value."""
    return same(a, b) or (not is_wholly_known(a) and same(_unrefined(a), _unrefined(b)))


def _unrefined(value: Value) -> Value:
    if isinstance(value, Unknown):
        return Unknown(value.type)
    if is_wholly_known(value):
        return value
    if isinstance(value, SetValue):
        return make_set(value.type.element, map(_unrefined, value.items))
    return map_parts(value, _unrefined)
