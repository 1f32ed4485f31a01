import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from iac_core.diagnostics import Diagnostic, Severity
from iac_core.plans.model import Action, Importing, OutputChange, PlanMode, PlanOptions, Reason
from iac_core.state.model import CheckResult, State, StoredObject
from iac_core.values.model import UNKNOWN
from iac_tui.present.markdown.document import plan_markdown
from iac_tui.present.plan.totals import badges
from iac_tui.present.text.lines import plain
from tests.support.changes import PROVIDER, change, plan_of, printed, replacement, review_of, secret

NO_CHANGES = "No changes. Your infrastructure matches the configuration."
DRIFT = change({"ip": "10.0.0.1"}, {"ip": "10.0.0.2"}, address="vm.web")
MARKED = change(
    {"a": {"x": "1", "y": secret("2")}}, {"a": {"x": secret("1"), "y": "2"}}, marks_only=True
)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, NO_CHANGES),
        ({"drift": (DRIFT,)}, NO_CHANGES),
        (
            {"drift": (DRIFT,), "options": PlanOptions(PlanMode.REFRESH_ONLY)},
            "In detail: 1 difference to record.",
        ),
        ({"outputs": (OutputChange("o", Action.UPDATE, 1, 2),)}, "In detail: 1 output to change."),
        ({"diagnostics": (Diagnostic(Severity.ERROR, "Broken"),)}, "Plan FAILED."),
    ],
)
def test_the_last_line_says_what_there_is_to_approve(fields, expected):
    assert printed(**fields).splitlines()[-1] == expected


def test_a_change_of_sensitivity_names_its_paths_and_spares_the_provider():
    text = printed(MARKED)
    assert "becomes sensitive: a.x\n" in text
    assert "stops being sensitive: a.y\n" in text
    assert "only the state changes; the provider will not be called" in text


def test_a_change_of_sensitivity_that_triggers_a_replacement_is_not_called_harmless():
    causes = (MARKED.address.instance,)
    triggered = replacement({}, {}, address="thing.two", reason=Reason.TRIGGERED, causes=causes)
    text = printed(MARKED, triggered)
    assert "this triggers the replacement of thing.two" in text
    assert "only the state" not in text


def test_drift_is_linked_to_the_changes_that_follow_from_it_and_to_no_others():
    follows = change({"to": "10.0.0.1"}, {"to": "10.0.0.2"}, address="dns.follows")
    edited = change({"ttl": 1}, {"ttl": 2}, address="dns.edited")
    stored = StoredObject(PROVIDER, b"{}", dependencies=("vm.web",))
    state = State(objects={follows.address: stored, edited.address: stored})
    text = printed(follows, edited, drift=(DRIFT,), prior_state=state)
    assert "leads to a change of dns.follows (update)\n" in text
    assert text.count("because vm.web was changed outside") == 1


def test_what_a_failed_create_did_not_store_is_not_called_a_change_outside():
    read_back = change({"wait": 0}, {"wait": 300})
    text = printed(
        replacement({"wait": 300}, {"wait": 0}, reason=Reason.TAINTED), drift=(read_back,)
    )
    assert "because it is tainted" in text and "outside" not in text


def test_null_that_is_read_back_as_empty_is_not_called_a_change_outside():
    respelt = change({"tags": None, "rule": [{"to": None}]}, {"tags": {}, "rule": [{"to": []}]})
    tagged = change({"tags": {}}, {"tags": {"Tier": "app"}})
    assert not {"≠", "!"} & set(printed(tagged, drift=(respelt,)))
    assert review_of(plan_of(drift=(respelt,))).totals.differences == 0
    assert "≠" in printed(drift=(respelt,), options=PlanOptions(PlanMode.REFRESH_ONLY))
    assert "≠" in printed(drift=(change({"tags": None}, {"tags": {"a": ""}}),))


def test_a_difference_that_leads_to_no_change_takes_one_line_and_blames_nobody():
    gone = change({"ip": "a"}, None, address="vm.gone")
    text = printed(drift=(DRIFT, gone))
    assert text.splitlines()[1:3] == ["≠ vm.web differs in ip", "≠ vm.gone no longer exists"]
    assert "outside" not in text
    assert "10.0.0" not in text


