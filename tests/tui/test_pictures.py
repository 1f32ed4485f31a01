"""Pictures of the app, kept in snapshots/. `pytest --snapshot-update` takes them again."""

from pathlib import Path

import pytest
from msgspec.structs import replace
from pytest_textual_snapshot import SVGImageExtension

from iac_core.diagnostics import Diagnostic, Severity
from iac_core.events import (
    Diagnosed,
    GraphBuilt,
    Logged,
    NodeChanged,
    NodeKind,
    ObjectChanged,
    ObjectsFound,
    Operation,
    Phase,
    Progressed,
    Status,
)
from iac_core.plans.destination import Checkout, ProviderPlace
from iac_core.plans.results import ApplyResult, Ending, Outcome
from iac_tui.preferences import Preferences
from iac_tui.session import stages
from iac_tui.session.progress import PhaseTime
from tests.support.app import FILES, User, make_app
from tests.support.pictures import hold_still
from tests.support.walks import change, node, ran

SNAPSHOTS = Path(__file__).parents[2] / "snapshots" / Path(__file__).stem
SVGImageExtension.dirname = classmethod(lambda *_, **__: str(SNAPSHOTS))
SIZES = pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids=["80x24", "140x40"])


def file(name, content='"text"', path=None):
    return f'resource "files_file" "{name}" {{\n path = "{path or name}"\n content = {content}\n}}'


def policy(*ports):
    return f'jsonencode({{ owner = "店舗", rules = [for p in {list(ports)} : {{ port = p }}] }})'


BEFORE = (
    *map(file, ["legacy", "old_name", "runbook", "motd"]),
    file("database", path="mysql.conf"),
    file("policy", policy(22, 80, 443)),
    file("token", '"not-a-real-token"'),
)
AFTER = (
    file("motd"),
    file("new_name", path="old_name"),
    file("database", path="postgres.conf"),
    file("policy", policy(80, 443, 8443)),
    file("token", 'sensitive("not-a-real-token")'),
    file("proxy", '"listen 443;\\ntimeout 30s;\\n"'),
    "moved {\n from = files_file.old_name\n to = files_file.new_name\n}",
    "removed {\n from = files_file.runbook\n lifecycle { destroy = false }\n}",
    'import {\n to = files_file.redirects\n id = "redirects.txt"\n}',
    'data "files_file" "deployed" { path = files_file.proxy.path }',
    'output "database" { value = files_file.database.path }',
)
APPLY = (
    change("files_file.database", operation=Operation.DELETE, estimate=4),
    change("files_file.database", 0, estimate=30),
    change("files_file.policy", operation=Operation.UPDATE, estimate=3),
    change("files_file.legacy", operation=Operation.DELETE, estimate=2),
    change("files_file.proxy", 1, 2, estimate=8),
    change("data.files_file.deployed", 4, operation=Operation.READ),
)
UNDER_WAY = (
    GraphBuilt(Phase.APPLY, APPLY),
    *ran(3, 0, 2),
    *ran(2, 0, 3),
    *ran(0, 0, 5),
    *ran(1, 5),
    Logged(1, APPLY[1].address, "local-exec", "Restoring the last backup"),
)


@pytest.fixture
def more_places():
    return {}


@pytest.fixture
def picture(folder, snap_compare, monkeypatch, more_places):
    """Compares a picture of a plan with every kind of change, once `act` has been done to it."""
    monkeypatch.setattr("iac_tui.screens.plan.tab.age", lambda _: "just now")
    monkeypatch.setattr(
        "iac_tui.present.plan.destination.destination_of",
        lambda plan: replace(plan.destination, folder="/srv/shop/prod", **more_places),
    )
    folder.applied(FILES, *BEFORE)
    folder.write(FILES, *AFTER)
    folder.write("/old /new\n", name="redirects.txt")
    folder.write("edited by hand", name="motd")
    (folder.path / "redirects.txt").chmod(0o644)

    def compare(size, act, theme="dark"):
        app = make_app(folder.path, preferences=Preferences(theme))

        async def prepare(pilot):
            user = User(pilot)
            await user.settles()
            await act(user)
            await hold_still(user)

        try:
            return snap_compare(app, terminal_size=size, run_before=prepare)
        finally:
            app.session.runtime.close()

    return compare


def start_applying(user):
    session = user.session
    session.workflow.stage = stages.Applying(session.workflow.stage.review)
    session.workflow.progress.clock = lambda: 17
    session.workflow.progress.phases[Phase.APPLY] = PhaseTime(0)
    session.workflow.progress.take(UNDER_WAY)
    user.app.main.sync()


