"""The Markdown leads with what matters, fits a comment, and drops no destruction."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from iac_core.api import NO_SECRETS
from iac_core.diagnostics import Diagnostic, Severity
from iac_core.plans.model import PlanMode
from iac_core.plans.roots import RepositoryPlan, RootEnding, RootResult
from iac_tui.present.markdown.document import plan_markdown, roots_markdown
from tests.support.app import data
from tests.support.changes import change, plan_of, review_of
from tests.support.folders import write
from tests.support.repositories import committed, git

MANUAL = Path(__file__).parents[2] / "docs/review.md"


def gone(address):
    return change({"id": "x"}, None, address=address)


def fitting(text):
    assert len(text.encode()) < 65_000
    assert text.count("<details") == text.count("</details>")
    return next(t.content for t in MarkdownIt().parse(text) if t.type == "fence")


def test_it_names_the_root_and_leads_with_destructions_and_their_causes(repo):
    def blocks(*more):
        return 'variable "v" {}', data("db", "triggers_replace = var.v"), *more

    repo.root("billing", *blocks(data("old")))
    repo.run("billing", "apply", "-auto-approve", "-var=v=1")
    repo.root("billing", *blocks(data("new")))
    repo.run("billing", "plan", "-out=p", "-var=v=2")
    text = repo.run("billing", "show", "-markdown", "p").out
    assert text.startswith("### `billing` · Plan: ")
    assert re.findall("#### (.*)", text) == ["Destroyed (2)", "Root causes", "Where"]
    assert fitting(text) == "- terraform_data.old\n- terraform_data.db  (replaced)\n"
    assert re.search(r"var\.v.*\n  1 to replace: terraform_data.db", text)
    assert repo.run(".", "show", "-markdown", "billing/p").out.startswith("### `billing` · ")


def test_diffs_fold_before_anything_else_and_a_huge_one_crowds_out_no_other():
    made = [change(None, {"a": f"{n} 店" * 60}, address=f"thing.new[{n}]") for n in range(600)]
    huge = change({"a": "x\n" * 20_000}, None, address="thing.huge")
    text = plan_markdown(review_of(plan_of(*made, huge, gone("thing.small"))))
    assert fitting(text) == "- thing.huge\n- thing.small\n"
    assert all(f"thing.new[{n}] will be created" in text for n in range(600))
    assert 'id = "x"' in text
    assert "diffs are folded" in text


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("module.a_rather_long_name.thing.many[{}]", "thing.many[0..2999]"),
        ('module.a_rather_long_name.thing.many["k{}"]', '"k2998", "k2999"]'),
        ("module.a_rather_long_name.thing.b{}", "b2998, b2999}"),
        ('module.a_rather_long_name["key{}"].thing.b', "thing.b[*]  3,000 objects"),
        ("thing.a_name_that_is_far_too_long_to_list_{}", "thing.*  3,000 objects"),
    ],
)
def test_thousands_of_destructions_are_joined_or_counted_and_a_rare_one_is_named(name, expected):
    changes = [*(gone(name.format(n)) for n in range(3000)), gone("database.main")]
    noise = tuple(Diagnostic(Severity.WARNING, f"W{n}", "`" * 900) for n in range(200))
    destroyed = fitting(plan_markdown(review_of(plan_of(*changes, diagnostics=noise))))
    assert expected in destroyed
    assert "- database.main\n" in destroyed


def test_hundreds_of_roots_fit_with_each_destruction():
    plan = plan_of(gone("thing.old"), change(None, {"a": "x" * 300}))
    roots = {f"envs/r{n}": RootResult(f"envs/r{n}", RootEnding.DONE, plan) for n in range(400)}
    whole = RepositoryPlan(PlanMode.NORMAL, roots, dict.fromkeys(roots, ()))
    text = roots_markdown(whole, NO_SECRETS)
    assert text.startswith("### 400 roots · Plan: 400 to add, 0 to change, 400 to destroy.")
    assert fitting(text) == "".join(f"- {name}:thing.old\n" for name in roots)


@pytest.mark.parametrize("is_allowed", [True, False])
def test_the_manuals_pipeline(repo, tmp_path, is_allowed):
    for name in ("dev", "prod"):
        repo.root(name, data("old"))
        repo.run(name, "apply", "-auto-approve")
    repo.policy(f"sys.exit({not is_allowed})")
    committed(repo.top, {".gitignore": ".terraform\n*.tfstate*\n"})
    git(repo.top, "update-ref", "refs/remotes/origin/main", "HEAD")
    repo.root("prod", data("new", "input = 1"))
    git(repo.top, "commit", "-qam", "Replace it")
    gh = write(tmp_path / "bin", {"gh": f'#!/bin/sh\ncat > "{tmp_path}/comment-$3"\n'}) / "gh"
    gh.chmod(0o755)
    path = os.pathsep.join([str(gh.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    (script,) = re.findall(r"```sh\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    environ = os.environ | {"PATH": path, "PR": "7"}
    done = subprocess.run(["sh", "-c", script], cwd=repo.top, env=environ, capture_output=True)
    assert (done.returncode == 0) == is_allowed, done.stderr
    comment = (tmp_path / "comment-7").read_text()
    assert comment.startswith("### `prod` · Plan: 1 to add")
    assert fitting(comment) == "- prod:terraform_data.old\n"
    assert re.search(r"Root causes\n\n```text\nprod: .*terraform_data.old", comment)
    assert ("Blocked by policy" in comment) != is_allowed
    assert repo.stored("prod") == ["terraform_data.new" if is_allowed else "terraform_data.old"]
