"""Builds the tree for what follows a term: attributes, indexes and splats."""

from collections.abc import Sequence

from msgspec import Struct

from iac_core.diagnostics import Range, error
from iac_core.hcl.nodes import (
    AttributeStep,
    Expression,
    IndexStep,
    RelativeTraversal,
    Splat,
    SplatItem,
    Step,
    Subscript,
    Traversal,
    span,
)
from iac_core.hcl.syntax.limits import MAX_NESTING, too_deep


class LegacyIndex(IndexStep, frozen=True):
    """A legacy index is written `a.0`. Unlike `a[0]`, it belongs to a preceding attribute splat."""


class Key(Struct, frozen=True):
    range: Range
    expression: Expression


class Star(Struct, frozen=True):
    range: Range
    is_full: bool
    """`[*]` applies all that follows to each element; `.*` only the steps written with dots."""


Suffix = Step | Key | Star


def apply_suffixes(term: Expression, suffixes: Sequence[Suffix]) -> Expression:
    sources: list[Expression] = []
    """`sources` is what each enclosing full splat runs over."""
    steps: list[Step] = []
    star: Star | None = None
    for suffix in suffixes:
        if star and not isinstance(suffix, AttributeStep | LegacyIndex):
            _refuse_second_star(suffix)
            term, steps, star = _attribute_splat(term, star, steps), [], None
        if isinstance(suffix, AttributeStep | IndexStep):
            steps.append(suffix)
            continue
        term, steps = _traverse(term, steps), []
        if isinstance(suffix, Key):
            term = Subscript(span(term.range, suffix.range), term, suffix.expression)
        elif not suffix.is_full:
            star = suffix
        elif len(sources) < MAX_NESTING:
            sources.append(term)
            term = SplatItem(suffix.range)
        else:
            raise too_deep(suffix.range)
    term = _attribute_splat(term, star, steps) if star else _traverse(term, steps)
    for source in reversed(sources):
        term = Splat(span(source.range, term.range), source, term)
    return term


def _refuse_second_star(suffix: Suffix) -> None:
    if isinstance(suffix, Star) and not suffix.is_full:
        detail = "A .* splat cannot hold another. Write both as [*]."
        raise error("Nested splat", detail, suffix.range)


def _attribute_splat(source: Expression, star: Star, steps: list[Step]) -> Expression:
    each = _traverse(SplatItem(star.range), steps)
    return Splat(span(source.range, each.range), source, each)


def _traverse(term: Expression, steps: list[Step]) -> Expression:
    if not steps:
        return term
    range = span(term.range, steps[-1].range)
    if isinstance(term, Traversal):
        return Traversal(range, term.root, tuple(steps))
    return RelativeTraversal(range, term, tuple(steps))
