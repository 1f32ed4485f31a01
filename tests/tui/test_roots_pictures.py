"""Pictures of the app above several roots. `pytest --snapshot-update` takes them again."""

import pytest
from msgspec.structs import replace

from iac_core.diagnostics import Diagnostic, Severity
from iac_core.events import GraphBuilt, Operation, Phase, RootEnded, RunStarted, Status
from iac_core.plans.destination import ProviderPlace
from iac_core.plans.results import ApplyResult, Ending, Outcome
from iac_core.plans.roots import RootEnding, RootResult
from iac_tui.session import stages
from iac_tui.session.progress import PhaseTime
from tests.support.app import User, make_app
from tests.support.app_roots import Repository
from tests.support.command import iac_tui
from tests.support.pictures import hold_still
from tests.support.walks import change, ran

SIZES = pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids=["80x24", "140x40"])
VPC = "terraform_data.vpc"
REPLACING = (
    GraphBuilt(Phase.APPLY, (change(VPC, operation=Operation.DELETE), change(VPC, 0, estimate=30))),
    *ran(0, 0, 5),
    *ran(1, 5),
)


def in_a_cloud(plan):
    name = plan.destination.root
    facts = {"account": ("111122223333" if name.startswith("prod") else "444455556666",)}
    providers = (ProviderPlace("aws", facts, is_changing=True),)
    return replace(plan.destination, folder=f"/srv/shop/{name}", providers=providers)


@pytest.fixture
def picture(tmp_path, snap_compare, monkeypatch):
    """Compares a picture of a plan in which prod's network and a shared module have changed."""
    monkeypatch.setattr("iac_tui.screens.plan.tab.age", lambda _: "just now")
    monkeypatch.setattr("iac_core.providers.builtin.terraform_data.random_id", lambda: "5f0c2a9e")
    monkeypatch.setattr("iac_tui.present.plan.destination.destination_of", in_a_cloud)
    repository = Repository(tmp_path / "shop").lay()
    (repository.top / "iac-tui.toml").write_text('[roots."prod/net"]\nprotected = true\n')
    for words in ["init"], ["apply", "-auto-approve"]:
        finished = iac_tui(repository.top, *words, "-all")
        assert finished.code == 0, finished.text
    repository.server("large")
    repository.net("prod", "wider", "triggers_replace = 2")

    def compare(size, act):
        app = make_app(repository.top)

        async def prepare(pilot):
            user = User(pilot)
            await user.settles()
            for name in user.session.roots.needs:
                user.session.workflow.progress_of(name).phases = {Phase.PLAN: PhaseTime(0, 0.3)}
            await act(user)
            await hold_still(user)

        try:
            return snap_compare(app, terminal_size=size, run_before=prepare)
        finally:
            app.session.runtime.close()

    return compare


def result(review, name, ending, outcome, *diagnostics):
    outcomes = tuple(Outcome(each, outcome, 12) for each in review.roots[name].changes)
    return RootResult(name, ending, ApplyResult(outcomes, {}, diagnostics, seconds=12))


def start_applying(user):
    """Dev is done, and prod's network is being replaced."""
    workflow = user.session.workflow
    review = workflow.stage.review
    workflow.stage, workflow.busy = stages.Applying(review), True
    workflow.progress.clock = lambda: 17
    workflow.begin(Phase.APPLY, review.roots)
    workflow.progress.phases[Phase.APPLY] = PhaseTime(0)
    done = {n: result(review, n, RootEnding.DONE, Ending.DONE) for n in ("dev/net", "dev/app")}
    workflow.take({name: [RootEnded(each, 12)] for name, each in done.items()})
    workflow.take({"prod/net": [RunStarted("default"), *REPLACING]})
    workflow.progress_of("dev/app").phases[Phase.APPLY] = PhaseTime(0, 12)
    workflow.progress_of("prod/net").phases[Phase.APPLY] = PhaseTime(0)
    return done


VIEWS = {
    "by_root": ([], "Changes by root"),
    "by_cause": (["b"], "in 2 roots"),
    "table": (["0"], "Needed by"),
    "held": (["0", "space"], "held back: follows prod/net"),
    "confirmation": (["a"], "account 444455556666"),
}


@SIZES
@pytest.mark.parametrize("view", VIEWS)
def test_review(picture, view, size):
    async def act(user):
        await user.goes_to(f"± {VPC}")
        keys, text = VIEWS[view]
        await user.press(*keys)
        await user.sees(text)

    assert picture(size, act)


@SIZES
def test_monitor(picture, size):
    async def act(user):
        start_applying(user)
        await user.sees("1 applying", "1 waiting", "Timeline · prod/net")

    assert picture(size, act)


@SIZES
def test_failed_apply(picture, size):
    async def act(user):
        done, workflow = start_applying(user), user.session.workflow
        review, error = workflow.stage.review, Diagnostic(Severity.ERROR, "Quota", "No range left.")
        roots = {
            **done,
            "prod/net": result(review, "prod/net", RootEnding.FAILED, Ending.FAILED, error),
            "prod/app": RootResult("prod/app", RootEnding.SKIPPED, blocked_by="prod/net"),
        }
        workflow.take({"prod/net": ran(1, 5, 17, Status.FAILED)[1:]})
        workflow.take({name: [RootEnded(each, 17)] for name, each in roots.items()})
        workflow.finish(Phase.APPLY, failed=True)
        outcomes = (*roots["dev/app"].value.outcomes, *roots["prod/net"].value.outcomes)
        whole = ApplyResult(outcomes, {}, (error,), seconds=17)
        workflow.busy = False
        workflow.enter(stages.Applied(review, whole, roots))
        await user.sees("Apply FAILED", "skipped: prod/net did not finish")

    assert picture(size, act)
