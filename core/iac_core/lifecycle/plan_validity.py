"""Checks that a provider's plan keeps to the configuration."""

from collections.abc import Iterator

from iac_core.lifecycle.matching import Problem, alike
from iac_core.schema.model import Attribute, BlockSchema, Nested, Nesting
from iac_core.schema.objects import SINGULAR
from iac_core.values.model import NULL, MappingValue, Null, ObjectValue, Unknown, Value, same
from iac_core.values.paths import Path, at_step, parts
from iac_core.values.refinements import length_bounds

_UNKNOWN_BLOCK = "the plan makes a whole block unknown, though only its attributes may be"


def plan_problems(block: BlockSchema, prior: Value, config: Value, planned: Value) -> list[Problem]:
    """Lists invalid parts. A plan may keep the configured or prior value, or compute nulls."""
    return sorted(_object(block, prior, config, planned, ()), key=lambda found: found[0][:1])


def _object(
    block: BlockSchema, prior: Value, config: Value, planned: Value, path: Path
) -> Iterator[Problem]:
    if not isinstance(config, ObjectValue) or not isinstance(planned, ObjectValue):
        if message := _presence(config, planned):
            yield path, message
        return
    before = prior.items if isinstance(prior, ObjectValue) else {}
    for name, wanted in config.items.items():
        value = planned.items[name]
        if value is wanted or alike(value, wanted):
            continue
        was, here = before.get(name, NULL), (*path, name)
        if name in block.attributes:
            yield from _attribute(block.attributes[name], was, wanted, value, here)
        else:
            yield from _blocks(block.blocks[name], was, wanted, value, here)


def _presence(config: Value, planned: Value) -> str | None:
    if isinstance(config, Null):
        return None if isinstance(planned, Null) else "it is planned, but not configured"
    if isinstance(planned, Null):
        return "it is configured, but the plan leaves it out"
    if isinstance(config, Unknown):
        return None if isinstance(planned, Unknown) else "it is planned before it can be known"
    return (
        "it is configured, but the plan makes it unknown" if isinstance(planned, Unknown) else None
    )


def _attribute(
    attribute: Attribute, prior: Value, config: Value, planned: Value, path: Path
) -> Iterator[Problem]:
    is_set = not isinstance(config, Null)
    if attribute.computed and not (attribute.optional and is_set):
        return
    if not is_set:
        if not isinstance(planned, Null):
            yield path, "it is neither configured nor computed, but the plan gives it a value"
    elif isinstance(planned, Null):
        if not attribute.write_only:
            yield path, "it is configured, but the plan makes it null"
    elif same(planned, prior):
        return
    elif attribute.nested is None:
        also = "" if isinstance(prior, Null) else ", nor the prior one"
        yield path, f"the planned value is not the configured one{also}"
    elif message := _presence(config, planned):
        yield path, message
    else:
        problems = _nested_attribute(attribute.nested, prior, config, planned, path)
        yield from ((path if attribute.sensitive else at, message) for at, message in problems)


def _nested_attribute(
    nested: Nested, prior: Value, config: Value, planned: Value, path: Path
) -> Iterator[Problem]:
    if nested.nesting is not Nesting.SET:
        yield from _paired(nested, prior, config, planned, path)
        return
    (fewest, most), (wanted_fewest, wanted_most) = length_bounds(planned), length_bounds(config)
    if most is None or wanted_most is None:
        return
    # Where the plan holds unknowns, members may yet merge.
    if fewest < most and (most < wanted_fewest or wanted_most < fewest):
        yield path, _count(most, wanted_most)


def _blocks(
    nested: Nested, prior: Value, config: Value, planned: Value, path: Path
) -> Iterator[Problem]:
    if isinstance(config, Unknown):
        yield path, "the plan holds blocks that cannot be known yet"
    elif isinstance(planned, Unknown):
        yield path, _UNKNOWN_BLOCK
    elif nested.nesting in SINGULAR:
        yield from _paired(nested, prior, config, planned, path)
    elif isinstance(planned, Null):
        yield path, "the plan gives null for the blocks, though having none makes them empty"
    elif any(isinstance(member, Unknown) for _, member in parts(planned)):
        yield path, _UNKNOWN_BLOCK
    elif nested.nesting is not Nesting.SET:
        yield from _paired(nested, prior, config, planned, path)


def _paired(
    nested: Nested, prior: Value, config: Value, planned: Value, path: Path
) -> Iterator[Problem]:
    if nested.nesting in SINGULAR:
        yield from _object(nested.schema, prior, config, planned, path)
        return
    wanted, given = list(parts(config)), list(parts(planned))
    if len(wanted) != len(given):
        yield path, _count(len(given), len(wanted))
        return
    if (
        isinstance(config, MappingValue)
        and isinstance(planned, MappingValue)
        and config.items.keys() != planned.items.keys()
    ):
        yield path, "the plan's keys are not the configured ones"
        return
    for (step, member), (_, value) in zip(wanted, given, strict=True):
        before = at_step(prior, step) or NULL
        yield from _object(nested.schema, before, member, value, (*path, step))


def _count(planned: int, configured: int) -> str:
    return f"the plan has {planned} of them, but the configuration has {configured}"
