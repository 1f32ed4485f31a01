"""A plan shows no secret, however short it is and wherever it is repeated."""

import pytest

from iac_core.plans.model import Action, Importing
from iac_core.values.model import UNKNOWN
from iac_tui.present.plan.confirmation import confirmation_lines
from iac_tui.present.text.lines import joined
from tests.support.changes import change, plan_of, printed, review_of, secret


def confirmation(*changes):
    return joined(confirmation_lines(review_of(plan_of(*changes))))


@pytest.mark.parametrize("after", [{"input": {"pw": secret("two")}, "output": UNKNOWN}, None])
def test_a_short_secret_is_masked_where_the_same_object_repeats_it(after):
    before = {"input": {"pw": secret("old")}, "output": {"pw": "old"}}
    text = printed(change(before, after))
    assert "pw = (sensitive value)" in text
    assert "old" not in text
    assert "two" not in text


@pytest.mark.parametrize("password", ["Zq7", "Zq7-long-enough"])
def test_an_import_id_that_is_a_secret_is_masked(password):
    imported = {"result": secret(password)}
    planned = change(imported, imported, Action.NO_OP, importing=Importing(password))
    for text in printed(planned), confirmation(planned):
        assert "by id (sensitive value)" in text
        assert "Zq7" not in text
