"""Evaluates source text with the built-in functions, `local.unknown` and `var.ephemeral`."""

from pathlib import Path
from types import SimpleNamespace

from iac_core.functions.library import Library
from iac_core.hcl.eval.context import NO_NAMES, with_names
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.values.model import EPHEMERAL, Marked, ObjectValue, Unknown
from iac_core.values.types import STRING
from tests.support.hcl import expression

EPHEMERAL_TEXT = "fleeting"

_NAMES = {
    "local": ObjectValue({"unknown": Unknown(STRING)}),
    "var": ObjectValue({"ephemeral": Marked(EPHEMERAL_TEXT, EPHEMERAL)}),
}


def value_of(text, folder=Path(), *, pure=True, plan_time=None):
    library = Library(folder, pure=pure, plan_time=plan_time)
    functions = SimpleNamespace(resolve=NO_NAMES.resolve, function=library.lookup)
    return evaluate(expression(text), with_names(functions, _NAMES))
