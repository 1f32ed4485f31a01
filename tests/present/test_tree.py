import pytest

from iac_core.api import NO_SECRETS
from iac_core.diagnostics import Diagnostic, Severity
from iac_core.plans.model import Action, OutputChange, PlanMode, Reason
from iac_core.plans.roots import RepositoryPlan, RootEnding, RootResult
from iac_core.state.model import CheckResult
from iac_core.values.model import UNKNOWN
from iac_tui.present.plan.grouping import Grouping
from iac_tui.present.plan.kinds import Kind
from iac_tui.present.plan.repository_review import LONE, RepositoryReview
from iac_tui.present.plan.review import Review
from iac_tui.present.plan.row_details import row_details
from iac_tui.present.plan.tree import Arrangement, ChangeTree
from iac_tui.present.text.lines import joined, plain
from tests.support.changes import change, plan_of, replacement

APPS = [
    change(
        {"id": f"i-{n}", "size": 1}, {"id": UNKNOWN, "size": 2}, address=f"module.web.vm.app[{n}]"
    )
    for n in range(3)
]
ODD = change({"size": 1}, {"size": "enormous"}, address="module.web.vm.app[3]")
NEW = change(None, {"name": "logs"}, address="bucket.logs")
OLD = change({"id": "q"}, None, address="queue.old", reason=Reason.NO_RESOURCE)
DATABASE = replacement({"engine": "a"}, {"engine": "b"}, "engine", address="module.db.sql.main")
CHANGES = (NEW, OLD, DATABASE, *APPS, ODD)


def shown(review=None, **arrangement):
    tree = ChangeTree(RepositoryReview.of(review or Review(plan_of(*CHANGES))))
    rows = tree.rows(Arrangement(**arrangement))
    return [" | ".join(filter(None, map(plain, tree.line(row)))) for row in rows]


def test_destructive_changes_come_first_and_identical_ones_share_a_row():
    assert shown() == [
        "▾ module.db | ±1",
        "  ± sql.main | replace",
        "- queue.old | not in code",
        "▾ module.web | ~4",
        "  ~ vm.app[0..2] | ×3 ▸",
        "  ~ vm.app[3]",
        "+ bucket.logs",
    ]


def test_a_shared_row_opens_to_its_instances_and_a_group_closes():
    review = Review(plan_of(*CHANGES))
    review = RepositoryReview.of(review)
    rows = ChangeTree(review).rows(Arrangement())
    lines = shown(toggled=frozenset({rows[0].key, rows[4].key}))
    assert lines[:2] == ["▸ module.db | ±1", "- queue.old | not in code"]
    assert lines[4:7] == [f"    ~ vm.app[{n}]" for n in range(3)]
    assert rows[4].changes == tuple(APPS)
    assert "The same change to 3" in joined(line.line for line in row_details(review, rows[4]))


def test_changes_group_by_action():
    titles = [line for line in shown(grouping=Grouping.ACTION) if line.startswith("▾")]
    assert titles == ["▾ Replace | ±1", "▾ Destroy | -1", "▾ Update | ~4", "▾ Create | +1"]


def test_changes_group_by_cause_even_within_a_shared_row():
    causes = {(LONE, change.address): "var.engine" for change in (DATABASE, APPS[1])}
    assert shown(grouping=Grouping.CAUSE, causes=causes)[:4] == [
        "▾ var.engine | ±1  ~1",
        "  ± module.db.sql.main | replace",
        "  ~ module.web.vm.app[1]",
        "▾ Other | -1  ~3  +1",
    ]


@pytest.mark.parametrize(
    ("arrangement", "expected"),
    [
        ({"search": "ENORMOUS web"}, ["▾ module.web | ~1", "  ~ vm.app[3]"]),
        ({"search": "app[1]"}, ["▾ module.web | ~1", "  ~ vm.app[1]"]),
        ({"kinds": frozenset({Kind.CREATE})}, ["+ bucket.logs"]),
        ({"kinds": frozenset({Kind.CREATE}), "search": "queue"}, []),
    ],
)
def test_search_and_filter_narrow_the_tree(arrangement, expected):
    assert shown(**arrangement) == expected


def test_a_change_that_is_held_back_is_listed_but_not_counted():
    review = Review(plan_of(NEW), held=[OLD])
    assert shown(review) == ["- queue.old | held back", "+ bucket.logs"]
    assert not review.totals.destroys


def test_what_is_not_a_change_has_a_section_of_its_own():
    plan = plan_of(
        drift=(OLD,),
        outputs=(
            OutputChange("url", Action.UPDATE, "a", "b"),
            OutputChange("x", Action.NO_OP, 1, 1),
        ),
        checks=(CheckResult("check", "check.up", "fail"), CheckResult("check", "check.ok", "pass")),
        diagnostics=(Diagnostic(Severity.WARNING, "Old"), Diagnostic(Severity.ERROR, "Broken")),
    )
    lines = shown(Review(plan))
    assert lines[1::2] == [
        "  ✗ Broken",
        "  ≠ queue.old | deleted",
        "  ~ output.url",
        "  ✗ check.up",
        "  ! Old",
    ]


def test_holding_a_root_back_makes_only_its_own_rows_again():
    plans = {"dev": plan_of(NEW), "prod": plan_of(OLD)}
    results = {name: RootResult(name, RootEnding.DONE, plan) for name, plan in plans.items()}
    planned = RepositoryPlan(PlanMode.NORMAL, results, dict.fromkeys(plans, ()))
    review = RepositoryReview(planned, {n: Review(p, root=n) for n, p in plans.items()}, NO_SECRETS)
    first = ChangeTree(review)
    before = first.rows(Arrangement())
    second = ChangeTree(review.holding({"dev"}), first)
    after = second.rows(Arrangement())
    assert [old is new for old, new in zip(before, after, strict=True)] == [0, 0, 1, 1]
    assert [plain(second.line(row)[1]) for row in after[1::2]] == ["held back", "not in code"]
