"""Evaluates source text with the built-in functions, `local.unknown` and `var.ephemeral`."""

from pathlib import Path

from iac_core.diagnostics import Source, error
from iac_core.functions.library import Library
from iac_core.hcl.evaluate import evaluate
from iac_core.hcl.files import parse_expression
from iac_core.values.model import EPHEMERAL, Marked, ObjectValue, Unknown
from iac_core.values.types import STRING

EPHEMERAL_TEXT = "fleeting"

_NAMES = {
    "local": ObjectValue({"unknown": Unknown(STRING)}),
    "var": ObjectValue({"ephemeral": Marked(EPHEMERAL_TEXT, EPHEMERAL)}),
}


class _Context:
    def __init__(self, library):
        self.function = library.lookup

    def resolve(self, traversal):
        if traversal.root not in _NAMES:
            raise error("Unknown name", traversal.root, traversal.range)
        return _NAMES[traversal.root], 0


def value_of(text, folder=Path(), *, pure=True, plan_time=None):
    library = Library(folder, pure=pure, plan_time=plan_time)
    return evaluate(parse_expression(Source("test.tf", text)), _Context(library))
