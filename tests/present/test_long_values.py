"""A small change to a long text or list is shown as small, and nothing is cut off."""

from iac_core.values.paths import Index
from iac_tui.present.plan.details import item_lines
from iac_tui.present.text.lines import Role, joined
from tests.support.changes import change, plan_of, printed, replacement, review_of


def signed(text):
    """The lines of the diff that are added or removed."""
    return [line.strip() for line in text.splitlines()[1:] if line.strip()[:2] in ("+ ", "- ")]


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


def test_an_unchanged_line_that_begins_with_a_dash_is_not_a_deletion():
    planned = change({"y": "# one\n- kept\n"}, {"y": "# two\n- kept\n"})
    lines = [line.line for line in item_lines(review_of(plan_of(planned)), planned)]
    [kept] = [line for line in lines if "- kept" in joined([line])]
    assert Role.DELETE not in {span.role for span in kept}
