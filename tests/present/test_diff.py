import base64
import gzip
import json
from textwrap import dedent

import pytest

from iac_core.masking.secrets import Secrets
from iac_core.values.model import UNKNOWN, ListValue, null
from iac_core.values.paths import Index
from iac_core.values.types import NUMBER, STRING, list_of
from iac_tui.present.diff.redaction import Redaction
from iac_tui.present.diff.view import View
from iac_tui.present.diff.whole import object_diff
from iac_tui.present.plan.details import change_diff
from iac_tui.present.text.lines import Role, joined, plain
from iac_tui.present.text.wrapping import line_width
from tests.support.changes import change, plan_of, review_of, secret, set_of_items, value


def lines_of(before, after, view=None):
    planned = change({"a": before}, {"a": after})
    return change_diff(review_of(plan_of(planned)), planned, view or View())


def text_of(lines):
    return joined(line.line for line in lines)


def packed(text):
    return base64.b64encode(gzip.compress(text.encode(), mtime=0)).decode()


CASES = {
    "a nested attribute": (
        {"b": {"c": 1, "d": 2}},
        {"b": {"c": 3, "d": 2}},
        """
        ~ a
          ~ b
            ~ c = 1 → 3
              … 1 unchanged
        """,
    ),
    "null and empty": (None, [], "~ a = null → []"),
    "the type of a number": ("1", 1, '~ a = "1" → 1  # type only: string → number'),
    "the type of a null": (
        null(STRING),
        null(NUMBER),
        "~ a = null → null  # type only: string → number",
    ),
    "a list that becomes a set": (
        ListValue(list_of(STRING), ["x"]),
        set_of_items("x"),
        """
        ~ a  # type only: list of string → set of string
            … 1 unchanged
        """,
    ),
    "order": (
        ["x", "y", "z"],
        ["z", "x", "y"],
        """
        ~ a  # order only
          ↕ [0] = "z"  # was [2]
            … 2 unchanged
        """,
    ),
    "a space": ("x y", "x  y", '~ a = "x y" → "x ·y"  # whitespace only'),
    "a tab that was spelled out": (
        "x\n\\t",
        "x\n\t",
        r"""
        ~ a
            │ x
          - │ "\\t"
          + │ "\t"
        """,
    ),
    "a line added at the end": (
        "x\ny",
        "x\ny\nz",
        """
        ~ a
            │ x
            │ y
          + │ z
        """,
    ),
    "a named element that shifts and changes": (
        [{"name": "x", "n": 0}, {"name": "y", "n": 1}],
        [{"name": "y", "n": 0}],
        """
        ~ a
          - [0] = { n = 0, name = "x" }
          ~ [0]  # was [1]
            ~ n    = 1 → 0
              name = "y"
        """,
    ),
    "a member of a set": (
        set_of_items({"p": 1, "q": "x"}, {"p": 2, "q": "y"}),
        set_of_items({"p": 1, "q": "x"}, {"p": 3, "q": "y"}),
        """
        ~ a
          ~ element
            ~ p = 2 → 3
              … 1 unchanged
            … 1 unchanged
        """,
    ),
    "JSON by path": (
        '{"b": [1], "c": true}',
        '{"c":true,"b":[1,2]}',
        """
        ~ a  # JSON
          ~ b
            + [1] = 2
              … 1 unchanged
            … 1 unchanged
        """,
    ),
    "the order of JSON keys": (
        '{"b":1,"c":2}',
        '{"c":2,"b":1}',
        r'~ a = "{\"b\":1,\"c\":2}" → "{\"c\":2,\"b\":1}"  # the same JSON: order of keys only',
    ),
    "YAML by path": (
        "b:\n  - x\nc: 1\n",
        "b:\n  - y\nc: 1\n",
        """
        ~ a  # YAML
          ~ b
            ~ [0] = "x" → "y"
            … 1 unchanged
        """,
    ),
    "a collection that will be computed": (
        {"b": "x" * 60},
        UNKNOWN,
        f"""
        ~ a → (known after apply)
          - b = "{"x" * 60}"
        """,
    ),
    "becoming sensitive": ("x", secret("x"), "◐ a = (sensitive value)  # becomes sensitive"),
    "a change while ceasing to be sensitive": (
        secret("x"),
        "y",
        "~ a = (sensitive, changed)  # no longer sensitive",
    ),
    "control characters": ("x", "\x1b[2J\u202e", r'~ a = "x" → "\u001b[2J\u202e"'),
}


@pytest.mark.parametrize(("before", "after", "expected"), CASES.values(), ids=CASES)
def test_each_kind_of_difference_reads_as_what_it_is(before, after, expected):
    assert text_of(lines_of(before, after)) == dedent(expected).strip("\n") + "\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{"k":1,"k":2,"z":1}', '{"k":7,"k":2,"z":2}'),
        ("#cloud-config\nz: 1\n", "#cloud-config 7\nz: 2\n"),
        ("k: &x 1\nz: *x\n", "k: &x7 1\nz: 2\n"),
        ("k: 0o1\nj: 010\nz: 1\n", "k: 0o1\nj: 007\nz: 2\n"),
    ],
)
def test_a_document_is_compared_as_text_when_paths_would_hide_something(before, after):
    text = text_of(lines_of(before, after))
    assert "7" in text
    assert "JSON" not in text
    assert "YAML" not in text


