import pytest
from msgspec.structs import replace

from iac_core.diagnostics import DiagnosticError
from iac_core.history import store as history
from iac_core.history.store import History
from iac_core.plans.model import Action, Change, Plan, PlanOptions
from iac_core.plans.results import ApplyResult, Ending, Outcome
from iac_core.state.model import State
from tests.support.states import at, thing


def record(folder, seconds, ending=Ending.DONE, workspace="default"):
    change = Change(at("t.a"), thing().provider, Action.CREATE, "hunter2", "hunter2")
    result = ApplyResult((Outcome(change, ending, seconds),), {}, (), seconds=seconds)
    History(folder, workspace).record(Plan(PlanOptions()), result)


def test_the_latest_runs_of_a_workspace_are_kept_without_values(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "KEPT_RUNS", 2)
    for seconds in (1, 2, 3):
        record(tmp_path, seconds)
    record(tmp_path, 4, workspace="other")
    runs = History(tmp_path, "default").runs()
    assert [(run.seconds, run.changes[0].address) for run in runs] == [(3, "t.a"), (2, "t.a")]
    assert not any("hunter2" in path.read_text() for path in tmp_path.rglob("*.json"))


def test_estimates_follow_the_operations_that_finished(tmp_path):
    record(tmp_path, 10), record(tmp_path, 20), record(tmp_path, 999, Ending.FAILED)
    assert History(tmp_path, "other").estimate("t", "create") == 15
    assert History(tmp_path, "other").estimate("t", "delete") is None


def test_a_baseline_holds_for_one_serial(tmp_path):
    past, state = History(tmp_path, "default"), State("oak", 3)
    past.set_baseline(state, {"t.a": 1})
    assert past.baseline(state) == {"t.a": 1} and past.baseline(replace(state, serial=4)) is None


def test_a_history_that_cannot_be_written_fails_nothing(tmp_path):
    (tmp_path / "iac-tui").touch()
    record(tmp_path, 1)
    assert History(tmp_path, "default").runs() == []


def test_a_damaged_file_is_replaced_and_a_newer_one_is_refused_and_left(tmp_path):
    past = History(tmp_path, "default")
    record(tmp_path, 1), past.set_protected(["t.a"])
    for content, protected in (("{", {"t.b"}), ('{"version": 3}', set())):
        for path in tmp_path.rglob("*.json"):
            path.write_text(content)
        past.set_protected(["t.b"])
        assert past.protected() == protected
    with pytest.raises(DiagnosticError, match="version 3"):
        past.runs()


def test_a_replacement_teaches_the_times_of_its_create_and_its_delete(tmp_path):
    change = Change(at("t.a"), thing().provider, Action.DELETE_THEN_CREATE, "old", "new")
    result = ApplyResult((Outcome(change, Ending.DONE, 10, delete_seconds=3),), {}, ())
    History(tmp_path, "default").record(Plan(PlanOptions()), result)
    past = History(tmp_path, "default")
    assert (past.estimate("t", "create"), past.estimate("t", "delete")) == (7, 3)


def test_the_stored_time_of_a_whole_replacement_is_shared_between_its_halves(tmp_path):
    (tmp_path / "iac-tui").mkdir()
    seconds = '{"t delete-then-create": 10, "t create": 8, "u create-then-delete": 6}'
    (tmp_path / "iac-tui/timings.json").write_text(f'{{"version": 1, "seconds": {seconds}}}')
    past = History(tmp_path, "default")
    assert [past.estimate(type, "delete") for type in "tu"] == [2, 3]
    assert past.estimate("t", "update") is None
