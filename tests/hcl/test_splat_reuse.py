"""A splat remembers its latest result, which must never show."""

from iac_core.hcl.eval.evaluate import evaluate
from iac_core.values.marks import mark
from iac_core.values.model import SENSITIVE
from tests.support.hcl import context, expression, refusal, value

ROWS = value('[{ id = "a", tags = { x = 1, y = 2 } }]')


def test_it_follows_its_source_and_the_marks_on_that():
    splat, other = expression("rows[*].id"), value('[{ id = "b" }]')
    first = evaluate(splat, context(rows=ROWS))
    assert evaluate(splat, context(rows=ROWS)) is first
    assert evaluate(splat, context(rows=mark(ROWS, SENSITIVE))) == mark(first, SENSITIVE)
    assert evaluate(splat, context(rows=other)) == value('["b"]')


def test_it_follows_a_key_that_varies():
    splat = expression("rows[*].tags[key]")
    assert [evaluate(splat, context(rows=ROWS, key=key)).items for key in "xy"] == [[1], [2]]


def test_a_mistake_is_found_each_time():
    splat = expression("rows[*].name")
    summaries = [refusal(evaluate, splat, context(rows=ROWS)).summary for _ in range(2)]
    assert summaries == ["Unsupported attribute"] * 2