KINDS = {
    "replace": ("± files_file.database", "forces replacement"),
    "destroy": ("- files_file.legacy", "destroyed"),
    "update": ("~ files_file.policy", "8443"),
    "create": ("+ files_file.proxy", "timeout 30s"),
    "import": ("← files_file.redirects", "imported by id"),
    "move": ("→ files_file.new_name", "files_file.old_name"),
    "forget": ("○ files_file.runbook", "state"),
    "sensitivity": ("◐ files_file.token", "sensitive"),
    "read": ("≤ data.files_file.deployed", "known after apply"),
    "drift": ("! files_file.motd", "edited by hand"),
    "output": ("output.database", "postgres.conf"),
}


@SIZES
@pytest.mark.parametrize("kind", KINDS)
def test_change(picture, kind, size):
    async def act(user):
        row, text = KINDS[kind]
        await user.goes_to(row)
        await user.sees(text)

    assert picture(size, act)


def test_side_by_side_in_the_light_theme(picture):
    async def act(user):
        await user.press("s")
        await user.sees("mysql.conf")

    assert picture((140, 40), act, "light")


def test_held_back_without_colour(picture, monkeypatch):
    async def act(user):
        await user.goes_to("+ files_file.proxy")
        await user.does("space")
        await user.sees("and with it: data.files_file.deployed")

    monkeypatch.setenv("NO_COLOR", "1")
    assert picture((80, 24), act)


def test_a_form_without_colour(picture, monkeypatch):
    async def act(user):
        await user.press("i", "f")
        await user.sees("Type  │ f", "files_folder")

    monkeypatch.setenv("NO_COLOR", "1")
    assert picture((80, 24), act)


def test_long_names_and_wide_characters(picture, folder):
    name = "settings_of_the_primary_database_cluster_in_the_first_of_the_three_regions"
    folder.write(file(name, f'"{"東京の店舗 " * 9}"', "東京.conf"), name="long.tf")

    async def act(user):
        await user.goes_to("three_regions")
        await user.sees("東京.conf")

    assert picture((80, 24), act)


def test_error_in_place(picture, folder):
    async def act(user):
        folder.write('locals { port = "a" + 1 }', name="extra.tf")
        await user.sees("Plan FAILED")
        await user.settles()

    assert picture((140, 40), act)


@pytest.mark.parametrize(
    ("key", "text"),
    [("a", "Destroyed (1)"), ("?", "Deciding"), ("ctrl+p", "Commands")],
    ids=["confirmation", "help", "palette"],
)
def test_dialog(picture, key, text):
    async def act(user):
        await user.press(key)
        await user.sees(text)

    assert picture((80, 24), act)


@SIZES
@pytest.mark.parametrize("key", "12", ids=["monitor", "graph"])
def test_applying(picture, key, size):
    async def act(user):
        start_applying(user)
        await user.press(key)
        await user.sees("creating 12s", "Restoring")

    assert picture(size, act)


def test_planning(picture):
    async def act(user):
        nodes = (
            node(NodeKind.PROVIDER, 'provider["registry.opentofu.org/hashicorp/aws"]'),
            node(NodeKind.RESOURCE, "aws_vpc.main", 0),
            node(NodeKind.RESOURCE, "aws_subnet.private", 1),
            node(NodeKind.RESOURCE, "aws_instance.app", 2),
        )
        subnets = [change(f"aws_subnet.private[{index}]").address for index in range(3)]
        user.session.workflow.stage = stages.Planning()
        user.session.workflow.progress.clock = lambda: 1.2
        user.session.workflow.progress.take(
            [
                GraphBuilt(Phase.PLAN, nodes),
                *ran(0, 0, 0.5),
                *ran(1, 0.5, 0.8),
                *ran(2, 0.8),
                ObjectsFound(2, subnets),
                ObjectChanged(2, subnets[0], Operation.PLAN, Status.DONE, 1),
                ObjectChanged(2, subnets[1], Operation.REFRESH, Status.RUNNING, 1),
            ]
        )
        user.app.main.sync()
        await user.sees("refreshing 1/3", "waits for aws_subnet.private", "2/5")

    assert picture((80, 24), act)


def test_initialising(picture):
    async def act(user):
        user.session.workflow.stage = stages.Initialising()
        download = Progressed("Downloading hashicorp/aws 6.0.0", 60_000_000, 150_000_000)
        user.session.workflow.progress.take([Progressed("Using the local backend"), download])
        user.app.main.sync()
        await user.sees("60.0/150.0 MB")

    assert picture((80, 24), act)