def test_only_the_changed_words_are_highlighted():
    [line] = lines_of("use the old-style name", "use the new-style name")
    words = [(s.text, s.role) for s in line.line if s.role in (Role.REMOVED_WORD, Role.ADDED_WORD)]
    assert words == [("old", Role.REMOVED_WORD), ("new", Role.ADDED_WORD)]


def test_base64_and_gzip_are_decoded_on_request():
    old, new = packed("echo one\nexit\n"), packed("echo two\nexit\n")
    assert "echo" not in text_of(lines_of(old, new))
    text = text_of(lines_of(old, new, View(decode=True)))
    assert "decoded from gzip in base64" in text
    assert "+ │ echo two" in text


def test_a_fold_opens_and_closes_from_its_own_line():
    sides = {"b": 1, "c": "kept"}, {"b": 2, "c": "kept"}
    heading, _, unchanged = lines_of(*sides)
    assert 'c = "kept"' in text_of(lines_of(*sides, View().toggle(unchanged.fold)))
    assert text_of(lines_of(*sides, View().toggle(heading.fold))) == "~ a …\n"


@pytest.mark.parametrize("long", ["x" * 900 + "END" + "x" * 900, [*range(200), "END", *range(200)]])
def test_a_long_value_is_folded_and_all_of_it_can_be_reached(long):
    lines = lines_of(None, long)
    assert "END" not in text_of(lines)
    assert "END" in text_of(lines_of(None, long, View().toggle(lines[-1].fold)))


def test_revealing_shows_one_secret_and_no_other():
    sides = {"b": secret("b1"), "c": secret("c1")}, {"b": secret("b2"), "c": secret("c2")}
    text = text_of(lines_of(*sides, View(revealed=lines_of(*sides)[1].secret)))
    assert '"b1" → "b2"' in text
    assert "c = (sensitive, changed)" in text


def test_each_line_knows_its_attribute_even_inside_a_document():
    lines = lines_of([{"p": '{"x":1}'}], [{"p": '{"x":2}'}])
    assert plain(lines[-1].line).endswith("x = 1 → 2")
    assert lines[-1].path == ("a", Index(0), "p")


def test_side_by_side_puts_the_old_on_the_left():
    [line] = lines_of("old", "new", View(width=43, side_by_side=True))
    assert plain(line.line) == '- a = "old"          ┊ + a = "new"'


@pytest.mark.parametrize("side_by_side", [False, True])
@pytest.mark.parametrize("width", [5, 41, 80])
def test_wrapping_keeps_to_the_width_and_drops_nothing(width, side_by_side):
    view = View(width=width, side_by_side=side_by_side)
    lines = lines_of("日本語 " * 40, {"deep": {"er": "q" * 150}}, view)
    assert max(line_width(line.line) for line in lines) <= width
    assert (text_of(lines).count("語"), text_of(lines).count("q")) == (40, 150)


def test_few_edits_among_many_repeated_elements_are_found_exactly():
    old = [0, 1] * 5_000
    text = text_of(lines_of(old, old[:100] + old[101:9_000] + old[9_001:]))
    assert text.count("- [") == 2
    assert "9,998 unchanged" in text


def test_many_edits_among_many_lines_keep_the_lines_between_them():
    old = [f"line {n}" for n in range(6_000)]
    new = [old[n + 1 if n % 6 == 0 else n - 1 if n % 6 == 1 else n] for n in range(6_000)]
    text = text_of(lines_of("\n".join(old), "\n".join(new), View(whole=True)))
    assert text.count("- │") == text.count("+ │") == 1_000


def test_a_value_nested_very_deeply_is_still_shown():
    old, new = (value(json.loads("[" * 120 + str(n) + "]" * 120)) for n in (7, 8))
    lines = object_diff(value({"a": old}), value({"a": new}), Redaction(Secrets()), View())
    assert "[7]" in text_of(lines)
    assert "[8]" in text_of(lines)


def test_the_end_of_a_huge_value_opens_only_by_its_own_fold():
    text, view = "".join(f"line {n}\n" for n in range(5000)), View(unfold_all=True)
    lines = lines_of(null(STRING), text, view)
    assert [plain(each.line).strip("+ │") for each in lines[-2:]] == [
        "line 1999",
        "… 3,000 more lines",
    ]
    assert text_of(lines_of(null(STRING), text, view.toggle(lines[-1].fold))).count("│") == 5000


def test_only_a_closed_element_has_an_ellipsis():
    rule = {"description": "a rule that is too long for one line" * 2, "port": 22}
    sides = null(STRING), set_of_items({**rule, "name": ""}, {**rule, "name": "ssh"})
    lines = lines_of(*sides, View())
    assert "…" not in text_of(lines)
    assert '+ element with name "ssh"\n' in text_of(lines)
    closed = View(toggled=frozenset(line.fold for line in lines[1:] if line.fold))
    assert "+ element …\n" in text_of(lines_of(*sides, closed))
