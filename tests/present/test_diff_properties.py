"""Over seeded random values: no difference is invisible, and no secret is visible."""

import base64
import gzip
import json
import random

import pytest

from iac_core.diagnostics import Diagnostic, Severity
from iac_core.plans.model import Action, Importing, OutputChange
from iac_core.state.model import CheckedObject, CheckResult
from iac_core.values.marks import mark, unmark_deep
from iac_core.values.model import (
    NULL,
    SENSITIVE,
    UNKNOWN,
    ListValue,
    MappingValue,
    MapValue,
    ObjectValue,
    SequenceValue,
    TupleValue,
    null,
    same,
)
from iac_core.values.numbers import parse_number
from iac_core.values.sets import make_set
from iac_core.values.types import NUMBER, STRING, list_of, map_of
from iac_tui.present.diff.matching import common
from iac_tui.present.diff.view import View
from iac_tui.present.markdown.document import plan_markdown
from iac_tui.present.plan.confirmation import confirmation_lines
from iac_tui.present.plan.details import change_diff
from iac_tui.present.plan.plain import change_lines, item_text, plan_lines
from iac_tui.present.plan.repository_review import RepositoryReview
from iac_tui.present.plan.row_details import row_details
from iac_tui.present.plan.tree import Arrangement, ChangeTree
from iac_tui.present.text.lines import Role, joined, plain
from tests.support.changes import change, plan_of, replacement, review_of, secret, value

BITS = [
    "a",
    "b",
    " ",
    "\n",
    "\n",
    "\r\n",
    "\r",
    "\t",
    "\\t",
    "\\n",
    "·",
    '"',
    "\x1b",
    "1",
    "é",
    "k: ",
]
BITS += ["    ", "- ", "# ", "{}", "[1]", '{"k": 1}', "true", "\xa0", "x" * 70]
SCALARS = [
    0,
    1,
    True,
    False,
    parse_number("0.5"),
    "1",
    "true",
    "null",
    NULL,
    null(STRING),
    null(NUMBER),
]


def some_text(chance):
    return "".join(chance.choices(BITS, k=chance.randint(0, 5)))


def some_value(chance, depth=0):
    texts = [some_text(chance) for _ in range(chance.randint(0, 3))]
    match chance.randint(0, 9 if depth < 3 else 3):
        case 0:
            return chance.choice([*SCALARS, UNKNOWN])
        case 1 | 2 | 3:
            return some_text(chance)
        case 4:
            return ListValue(list_of(STRING), texts)
        case 5:
            return make_set(STRING, texts)
        case 6:
            return MapValue(map_of(STRING), {text: text for text in texts})
        case 7:
            return TupleValue([some_value(chance, depth + 1) for _ in texts])
        case 8:
            keys = chance.sample(["name", "k", "a b"], len(texts))
            return ObjectValue({key: some_value(chance, depth + 1) for key in keys})
    return mark(some_value(chance, depth + 1), SENSITIVE)


def nudged(chance, original):
    """Much the same value, since those are the differences that get lost."""
    if chance.random() < 0.1:
        return chance.choice([mark(original, SENSITIVE), unmark_deep(original)[0]])
    if isinstance(original, str):
        at = chance.randint(0, len(original))
        return original[:at] + chance.choice([*BITS, ""]) + original[at + chance.randint(0, 2) :]
    if isinstance(original, SequenceValue) and original.items:
        items, at = list(original.items), chance.randrange(len(original.items))
        items[at : at + 1] = chance.choice([[], [items[at]], [nudged(chance, items[at])]])
        return TupleValue(items[:: chance.choice([1, -1])])
    if isinstance(original, MappingValue) and original.items:
        key = chance.choice(sorted(original.items))
        return ObjectValue(original.items | {key: nudged(chance, original.items[key])})
    return some_value(chance, 2)


def tells_a_difference(lines):
    """Without colour: in a note, or in what the two sides say."""
    texts = [plain(line.line) for line in lines]
    if any("  # " in text or "(sensitive, changed)" in text for text in texts):
        return any(line.line[0].text.strip() for line in lines)
    sides = {"-": [], "+": []}
    for line, text in zip(lines, texts, strict=True):
        sign = line.line[0].text.strip()
        if sign in sides:
            sides[sign].append(text.lstrip()[1:].rstrip())
        elif sign == "~" and "→ " in text:
            old, new = text.split("→ ")
            if old.split(" = ", 1)[-1].strip(" ~") != new:
                return True
    context = any(not line.line[0].text.strip() for line in lines)
    hidden = any(span.role is Role.SECRET for line in lines for span in line.line)
    return sides["-"] != sides["+"] or (bool(sides["-"]) and (context or hidden))


