"""A confirmation says where the plan goes, and warns if that is not where the last one went."""

import re

import pytest
from msgspec.structs import replace

from iac_core.addresses.providers import ProviderAddress, ProviderSource
from iac_core.destination.differences import since_last_apply
from iac_core.destination.providers import provider_places
from iac_core.plans.destination import Destination
from iac_core.plans.model import PlanMode, PlanOptions
from iac_core.values.model import UNKNOWN
from tests.support import peers
from tests.support.app import data, opened
from tests.support.changes import change, plan_of, secret, value
from tests.support.command import iac_tui
from tests.support.folders import write
from tests.support.repositories import committed, git

PROTECTED = '[roots."envs/prod"]', "protected = true"


def words(finished):
    return re.sub(" +", " ", finished.out)


def test_the_question_follows_the_directory_the_state_and_the_branch(repo):
    repo.root("envs/prod", data("a"))
    committed(repo.top, {})
    git(repo.top, "checkout", "-qb", "release")
    write(repo.top, {"envs/prod/saved.plan": "", "notes.log": ""})
    said = words(repo.run("envs/prod", "apply", stdin="no\n"))
    assert f"Directory {repo.top}/envs/prod\n State terraform.tfstate\n" in said
    assert re.search(r"Git release at \w{7}, clean\n", said)
    assert "Apply this plan to envs/prod?" in said
    write(repo.top, {"envs/prod/new.tf": "", "envs/prod/main.tf": data("b")})
    repo.run("envs/prod", "init", "-reconfigure")
    assert "uncommitted edits in 2 files" in repo.run("envs/prod", "plan").out


def test_another_branch_state_or_workspace_than_last_time_is_a_warning(repo):
    repo.root("app", data("a", "input = timestamp()"))
    committed(repo.top, {})
    git(repo.top, "checkout", "-qb", "one")
    assert "Warning" not in repo.run("app", "apply", "-auto-approve").out
    assert "Warning" not in repo.run("app", "plan").out
    git(repo.top, "checkout", "-qb", "two")
    warning = "The branch is two, and was one at the last apply here."
    for line in ("plan -out=p", "plan -json", "show -markdown p", "apply p"):
        assert warning in repo.run("app", *line.split()).out
    assert "Warning" not in repo.run("app", "plan").out
    assert "The state is x, and was terraform.tfstate" in repo.run("app", "plan", "-state=x").out
    repo.run("app", "workspace", "new", "blue")
    assert "The workspace is blue, and was default" in repo.run("app", "plan").out


@pytest.mark.parametrize(("typed", "code"), [("yes", 1), ("envs/prod", 0)])
def test_a_protected_root_takes_its_name_and_not_yes(repo, typed, code):
    repo.root("envs/prod", data("a"))
    repo.manifest(*PROTECTED)
    finished = repo.run("envs/prod", "apply", stdin=f"{typed}\n")
    assert "PROTECTED" in finished.out
    assert (finished.code, len(repo.stored("envs/prod"))) == (code, 1 - code)


def test_each_protected_root_is_asked_for_in_each_round(repo):
    repo.root("dev", data("a"))
    repo.root("envs/prod", data("a"), data("b", "for_each = toset([terraform_data.a.id])"))
    repo.root("live", data("a"))
    repo.manifest(*PROTECTED, "[roots.live]", "protected = true")
    assert repo.run(".", "apply", "-all", stdin="envs/prod\nyes\n").code == 1
    assert repo.stored("dev") == []
    finished = repo.run(".", "apply", "-all", stdin="envs/prod\nlive\nenvs/prod\n")
    assert (finished.code, len(repo.stored("envs/prod"))) == (0, 2)
    assert finished.out.count("\nWhere\n") == 2


def test_a_shared_directory_is_protected_only_in_that_roots_workspace(repo):
    repo.root("app", data("a"))
    repo.manifest("[roots.live]", 'path = "app"', 'workspace = "live"', "protected = true")
    assert "PROTECTED" not in repo.run("app", "plan").out
    repo.run("app", "workspace", "new", "live")
    assert "live PROTECTED" in words(repo.run("app", "plan"))


@pytest.mark.anyio
@pytest.mark.parametrize("saved", ["", "saved"])
async def test_the_app_takes_a_protected_roots_name(repo, saved):
    repo.root("global-production", data("a"))
    repo.run("global-production", "plan", "-out=saved")
    repo.manifest("[roots.global-production]", "protected = true")
    async with opened(repo.top / "global-production", "apply", plan_file=saved) as user:
        assert "PROTECTED" in user.screen.splitlines()[0]
        await user.press("a")
        await user.sees("Apply to global-production?", "Type global-production", "Directory")
        await user.press(*"yes", "enter")
        assert "esc go back" in user.screen
        await user.press(*"global-production", "enter")
        await user.sees("Apply complete")


