from itertools import pairwise

import pytest

from iac_core.diagnostics import Diagnostic, Range, Severity, Source
from iac_tui.present.diagnostics import diagnostic_lines, diagnostics_lines
from iac_tui.present.text.lines import joined, plain
from iac_tui.present.text.wrapping import wrap_all

SOURCE = Source("main.tf", 'locals {\r\n\ta = "日本" + var.n\r\n}\r\n')


def place(text):
    start = SOURCE.text.index(text)
    return Range(SOURCE, start, start + len(text))


def test_an_error_shows_its_line_a_caret_the_values_and_related_places():
    error = Diagnostic(
        Severity.ERROR,
        "Invalid operand",
        "Give a number.\x1b[2J",
        place("var.n"),
        "local.a",
        (("var.n", "true"),),
        ((place("locals"), "in this block"),),
    )
    assert joined(diagnostic_lines(error)).splitlines() == [
        "Error: Invalid operand",
        "  at main.tf:2, in local.a",
        '    2 │   a = "日本" + var.n',
        "      │                ^^^^^",
        "    var.n is true",
        "  Give a number.\\u001b[2J",
        "  main.tf:1: in this block",
        "    1 │ locals {",
        "      │ ^^^^^^",
    ]


def test_a_place_at_the_very_end_of_a_file_has_a_caret():
    end = Range(SOURCE, len(SOURCE.text), len(SOURCE.text))
    text = joined(diagnostic_lines(Diagnostic(Severity.ERROR, "Unclosed", range=end)))
    assert text.endswith("    4 │ \n      │ ^\n")


def test_the_same_warning_for_many_objects_is_given_once():
    warnings = [Diagnostic(Severity.WARNING, "Old", address=f"a.b[{n}]") for n in range(100)]
    text = joined(diagnostics_lines(warnings))
    assert text == "Warning: Old\n  in a.b[0], a.b[1], a.b[2], a.b[3], a.b[4] and 95 more\n"


@pytest.mark.parametrize("width", range(24, 90, 5))
def test_carets_stay_under_their_text_when_the_line_wraps(width):
    text = 'name = join("-", [local.prefix, lower(var.region), var.environment_name, "web"])'
    pointed = "lower(var.region), var.environment_name"
    start = text.index(pointed)
    range = Range(Source("main.tf", text), start, start + len(pointed))
    lines = diagnostic_lines(Diagnostic(Severity.ERROR, "Invalid value", "", range))
    rows = [plain(row) for row in wrap_all(lines, width)]
    pairs = (pair for above, below in pairwise(rows) for pair in zip(above, below, strict=False))
    assert "".join(character for character, mark in pairs if mark == "^") == pointed
    assert max(map(len, rows)) <= width


def test_the_end_of_a_line_that_wraps_keeps_its_caret():
    text = 'name = join("-", [local.prefix, var.environment_name]) +\n'
    range = Range(Source("main.tf", text), len(text) - 1, len(text))
    lines = diagnostic_lines(Diagnostic(Severity.ERROR, "Invalid expression", "", range))
    *_, above, below = (plain(row) for row in wrap_all(lines, 50))
    assert above.endswith("+") and below == " " * len(above) + "^"
