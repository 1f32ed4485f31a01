"""Compiles splats."""

from collections.abc import Callable, Sequence

from iac_core.hcl.eval.for_expressions import entries
from iac_core.hcl.eval.frame import Compiled, Frame, Runner, runner
from iac_core.hcl.nodes import RelativeTraversal, Splat, SplatItem
from iac_core.values.convert import settle
from iac_core.values.errors import ConversionError
from iac_core.values.marks import mark, unmark
from iac_core.values.model import (
    UNKNOWN,
    ListValue,
    Null,
    Refinement,
    SetValue,
    TupleValue,
    Unknown,
    Value,
    type_of,
)
from iac_core.values.refinements import length_bounds, not_null, refine
from iac_core.values.types import DYNAMIC, ListType, SetType, TupleType, list_of, tuple_of

_ITEM, _INDEX = "*", "#"
"""The element and its index are bound under names that no loop can use."""

_SEQUENCES = (ListType, SetType, TupleType)


def compile_splat_item(_: SplatItem, _parts: Sequence[Compiled]) -> Runner:
    return lambda frame: frame.bound[_ITEM]


def compile_splat(node: Splat, parts: Sequence[Compiled]) -> Runner:
    source_of, each_of = map(runner, parts)
    # With constant steps the result follows from the source, which is often the same for each
    # instance of a block, as in `element(a[*].id, count.index)`.
    is_constant = isinstance(node.each, RelativeTraversal) and type(node.each.source) is SplatItem
    latest: tuple[Value, Value] | None = None

    def run(frame: Frame) -> Value:
        nonlocal latest
        before = len(frame.problems)
        source, marks = unmark(source_of(frame))
        if len(frame.problems) > before:
            return UNKNOWN
        if (known := latest) and known[0] is source:
            return mark(known[1], marks)
        outside = frame.enter_loop(node.source, _INDEX, secret=bool(marks))

        def each(item: Value) -> Value:
            frame.bound[_ITEM] = item
            return each_of(frame)

        result = _splat(node, source, each, frame)
        frame.leave_loop(outside)
        if is_constant and len(frame.problems) == before:
            latest = source, result
        return mark(result, marks)

    return run


def _splat(node: Splat, source: Value, each: Callable[[Value], Value], frame: Frame) -> Value:
    if isinstance(source, (ListValue, SetValue, TupleValue)):
        return _known(node, source, each, frame)
    type = type_of(source)
    if isinstance(source, Null):
        if not isinstance(type, _SEQUENCES):
            return TupleValue(())
        detail = f"This {type.name} is null. If it may be, test for that first or use try()."
        return frame.fail(node.source, "Splat of null value", detail)
    if type is DYNAMIC:
        return UNKNOWN
    if isinstance(type, TupleType):
        return not_null(tuple_of(tuple([type_of(each(Unknown(t))) for t in type.elements])))
    if isinstance(type, (ListType, SetType)):
        fewest, most = length_bounds(source)
        lengths = Refinement(not_null=True, min_length=fewest, max_length=most)
        return refine(list_of(type_of(each(Unknown(type.element)))), lengths)
    wrapped = _known(node, TupleValue([source]), each, frame)
    may_be_null = isinstance(source, Unknown) and not (source.refinement or Refinement()).not_null
    return UNKNOWN if may_be_null else wrapped


def _known(
    node: Splat,
    source: ListValue | SetValue | TupleValue,
    each: Callable[[Value], Value],
    frame: Frame,
) -> Value:
    before = len(frame.problems)
    items = []
    for key, item in entries(source):
        frame.bound[_INDEX] = key
        items.append(each(item))
    frame.bound[_INDEX] = UNKNOWN
    failed = len(frame.problems) > before
    if isinstance(source, TupleValue):
        return Unknown(TupleValue(items).type) if failed else TupleValue(items)
    if failed or not items:
        type = list_of(type_of(each(Unknown(source.type.element))))
        return Unknown(type) if failed else ListValue(type, ())
    try:
        element, settled = settle(items, DYNAMIC)
    except ConversionError:
        detail = "The results differ in type, so they cannot form a list. Use a for expression."
        return frame.fail(node, "Invalid nested splat", detail)
    return ListValue(list_of(element), settled)