@pytest.mark.parametrize("seed", range(4))
def test_any_two_different_values_give_a_visible_difference(seed):
    chance, compared = random.Random(seed), 0
    for _ in range(1_500):
        before = some_value(chance)
        after = nudged(chance, before)
        planned = change({"a": before}, {"a": after})
        lines = change_diff(review_of(plan_of(planned)), planned, View(whole=True))
        text = joined(line.line for line in lines)
        assert text.replace("\n", "").isprintable()
        assert tells_a_difference(lines) != same(before, after), (before, after, text)
        compared += not same(before, after)
    assert compared > 1_000


def test_the_cached_listing_prints_what_the_full_diff_does():
    chance = random.Random(5)
    objects = [{key: some_value(chance) for key in ("a", "long_name", "é x")} for _ in range(300)]
    changes = [change(*[None, item][:: chance.choice([1, -1])]) for item in objects]
    review = review_of(plan_of(*changes))
    blocks = joined(plan_lines(review)).split("\n\n")[: len(changes)]
    assert sorted(blocks) == sorted(joined(change_lines(review, c))[:-1] for c in changes)


def test_common_elements_are_equal_in_order_and_as_many_as_possible():
    chance = random.Random(6)
    for _ in range(300):
        a, b = (chance.choices("abc", k=chance.randint(0, 12)) for _ in range(2))
        longest = [0] * (len(b) + 1)
        for x in a:
            above = longest[:]
            for j, y in enumerate(b):
                longest[j + 1] = above[j] + 1 if x == y else max(above[j + 1], longest[j])
        pairs = common(a, b)
        assert len(pairs) == longest[-1]
        assert all(a[i] == b[j] for i, j in pairs)
        for side in zip(*pairs, strict=True):
            assert list(side) == sorted(set(side))


def in_base64(data):
    return base64.b64encode(data).decode()


DISGUISES = [
    lambda s: s,
    lambda s: f"https://user:{s}@host/",
    lambda s: f"first\nexport KEY={s}\nlast",
    lambda s: json.dumps({"password": s, "n": 1}),
    lambda s: json.dumps({s: [json.dumps([s])]}),
    lambda s: f"user: root\npassword: {s}\n",
    lambda s: in_base64(f"k={s}".encode()),
    lambda s: in_base64(gzip.compress(f"k={s}".encode(), mtime=0)),
    lambda s: base64.encodebytes(f"{'k' * 52}={s}".encode()).decode(),
    lambda s: "x" * 350 + s + "y" * 500,
    lambda s: value({s: 1, "name": s}),
    lambda s: make_set(STRING, [s, "other"]),
]
SHAPES = ["QZX{}QZX", "QZXé<{}QZX", 'QZX"{}\\QZX', "QZX {}\nQZX: two", '{{"QZX":"QZX{}"}}']


def everything_people_see(review):
    yield joined(plan_lines(review))
    yield joined(confirmation_lines(review))
    yield plan_markdown(review)
    whole = RepositoryReview.of(review)
    tree = ChangeTree(whole)
    assert not tree.rows(Arrangement(search="qzx"))
    for row in tree.rows(Arrangement()):
        yield joined(tree.line(row))
        yield item_text(review, row.items[0])
        for view in View(), View(unfold_all=True, decode=True, width=200, side_by_side=True):
            yield joined(line.line for line in row_details(whole, row, view))


@pytest.mark.parametrize("seed", range(4))
def test_no_secret_appears_in_anything_meant_for_people(seed):
    chance = random.Random(seed)
    for _ in range(40):
        old, new = (chance.choice(SHAPES).format(chance.randrange(1000)) for _ in range(2))
        marked = chance.choice([(secret(old), secret(new)), (old, secret(new)), (secret(old), new)])
        echoes = chance.choice(DISGUISES), chance.choice(DISGUISES)
        before = {"a": echoes[0](old), "b": echoes[1](new)}
        after = {"a": echoes[0](new), "c": echoes[1](old)}
        plan = plan_of(
            change({"key": marked[0]}, {"key": marked[1]}, address="thing.source"),
            replacement(before, after, ("a", old), importing=Importing(old), generated=new),
            change(None, after, address=f"module.m[{json.dumps(old)}].thing.x[{json.dumps(new)}]"),
            drift=(change(after, before),),
            outputs=(OutputChange("o", Action.UPDATE, before["a"], after["c"]),),
            checks=(
                CheckResult("check", "check.c", "fail", (CheckedObject("c", "fail", (new,)),)),
            ),
            diagnostics=(Diagnostic(Severity.WARNING, f"Saw {old}", new),),
        )
        for text in everything_people_see(review_of(plan)):
            assert "QZX" not in text, (old, new)
            assert "H4sI" not in text, (old, new)