def test_a_refresh_only_plan_opens_each_difference():
    text = printed(drift=(DRIFT,), options=PlanOptions(PlanMode.REFRESH_ONLY))
    assert "≠ vm.web differs from the state\n" in text
    assert '"10.0.0.1" → "10.0.0.2"' in text
    assert "outside" not in text


def test_drift_that_the_plan_undoes_is_shown_whole_and_counted_apart():
    opened = change({"port": 1}, {"port": 22}, address="group.web")
    closed = change({"port": 22}, {"port": 1}, address="group.web")
    text = printed(closed, drift=(DRIFT, opened))
    assert text.startswith("Note: Objects have changed outside of Terraform\n\n! group.web was")
    assert "1 → 22" in text
    totals = review_of(plan_of(closed, drift=(DRIFT, opened))).totals
    assert plain(badges(totals)) == "~1  1 drifted  1 differs"


def test_an_object_that_mirrors_its_dependents_is_not_blamed_for_their_edits():
    group = change({"ports": []}, {"ports": [80, 443]}, address="group.web")
    rule = change({"port": 80}, {"port": 443}, address="rule.first")
    stored = StoredObject(PROVIDER, b"{}", dependencies=("group.web",))
    text = printed(rule, drift=(group,), prior_state=State(objects={rule.address: stored}))
    assert "group.web differs in ports" in text
    assert "because" not in text


HTTPS = {"port": 443, "from": ["0.0.0.0/0"], "self": False}


def by_hand(text):
    assert " differs in " in text
    return "may come from the last apply" not in text


@pytest.mark.parametrize(
    ("before", "after", "is_by_hand"),
    [
        ({"in": []}, {"in": [HTTPS]}, False),
        ({"in": [HTTPS, {"port": 80}]}, {"in": [HTTPS]}, False),
        ({"in": [{"port": 80}]}, {"in": [{"port": 80}, HTTPS]}, False),
        ({"egress": [], "in": [HTTPS]}, {"egress": [HTTPS], "in": [HTTPS]}, True),
        ({"in": [{"port": 443}]}, {"in": [HTTPS]}, False),
        ({"one_count": 2}, {"one_count": 1}, False),
        ({"in": []}, {"in": [HTTPS, {"port": 22}]}, True),
        ({"in": []}, {"in": [HTTPS | {"from": ["0.0.0.0/0", "::/0"]}]}, True),
        ({"in": [], "out": []}, {"in": [HTTPS], "out": [HTTPS]}, True),
        ({"in": [], "name": "a"}, {"in": [HTTPS], "name": "b"}, True),
        ({"in": [HTTPS]}, {"in": []}, True),
    ],
)
def test_a_list_that_only_mirrors_managed_objects_is_listed_with_a_remark(
    before, after, is_by_hand
):
    rule = {"group": "sg-1", "port": 443, "cidrs": ["0.0.0.0/0"]}
    drift = change({"id": "sg-1", **before}, {"id": "sg-1", **after}, address="group.web")
    kept = change(rule, rule, Action.NO_OP, "group_one.a")
    assert by_hand(printed(kept, drift=(drift,))) is is_by_hand


def test_an_object_does_not_mirror_the_rules_of_another_that_point_at_it():
    rule = {"group_id": "sg-2", "source_group_id": "sg-1", "port": 5432}
    sides = ({"id": "sg-1", "out": out} for out in ([], [{"port": 5432, "groups": ["sg-2"]}]))
    drift = change(*sides, address="group.web")
    assert by_hand(printed(change(rule, rule, Action.NO_OP), drift=(drift,)))


def test_a_rule_that_is_by_hand_beside_unmanaged_ranges_does_not_cover_its_copy():
    rule = {"group": "sg-1", "port": 443, "cidr": "0.0.0.0/0"}
    stored = {"id": "sg-1", "in": [], "out": [HTTPS | {"from": ["0.0.0.0/0", "::/0"]}]}
    drift = change(stored, stored | {"in": [HTTPS]}, address="group.web")
    assert by_hand(printed(change(rule, rule, Action.NO_OP), drift=(drift,)))


