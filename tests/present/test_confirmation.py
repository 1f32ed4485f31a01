"""What a person is told before approving a plan, and after its apply has failed."""

from iac_core.diagnostics import Diagnostic, Severity
from iac_core.masking.secrets import Secrets
from iac_core.plans.model import Action, Importing
from iac_core.plans.results import ApplyResult, Ending, Outcome
from iac_tui.present.plan.confirmation import confirmation_lines
from iac_tui.present.results import result_lines
from iac_tui.present.text.lines import joined
from tests.support.changes import change, plan_of, printed, replacement, review_of


def confirmation(*changes):
    return joined(confirmation_lines(review_of(plan_of(*changes))))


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
