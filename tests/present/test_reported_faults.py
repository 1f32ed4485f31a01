"""What users of other tools report being misled by."""

import pytest

from iac_core.diagnostics import Diagnostic, Severity
from iac_core.masking.secrets import Secrets
from iac_core.plans.model import Action, Importing, Reason
from iac_core.plans.results import ApplyResult, Ending, Outcome
from iac_core.values.model import UNKNOWN
from iac_core.values.paths import Index
from iac_tui.present.plan.confirmation import confirmation_lines
from iac_tui.present.plan.details import item_lines
from iac_tui.present.results import result_lines
from iac_tui.present.text.lines import Role, joined
from tests.support.changes import change, plan_of, printed, replacement, review_of, secret


def confirmation(*changes):
    return joined(confirmation_lines(review_of(plan_of(*changes))))


def signed(text):
    """The lines of the diff that are added or removed."""
    return [line.strip() for line in text.splitlines()[1:] if line.strip()[:2] in ("+ ", "- ")]


@pytest.mark.parametrize("after", [{"input": {"pw": secret("two")}, "output": UNKNOWN}, None])
def test_a_short_secret_is_masked_where_the_same_object_repeats_it(after):
    before = {"input": {"pw": secret("old")}, "output": {"pw": "old"}}
    text = printed(change(before, after))
    assert "pw = (sensitive value)" in text
    assert "old" not in text
    assert "two" not in text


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


@pytest.mark.parametrize("password", ["Zq7", "Zq7-long-enough"])
def test_an_import_id_that_is_a_secret_is_masked(password):
    imported = {"result": secret(password)}
    planned = change(imported, imported, Action.NO_OP, importing=Importing(password))
    for text in printed(planned), confirmation(planned):
        assert "by id (sensitive value)" in text
        assert "Zq7" not in text


def test_replacing_what_is_imported_is_warned_of_with_the_remedy():
    planned = replacement(
        {"special": True}, {"special": False}, "special", importing=Importing("i")
    )
    for text in printed(planned), confirmation(planned):
        assert "Warning: thing.one is imported and then replaced" in text
        assert "ignore_changes = [special]" in text


def test_destroying_what_was_protected_is_warned_of():
    planned = change({"id": "a"}, None, was_protected=True)
    for text in printed(planned), confirmation(planned):
        assert "Warning: thing.one is destroyed, though it was protected" in text


def test_a_failed_apply_ends_with_what_was_destroyed_and_not_recreated():
    child = replacement({"a": 1}, {"a": 2}, "a", address="thing.child")
    outcomes = (
        Outcome(child, Ending.SKIPPED, blocked_by="thing.parent", destroyed=True),
        Outcome(change({"a": 1}, None, address="thing.parent"), Ending.FAILED),
    )
    result = ApplyResult(outcomes, {}, (Diagnostic(Severity.ERROR, "Provisioner failed"),))
    lines = joined(result_lines(result, Secrets())).splitlines()
    assert lines[0].startswith("Apply FAILED")
    assert lines[-1] == "  ± thing.child  destroyed, not recreated: blocked by thing.parent"


def test_a_final_newline_is_made_visible():
    text = printed(replacement({"t": "a\nb"}, {"t": "a\nb\n"}, "t"))
    assert "whitespace only, final newline added" in text
    assert signed(text) == ["- │ b", "+ │ b\\n"]


def test_new_line_endings_are_one_change_and_not_one_for_each_line():
    old = "".join(f"line {n}\n" for n in range(50))
    text = printed(replacement({"t": old}, {"t": old.replace("\n", "\r\n")}, "t"))
    assert "every line ending changes: LF → CRLF" in text
    assert signed(text) == ["- │ line 0\\n", "+ │ line 0\\r\\n"]


def test_one_changed_line_of_300_comes_with_a_little_context():
    old = "".join(f"line {n}\n" for n in range(300))
    text = printed(change({"t": old}, {"t": old.replace("line 150", "line new")}))
    assert signed(text) == ["- │ line 150", "+ │ line new"]
    assert "line 147" in text
    assert "line 146" not in text


def test_one_rule_leaving_a_list_is_one_change():
    rules = [{"port": n, "protocol": "tcp"} for n in range(20)]
    # A provider that compares by position blames every later rule.
    blamed = [("rule", Index(n), "port") for n in range(3, 20)]
    text = printed(replacement({"rule": rules}, {"rule": rules[:3] + rules[4:]}, *blamed))
    assert signed(text) == ['- [3] = { port = 3, protocol = "tcp" }  # forces replacement']
    assert "19 unchanged" in text


def test_a_long_attribute_is_printed_whole():
    long = "".join(f"{n:08}" for n in range(10_000))
    assert long in printed(change(None, {"a": long}))
    assert long + "x" in printed(change({"a": long}, {"a": long + "x"}))


def test_imports_moves_and_forgets_are_in_the_confirmation():
    same = {"id": "a"}
    origin = change(same, same, address="thing.old").address.instance
    text = confirmation(
        change(same, same, Action.NO_OP, "thing.a", importing=Importing("i-1")),
        change(same, same, Action.NO_OP, "thing.b", moved_from=origin),
        change(same, None, Action.FORGET, "thing.c"),
    )
    assert text.startswith("Plan: 1 to import, 1 to move, 1 to forget.")
    for line in '← thing.a  by id "i-1"', "→ thing.b  from thing.old", "○ thing.c":
        assert line in text


def test_an_unchanged_line_that_begins_with_a_dash_is_not_a_deletion():
    planned = change({"y": "# one\n- kept\n"}, {"y": "# two\n- kept\n"})
    lines = [line.line for line in item_lines(review_of(plan_of(planned)), planned)]
    [kept] = [line for line in lines if "- kept" in joined([line])]
    assert Role.DELETE not in {span.role for span in kept}
