"""Compiles `for` expressions."""

from collections.abc import Iterable, Iterator, Sequence

from iac_core.hcl.eval.constructors import fail_duplicate
from iac_core.hcl.eval.frame import Compiled, Frame, Runner, runner
from iac_core.hcl.eval.operands import required
from iac_core.hcl.nodes import Expression, For, Traversal
from iac_core.hcl.syntax.limits import too_large
from iac_core.values.describe import a_type_name
from iac_core.values.marks import mark, unmark
from iac_core.values.model import (
    UNKNOWN,
    MappingValue,
    Null,
    ObjectValue,
    SequenceValue,
    SetValue,
    TupleValue,
    Unknown,
    Value,
    type_of,
)
from iac_core.values.size import ELEMENT_SIZE, MAX_SIZE, size_of
from iac_core.values.types import BOOL, PRIMITIVES, STRING, Type

_GROUPING = "To collect the values for each key, write ... after the value."


def entries(collection: SequenceValue | MappingValue) -> Iterable[tuple[Value, Value]]:
    """Keys and elements in the language's order. A set's keys are its elements."""
    if isinstance(collection, MappingValue):
        return sorted(collection.items.items())
    if isinstance(collection, SetValue):
        return zip(collection.items, collection.items, strict=True)
    return enumerate(collection.items)


def why_not_iterable(value: Value) -> str | None:
    """Says why an unmarked value cannot be iterated over, or returns None if it can."""
    if isinstance(value, Null):
        return "A collection is required, not null. For no elements, give [] or {}."
    if isinstance(value, (SequenceValue, MappingValue)) or type_of(value) not in PRIMITIVES:
        return None
    return f"A list, set, map, tuple or object is required, not {a_type_name(type_of(value))}."


def compile_for(node: For, parts: Sequence[Compiled]) -> Runner:
    collection_of, *inner = map(runner, parts)
    condition = (node.condition, inner.pop()) if node.condition else None
    value_of = inner.pop()
    key = (node.key, inner.pop()) if node.key else None
    is_made_here = not isinstance(node.collection, Traversal)

    def run(frame: Frame) -> Value:
        collection, marks = unmark(collection_of(frame))
        if detail := why_not_iterable(collection):
            return frame.fail(node.collection, "Invalid for collection", detail)
        if collection == UNKNOWN:
            return UNKNOWN
        if is_made_here and size_of(collection) > MAX_SIZE:
            raise too_large(node.collection)
        outside = frame.enter_loop(node.collection, node.key_name or "", secret=bool(marks))
        loop = _Loop(node, condition, frame, marks)
        result = loop.run(collection, key, value_of)
        frame.leave_loop(outside)
        return result

    return run


Clause = tuple[Expression, Runner]


class _Loop:
    """Runs one `for`, and tracks the marks met and whether its shape is still known."""

    __slots__ = ("condition", "frame", "known", "marks", "node")

    def __init__(self, node: For, condition: Clause | None, frame: Frame, marks: int) -> None:
        self.node = node
        self.condition = condition
        self.frame = frame
        self.marks = marks
        self.known = True

    def run(self, collection: Value, key: Clause | None, value_of: Runner) -> Value:
        condition_marks = self._try_condition()
        if condition_marks is None:
            return UNKNOWN
        if not isinstance(collection, (SequenceValue, MappingValue)):
            return mark(UNKNOWN, self.marks | condition_marks)
        rounds = self._rounds(collection)
        result: Value
        if key is None:
            result = self._tuple(rounds, value_of)
        else:
            result = self._object(rounds, key, value_of)
        return mark(result if self.known else UNKNOWN, self.marks)

    def _try_condition(self) -> int | None:
        """Checks the condition even with no element, and returns its marks if it is valid."""
        if self.condition is None:
            return 0
        frame, (node, condition_of) = self.frame, self.condition
        frame.bound[self.node.key_name or ""] = frame.bound[self.node.value_name] = UNKNOWN
        before = len(frame.problems)
        value, marks = unmark(condition_of(frame))
        required(value, BOOL, "for condition", node, frame)
        return marks if len(frame.problems) == before else None

    def _rounds(self, collection: SequenceValue | MappingValue) -> Iterator[None]:
        """Pauses with the variables bound to each element that meets the condition."""
        frame, bound, condition = self.frame, self.frame.bound, self.condition
        key_name, value_name = self.node.key_name or "", self.node.value_name
        for key, element in entries(collection):
            bound[key_name] = key
            bound[value_name] = element
            if condition is None or self._holds(condition[1](frame), condition[0]):
                yield

    def _holds(self, condition: Value, node: Expression) -> bool:
        if type(condition) is bool:
            return condition
        return self._primitive(condition, BOOL, "for condition", node) is True

    def _tuple(self, rounds: Iterator[None], value_of: Runner) -> Value:
        frame, items, size = self.frame, [], 0
        for _ in rounds:
            items.append(value := value_of(frame))
            size += ELEMENT_SIZE + (len(value) if type(value) is str else size_of(value))
            if size > MAX_SIZE:
                raise too_large(self.node)
        result = TupleValue(items)
        result.size = size
        return result

    def _object(self, rounds: Iterator[None], key: Clause, value_of: Runner) -> Value:
        frame, (key_node, key_of), grouped = self.frame, key, self.node.grouped
        items: dict[str, Value] = {}
        groups: dict[str, list[Value]] = {}
        size = 0
        for _ in rounds:
            name = key_of(frame)
            if type(name) is not str:
                name = self._primitive(name, STRING, "object key", key_node)
            if not isinstance(name, str):
                continue
            value = value_of(frame)
            size += ELEMENT_SIZE + len(name) + size_of(value)
            if size > MAX_SIZE:
                raise too_large(self.node)
            if grouped:
                groups.setdefault(name, []).append(value)
            elif name in items:
                fail_duplicate(mark(name, self.marks), key_node, _GROUPING, frame)
            else:
                items[name] = value
        if grouped:
            items = {name: TupleValue(values) for name, values in groups.items()}
        return ObjectValue(items)

    def _primitive(self, given: Value, type: Type, role: str, node: Expression) -> Value:
        value, marks = unmark(given)
        self.marks |= marks
        if not isinstance(value, Unknown):
            before = len(self.frame.problems)
            result = required(value, type, role, node, self.frame)
            if result is not None:
                return result
            if not self.known:
                # OpenTofu waits until the earlier elements are known before it objects.
                del self.frame.problems[before:]
        self.known = False
        return UNKNOWN
