"""Parses and evaluates snippets of HCL, with the built-in functions and any names given."""

from pathlib import Path

import pytest

from iac_core.diagnostics import DiagnosticError, Source
from iac_core.functions.library import Library
from iac_core.hcl.eval.context import NO_NAMES, with_names
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.syntax.files import parse_expression, parse_file


class _Functions:
    resolve = NO_NAMES.resolve
    function = Library(Path(), pure=True, plan_time=None).lookup


def context(**names):
    return with_names(_Functions(), names)


def expression(text):
    return parse_expression(Source("test.tf", text))


def body(text, name="test.tf"):
    return parse_file(Source(name, text), cached=False)


def value(text, /, **names):
    return evaluate(expression(text), context(**names))


def refusal(function, /, *arguments, **names):
    """The only diagnostic that the call raises."""
    with pytest.raises(DiagnosticError) as caught:
        function(*arguments, **names)
    (diagnostic,) = caught.value.diagnostics
    return diagnostic