@pytest.mark.parametrize(
    ("attribute", "uses", "is_by_hand"),
    [("role", ("role.a",), False), ("name", ("role.a",), True), ("description", (), True)],
)
def test_a_namesake_is_not_mirrored(attribute, uses, is_by_hand):
    held = {attribute: "worker", "arn": "arn:p"}
    other = change(held, held, Action.NO_OP)
    sides = ({"id": "worker", "policies": arns} for arns in ([], ["arn:p"]))
    state = State(objects={other.address: StoredObject(PROVIDER, b"{}", dependencies=uses)})
    text = printed(other, drift=(change(*sides, address="role.a"),), prior_state=state)
    assert by_hand(text) is is_by_hand


@pytest.mark.parametrize(
    ("ranges", "count", "is_by_hand"), [("ab", 2, False), ("abc", 2, True), ("ab", 3, True)]
)
def test_mirrored_objects_may_be_merged_or_counted(ranges, count, is_by_hand):
    rules = {cidr: {"group": "sg-1", "port": 443, "cidr": cidr} for cidr in "ab"}
    kept = (change(rule, rule, Action.NO_OP, f"group_rule.{name}") for name, rule in rules.items())
    found = {"id": "sg-1", "in": [{"port": 443, "from": [*ranges]}], "rule_count": count}
    drift = change({"id": "sg-1", "in": [], "rule_count": 0}, found, address="group.web")
    assert by_hand(printed(*kept, drift=(drift,))) is is_by_hand


@pytest.mark.parametrize(("new", "is_named"), [(UNKNOWN, True), ("edited", False)])
def test_a_replacement_names_the_pending_change_that_puts_off_its_read(new, is_named):
    why = {"reason": Reason.DEPENDENCY_PENDING, "causes": (DRIFT.address.instance,)}
    read = change(None, {"text": UNKNOWN}, Action.READ, "data.file.f", **why)
    user = replacement({"key": "old"}, {"key": new}, "key")
    stored = StoredObject(PROVIDER, b"{}", dependencies=("data.file.f",))
    text = printed(user, read, prior_state=State(objects={user.address: stored}))
    assert ("uses data.file.f, which is not read until after vm.web" in text) is is_named


def test_creating_what_was_deleted_outside_says_so():
    again = change(None, {"ip": UNKNOWN})
    assert "because it was deleted outside" in printed(again, drift=(change({"ip": "a"}, None),))


def test_a_sensitive_output_is_masked_on_both_sides():
    text = printed(outputs=(OutputChange("o", Action.UPDATE, "k1", "k2", was_sensitive=True),))
    assert "~ o = (sensitive, changed)  # no longer sensitive" in text


def test_user_text_cannot_break_out_of_markdown():
    hostile = "x\n```\n````\n</details><script>\n# Title [link](http://a) @someone"
    plan = plan_of(
        change(None, {"a": hostile}, address='thing.one["``` <b>"]', importing=Importing(hostile)),
        diagnostics=(Diagnostic(Severity.WARNING, hostile, hostile),),
    )
    tokens = MarkdownIt().parse(plan_markdown(review_of(plan)))
    outside = "".join(token.content for token in tokens if token.type != "fence")
    assert outside == (
        "Plan: 1 to create, 1 to import.Errors and warningsAlso in this plan"
        "<details><summary>Create (1)</summary>\n</details>\n"
    )


def test_markdown_colours_lines_by_their_sign_and_not_by_their_text():
    text = plan_markdown(review_of(plan_of(change({"y": "- kept\n# a"}, {"y": "- kept\n# b"}))))
    first_columns = {line.split("│ ")[1]: line[0] for line in text.splitlines() if "│" in line}
    assert first_columns == {"- kept": " ", "# a": "-", "# b": "+"}


def test_plain_output_loads_no_heavy_library():
    code = (
        "import sys, iac_tui.present.plan.plain, iac_tui.present.results\n"
        "print({'rich', 'textual', 'yaml', 'lark', 'difflib'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("status", ["pass", "fail"])
def test_the_data_of_a_check_is_shown_only_when_a_check_fails(status):
    read = change(
        None, {"body": "a long page"}, Action.READ, "data.http.up", reason=Reason.IN_CHECK
    )
    plan = plan_of(read, checks=(CheckResult("check", "check.up", status),))
    for text in printed(read, checks=plan.checks), plan_markdown(review_of(plan)):
        assert "data.http.up" in text
        assert ("a long page" in text) == (status == "fail")