def test_real_aws_names_its_alias_region_and_account(tmp_path, moto):
    blocks = 'provider "aws" { alias = "main" }\nprovider "aws" { alias = "idle" }\n'
    write(tmp_path, {"main.tf": blocks + 'resource "aws_sns_topic" "t" { provider = aws.main }'})
    environ = peers.environment(moto) | peers.LOOPBACK_ONLY
    assert iac_tui(tmp_path, *peers.init_args(), environ=environ).code == 0
    first = iac_tui(tmp_path, "plan", "-out=p", environ=environ)
    assert "aws.main: region eu-west-1 · account not known" in first.out
    assert "aws.idle" not in first.out
    moved = iac_tui(tmp_path, "show", "p", environ=environ | {"AWS_REGION": "us-east-2"})
    assert "aws.main is us-east-2 here, and the plan was made with eu-west-1" in moved.out
    assert iac_tui(tmp_path, "apply", "p", environ=environ).code == 0
    (record,) = tmp_path.rglob("destination.json")
    assert '"account":["123456789012"]' in record.read_text()
    last = iac_tui(tmp_path, "plan", "-destroy", environ=environ)
    assert "aws.main: region eu-west-1 · account 123456789012" in last.out
    assert "last apply" not in last.out


def places(type, config, after=None, environ=None, drift=False, **fields):
    address = ProviderAddress(ProviderSource("h", "n", type))
    own = replace(change(None, after or {"id": UNKNOWN}, **fields), provider=address)
    gone = (replace(change({"id": "x"}, None), provider=address),) * drift
    return provider_places(plan_of(own, drift=gone), {address: value(config)}, environ or {})


@pytest.mark.parametrize(
    ("arguments", "facts"),
    [
        (
            ("aws", {"assume_role": [{"role_arn": "arn:aws:iam::111122223333:role/r"}]}),
            {"region": (), "account": ("111122223333",)},
        ),
        (
            ("aws", {"region": "r1", "secret_key": "k"}, {"region": "r2"}, {"AWS_REGION": "r3"}),
            {"region": ("r1", "r2"), "account": ()},
        ),
        (("google", {}, None, {"GOOGLE_PROJECT": "shop"}), {"project": ("shop",)}),
        (("azurerm", {}, {"id": "/subscriptions/a-1/x"}), {"subscription": ("a-1",)}),
        (("vault", {"address": "https://me:pw@v.test:8200/t?k=1"}), {"host": ("v.test:8200",)}),
        (
            ("google", {"project": secret("p1")}, {"project": "p1"}),
            {"project": ("(sensitive value)",)},
        ),
    ],
)
def test_a_providers_facts(arguments, facts):
    assert places(*arguments)[0].facts == facts


def test_a_refresh_only_plan_takes_the_account_from_the_objects_that_differ():
    address = ProviderAddress(ProviderSource("h", "n", "aws"))
    arns = ({"arn": f"arn:aws:sns:eu-west-1:{digit * 12}:t"} for digit in "123")
    gone, found = change(next(arns), None), change(next(arns), next(arns))
    drift = tuple(replace(each, provider=address) for each in (gone, found))
    plan = replace(plan_of(drift=drift), options=PlanOptions(PlanMode.REFRESH_ONLY))
    (place,) = provider_places(plan, {}, {})
    assert place.facts["account"] == ("333333333333",)


def test_another_account_is_a_warning_even_if_it_only_shows_by_lost_objects():
    def warnings(now):
        then = places("aws", {}, identity=value({"account_id": "1"}))
        last = {"default": Destination(providers=then)}
        return " ".join(since_last_apply(Destination(providers=now), last))

    assert warnings(places("aws", {}, identity=value({"account_id": "1"}))) == ""
    assert warnings(places("aws", {})) == ""
    assert "is 2, and was 1" in warnings(places("aws", {}, identity=value({"account_id": "2"})))
    assert "is not known, and was 1" in warnings(places("aws", {}, drift=True))


def test_no_secret_reaches_the_confirmation_or_the_history(repo):
    repo.root("app", 'variable "name" { sensitive = true }', data("a"))
    flags = "-var=name=QZX-secret", "-state=QZX-secret.tfstate"
    finished = repo.run("app", "apply", *flags, stdin="yes\n")
    assert "State (sensitive value).tfstate" in words(finished)
    records = [
        path.read_text() for path in repo.top.glob("app/.terraform/iac-tui/history/*/*.json")
    ]
    assert any("(sensitive value).tfstate" in text for text in records)
    assert "QZX" not in "".join([finished.text, *records])


@pytest.mark.anyio
async def test_the_app_asks_for_each_protected_root_once_a_blocked_one_is_held_back(repo):
    for name in ("envs/prod", "live", "sandbox"):
        repo.root(name, data("a"))
    protected = "\n".join([*PROTECTED, "[roots.live]", "protected = true"])
    repo.policy("sys.exit(1)", "roots.sandbox.policy.never", protected)
    async with opened(repo.top) as user:
        await user.sees("Blocked by policy in sandbox", "✗ policy")
        await user.goes_to("sandbox")
        await user.does("space")
        await user.press("a")
        await user.sees("Type envs/prod (1 of 2)")
        await user.press(*"envs/prod", "enter")
        await user.sees("Type live (2 of 2)")
        await user.press(*"live", "enter")
        await user.sees("Apply complete")
    assert (repo.stored("live"), repo.stored("sandbox")) == (["terraform_data.a"], [])
