"""An expression's outcome as one line of text, so that two engines can be compared."""

import json

from iac_core.diagnostics import DiagnosticError
from iac_core.values.model import (
    SENSITIVE,
    MappingValue,
    Marked,
    Null,
    Refinement,
    SequenceValue,
    Unknown,
)
from iac_core.values.numbers import Real, compare, from_float, number_text, to_float
from tests.support.expressions import value_of

FAILS = "fails"


def our_answer(expression, folder):
    try:
        return describe(value_of(expression, folder))
    except DiagnosticError:
        return FAILS


def describe(value, inside_secret=False):
    """Shows the value, its type, what is known of unknown parts, and the outermost marks."""
    if isinstance(value, Marked):
        inner = describe(value.value, inside_secret or value.marks & SENSITIVE)
        return f"sensitive({inner})" if value.marks & SENSITIVE and not inside_secret else inner
    if isinstance(value, Null):
        return f"null({value.type!r})"
    if isinstance(value, Unknown):
        return (
            f"unknown({', '.join([repr(value.type), *_facts(value.refinement or Refinement())])})"
        )
    if isinstance(value, SequenceValue):
        return f"{_kind(value)}[{', '.join(describe(item, inside_secret) for item in value.items)}]"
    if isinstance(value, MappingValue):
        pairs = (
            f"{describe(k)}: {describe(value.items[k], inside_secret)}" for k in sorted(value.items)
        )
        return f"{_kind(value)}{{{', '.join(pairs)}}}"
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False)
    # A plan file holds a fraction that fits in 64 bits as a float, which has fewer digits.
    narrow = from_float(to_float(value))
    return number_text(narrow if type(value) is Real and compare(narrow, value) == 0 else value)


def _kind(collection):
    return repr(collection.type) if hasattr(collection.type, "element") else ""


def _facts(refinement):
    if refinement.not_null:
        yield "not null"
    if refinement.prefix:
        yield f"starts {describe(refinement.prefix)}"
    for sign, bound in ((">", refinement.lower), ("<", refinement.upper)):
        if bound and not number_text(bound[0]).endswith("Inf"):
            yield f"{sign}{'=' * bound[1]} {describe(bound[0])}"
    if refinement.min_length:
        yield f"length >= {refinement.min_length}"
    if refinement.max_length is not None:
        yield f"length <= {refinement.max_length}"
