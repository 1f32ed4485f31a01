"""Keeps bytes that are not UTF-8 inside the expression that decoded them.

Such bytes are held as lone surrogates, so that they can be encoded or hashed again exactly. No plan
or state can hold them, and a replacement character would be other data.
"""

import re

from msgspec.structs import replace

from iac_core.diagnostics import DiagnosticError, error
from iac_core.hcl.eval.frame import Frame, Runner
from iac_core.hcl.eval.reporting import explain_all
from iac_core.hcl.nodes import Expression
from iac_core.values.marks import unmark
from iac_core.values.model import MappingValue, Value
from iac_core.values.paths import parts

DECODERS = frozenset({"urldecode", "base64gunzip"})
_RAW_BYTE = "[\udc80-\udcff]"


def confining_raw_bytes(expression: Expression, inner: Runner) -> Runner:
    def run(frame: Frame) -> Value:
        try:
            value = inner(frame)
        except UnicodeEncodeError:
            raise _not_text(expression) from None
        if frame.problems:
            found = explain_all(frame.problems, frame.context)
            raise DiagnosticError(
                *(replace(each, detail=re.sub(_RAW_BYTE, "\ufffd", each.detail)) for each in found)
            )
        if _has_raw_bytes(value):
            raise _not_text(expression)
        return value

    return run


def _has_raw_bytes(value: Value) -> bool:
    value, _ = unmark(value)
    if isinstance(value, str):
        return not value.isascii() and re.search(_RAW_BYTE, value) is not None
    if isinstance(value, MappingValue) and any(map(_has_raw_bytes, value.items)):
        return True
    return any(_has_raw_bytes(part) for _, part in parts(value))


def _not_text(expression: Expression) -> DiagnosticError:
    return error(
        "Decoded bytes are not text",
        "urldecode() or base64gunzip() gave bytes that are not UTF-8. In the same expression, "
        "pass them to base64encode(), base64gzip(), urlencode() or a hash function.",
        expression.range,
    )
