import pytest

from iac_core.api import PlanRequest
from iac_core.plans.model import PlanMode, PlanOptions
from tests.support.bench import thing
from tests.support.many_roots import output
from tests.support.repositories import git


def alone(repo, name, **options):
    root = repo.runtime.open(repo.top / name)
    return root.plan(PlanRequest(PlanOptions(**options))).result().diagnostics


@pytest.mark.parametrize("has_git", [True, False])
def test_a_lone_plan_names_the_readers_of_an_output_that_it_alters(chain, has_git):
    chain.converge()
    if has_git:
        git(chain.top, "init", "-q")
    assert alone(chain, "net") == ()
    chain.write("net", thing("net"), output("id", '"other"'))
    (warning,) = alone(chain, "net")
    assert warning.summary == "This plan changes an output that another root reads"
    assert 'The output "id" is read by "db" (db/main.tf:' in warning.detail
    chain.write("net", thing("net"))
    assert "removes" in alone(chain, "net")[0].summary


def test_an_output_that_nobody_reads_changes_without_a_warning(chain):
    for value in ("1", "2"):
        chain.write("net", thing("net"), output("id", "scripted_thing.net.id"), output("x", value))
        if value == "1":
            chain.converge()
    assert alone(chain, "net") == ()


def test_a_destroy_names_only_the_live_readers_that_it_leaves_out(chain):
    chain.converge()
    destroy = {"mode": PlanMode.DESTROY}
    assert '"db"' in alone(chain, "net", **destroy)[0].detail
    plan = chain.plan(["net", "db"], **destroy)
    assert plan.diagnostics("net") == () and '"app"' in plan.diagnostics("db")[0].detail
    chain.apply(chain.plan(["app"], **destroy))
    assert alone(chain, "db", **destroy) == ()


def test_a_loop_among_other_roots_does_not_hide_the_readers(chain):
    chain.converge()
    git(chain.top, "init", "-q")
    chain.write("one", reads=["two"])
    chain.write("two", reads=["one"])
    assert '"db"' in alone(chain, "net", mode=PlanMode.DESTROY)[0].detail