def test_failed_apply(picture):
    async def act(user):
        start_applying(user)
        session, review = user.session, user.session.workflow.stage.review
        changes = {str(change.address): change for change in review.lone.changes}
        error = Diagnostic(Severity.ERROR, "Disk full", "No room is left.", address=APPLY[1].label)
        skipped = [NodeChanged(number, Status.SKIPPED, 17, 1) for number in (4, 5)]
        session.workflow.progress.take(
            [NodeChanged(1, Status.FAILED, 17), Diagnosed(error), *skipped]
        )
        outcomes = (
            Outcome(changes["files_file.policy"], Ending.DONE),
            Outcome(changes["files_file.database"], Ending.FAILED, 17, destroyed=True),
            Outcome(changes["files_file.proxy"], Ending.SKIPPED, blocked_by=APPLY[1].label),
        )
        session.workflow.stage = stages.Applied(
            review, ApplyResult(outcomes, {}, (error,), seconds=17)
        )
        user.app.main.sync()
        await user.sees("Apply FAILED", "destroyed, not recreated")

    assert picture((80, 24), act)


@SIZES
@pytest.mark.parametrize("step", ["type", "draft", "errors"])
def test_import(picture, folder, step, size):
    folder.write('{"hosts":["a.test","b.test"],"ttl":60}', name="dns.json")
    (folder.path / "dns.json").chmod(0o600)

    async def act(user):
        if step == "type":
            await user.press("i", "f")
            await user.sees("files_folder")
            return
        await user.imports("file", "dns", "dns.json")
        await user.sees("Will be imported with no changes", 'mode = "0600"')
        if step == "errors":
            await user.press(*["down"] * 6, "end", "left", "9")
            await user.sees("Plan FAILED")

    assert picture(size, act)


@SIZES
def test_rename(picture, folder, size):
    folder.write(file("archive", path="legacy"), name="archive.tf")

    async def act(user):
        await user.sees("M moves files_file.legacy to files_file.archive")
        await user.press("M")
        await user.sees("1 object moved")

    assert picture(size, act)


TOOLS = {
    "why": (["w", "b", "b"], "Because"),
    "state": (["3"], "7 objects"),
    "console": (["4", *"files_file.token", "enter", *"files_file.", "tab"], "new_name  "),
}


@SIZES
@pytest.mark.parametrize("tool", TOOLS)
def test_tool(picture, tool, size):
    async def act(user):
        keys, text = TOOLS[tool]
        await user.press(*keys)
        await user.sees(text)
        await user.until(lambda: not user.session.runtime.busy)

    assert picture(size, act)


@pytest.mark.parametrize(
    ("view", "size"),
    [("later", (80, 24)), ("later", (140, 40)), ("confirmation", (80, 24))],
    ids=["later-80x24", "later-140x40", "confirmation-80x24"],
)
def test_first_round(picture, folder, view, size):
    copies = (
        'for_each = toset([data.files_file.deployed.content])\n path = each.key\n content = "copy"'
    )
    folder.write(f'resource "files_file" "copy" {{\n {copies}\n}}', name="copies.tf")

    async def act(user):
        await user.goes_to("» files_file.copy")
        await user.sees("may be created")
        if view == "confirmation":
            await user.press("a")
            await user.sees("Apply round 1")

    assert picture(size, act)


@SIZES
@pytest.mark.parametrize("view", ["blocked", "confirmation"])
def test_a_protected_root_with_a_policy(picture, folder, more_places, view, size):
    said = f"echo files_file.policy opens port 8443; exit {int(view == 'blocked')}"
    rules = (
        "[roots.prod]",
        "protected = true",
        "[policy.ports]",
        f'command = ["sh", "-c", "{said}"]',
    )
    folder.write(*rules, name="../iac-tui.toml")
    facts = {"region": ("eu-west-1",), "account": ("111122223333",)}
    more_places.update(
        checkout=Checkout("hotfix", "4f2a91c", 2),
        providers=(ProviderPlace("aws.eu", facts, is_changing=True),),
        warnings=("The branch is hotfix, and was main at the last apply here.",),
    )

    async def act(user):
        await user.goes_to("~ files_file.policy")
        await user.sees("policy ports: files_file.policy opens port 8443")
        if view == "confirmation":
            await user.press("a")
            await user.sees("Type prod", "account 111122223333")
            await user.press(*"pr")

    assert picture(size, act)
