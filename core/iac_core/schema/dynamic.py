"""Reads a dynamic block, and expands it to the blocks that it makes."""

from collections.abc import Iterator

from msgspec import Struct

from iac_core.diagnostics import Diagnostic, DiagnosticError, Diagnostics, Range, Severity
from iac_core.hcl.analysis import as_keyword, as_list
from iac_core.hcl.body import Block, Body, BodySpec
from iac_core.hcl.eval.context import Context, LoopKey, with_names
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.eval.for_expressions import entries, why_not_iterable
from iac_core.hcl.eval.reporting import involved
from iac_core.hcl.nodes import Expression
from iac_core.values.convert import convert
from iac_core.values.marks import unmark
from iac_core.values.model import UNKNOWN, MappingValue, ObjectValue, SequenceValue, Value
from iac_core.values.numbers import Real
from iac_core.values.types import STRING


class Dynamic(Struct, frozen=True):
    type: str
    for_each: Expression
    iterator: str
    labels: tuple[Expression, ...]
    body: Body
    header: Range


class Instance(Struct, frozen=True):
    """Represents one block to decode, whether written out or made by a dynamic block."""

    body: Body
    context: Context
    labels: tuple[str, ...] = ()
    marks: int = 0
    unknown: bool = False
    """An unknown instance stands for any number of blocks, of which only the form is known."""


def read_dynamic(block: Block, labels: tuple[str, ...], diagnostics: Diagnostics) -> Dynamic | None:
    """Reads a dynamic block. `labels` names those that its blocks must have."""
    required = frozenset({"for_each", "labels"} if labels else {"for_each"})
    spec = BodySpec(required | {"iterator"}, required, {"content": ()})
    content = block.body.content(spec, diagnostics)
    arguments = {name: argument.expression for name, argument in content.arguments.items()}
    if not required.issubset(arguments):
        return None
    iterator = as_keyword(arguments["iterator"]) if "iterator" in arguments else block.labels[0]
    given = as_list(arguments["labels"]) if labels else ()
    if iterator is None:
        detail = "The iterator is a single name, without quotes."
        diagnostics.error("Invalid dynamic iterator name", detail, arguments["iterator"].range)
    elif given is None or len(given) != len(labels):
        detail = f"These blocks are labelled, so write: labels = [{', '.join(labels)}]"
        diagnostics.error("Invalid dynamic block labels", detail, arguments["labels"].range)
    elif len(content.blocks) != 1:
        detail = "A dynamic block holds exactly one content block: the body of each block it makes."
        diagnostics.error("Invalid dynamic block", detail, block.header)
    else:
        body = content.blocks[0].body
        return Dynamic(
            block.labels[0], arguments["for_each"], iterator, (*given,), body, block.header
        )
    return None


def expand(dynamic: Dynamic, context: Context, unknown: bool) -> Iterator[Instance]:
    """Yields the blocks that a dynamic block makes, or raises `DiagnosticError`."""
    collection, marks = unmark(evaluate(dynamic.for_each, context))
    if detail := why_not_iterable(collection):
        raise unsuitable("Invalid dynamic for_each value", detail, dynamic.for_each, context)
    if isinstance(collection, (SequenceValue, MappingValue)):
        rounds = entries(collection)
    else:
        rounds, unknown = [(UNKNOWN, UNKNOWN)], True
    for key, value in rounds:
        names: dict[str, Value] = {dynamic.iterator: ObjectValue({"key": key, "value": value})}
        loop = LoopKey(dynamic.for_each, key, bool(marks))
        inside = with_names(context, names, secret=loop.secret, keys=(loop,))
        labels = tuple([_label(label, inside) for label in dynamic.labels])
        yield Instance(dynamic.body, inside, labels, marks, unknown)


def _label(expression: Expression, context: Context) -> str:
    value = evaluate(expression, context)
    if isinstance(value, (str, int, Real)):
        return str(convert(value, STRING))
    detail = "A label must be a string that is known before apply, and not sensitive or ephemeral."
    raise unsuitable("Invalid dynamic block label", detail, expression, context)


def unsuitable(
    summary: str, detail: str, expression: Expression, context: Context
) -> DiagnosticError:
    """Returns an error about an expression's value, which shows the values that it came from."""
    values = involved(expression, context)
    return DiagnosticError(
        Diagnostic(Severity.ERROR, summary, detail, expression.range, values=values)
    )
