import json

import pytest

from iac_core.diagnostics import DiagnosticError
from iac_core.plans.json.reader import plan_from_json
from iac_core.plans.model import Action
from iac_core.values.model import UNKNOWN
from iac_core.values.paths import Index
from tests.support.changes import secret, value


def document(change=None, **fields):
    entry = {"address": "a.b[0]", "provider_name": "hashicorp/a", "change": change}
    changes = {"resource_changes": [entry]} if change else {}
    return json.dumps({"format_version": "1.2", "planned_values": {}, **changes, **fields}).encode()


def test_unknowns_and_marks_are_put_back_where_the_shapes_say():
    change = {
        "actions": ["create", "delete"],
        "before": {"id": "x", "list": ["p", "q"]},
        "after": {"list": ["p", None]},
        "after_unknown": {"id": True, "list": [False, True]},
        "before_sensitive": {"list": [True, False]},
        "after_sensitive": {"id": True, "list": [False, False]},
        "replace_paths": [["list", 1]],
    }
    plan = plan_from_json(b"\xef\xbb\xbf" + document(change), "plan.json")
    [found] = plan.changes
    assert found.action is Action.CREATE_THEN_DELETE
    assert found.before == value({"id": "x", "list": [secret("p"), "q"]})
    assert found.after == value({"id": secret(UNKNOWN), "list": ["p", UNKNOWN]})
    assert found.replace_paths == (("list", Index(1)),)
    assert plan.prior_state is None


def test_an_update_of_marks_alone_is_recognised():
    sides = {"before": {"a": 1}, "after": {"a": 1}, "after_sensitive": {"a": True}}
    assert plan_from_json(document({"actions": ["update"], **sides}), "p").changes[0].marks_only


def test_a_variable_that_the_configuration_calls_sensitive_is_marked():
    configuration = {"root_module": {"variables": {"key": {"sensitive": True}}}}
    data = document(variables={"key": {"value": "k"}}, configuration=configuration)
    assert plan_from_json(data, "p").variables == {"key": secret("k")}


def test_what_is_missing_from_the_review_is_said():
    plan = plan_from_json(document(errored=True), "p")
    assert plan.errored
    assert "changes may be missing" in plan.diagnostics[0].detail


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "cannot be read as a plan"),
        (b"[]", "Expected `object`"),
        (document().decode().encode("utf-16"), "not UTF-8"),
        (b'{"format_version": "1.0", "values": {}}', "may describe a state"),
        (document(format_version="2.0"), "version 2.0 is newer"),
        (document({"actions": ["launch"]}), "launch"),
    ],
)
def test_anything_else_is_refused_with_its_cause(data, cause):
    with pytest.raises(DiagnosticError, match=cause):
        plan_from_json(data, "plan.json")
