"""A plan says what forces each replacement and what each deferred read waits for."""

from iac_core.plans.model import Action, Reason
from iac_core.values.model import UNKNOWN
from tests.support.changes import change, printed, replacement


def test_the_cause_of_a_replacement_is_shown_though_it_is_unchanged():
    same = {"ready_for_renewal": True, "other": 1}
    text = printed(replacement(same, same, "ready_for_renewal"))
    assert "because ready_for_renewal forces replacement" in text
    assert "ready_for_renewal = true  # forces replacement, unchanged" in text


def test_null_becoming_empty_is_shown_as_forcing_the_replacement():
    text = printed(replacement({"special": None}, {"special": ""}, "special"))
    assert '~ special = null → ""  # forces replacement' in text


def test_a_deferred_read_names_the_change_that_it_waits_for():
    pending = change({"input": 1}, {"input": 2}, address="thing.first")
    read = change(
        None,
        {"content": UNKNOWN},
        Action.READ,
        "module.m.data.file.f",
        reason=Reason.DEPENDENCY_PENDING,
        causes=(pending.address.instance,),
    )
    assert "because it depends on a pending change: thing.first" in printed(pending, read)
