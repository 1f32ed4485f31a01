"""A description leaves out the query, the endpoint and the port, so two states may share one."""

import pytest

from iac_core.diagnostics import Diagnostics
from iac_core.state.file.codec import fingerprint
from iac_core.state.journal.file import Checkpoint, Result
from tests.support.command import iac_tui
from tests.support.servers import Handler, Server
from tests.support.states import add, at, names, thing


class StateByQuery(Handler):
    def do_GET(self):
        self.reply(200, {}, self.server.states.get(self.path, b""))

    def do_POST(self):
        self.server.states[self.path] = self.body()
        self.reply(200, {}, b"")


@pytest.fixture
def use(folder):
    def use(name, **options):
        folder.configure(f'backend "http" {{ address = "{server.url}/?name={name}" }}')
        return folder.init(**options or {"reconfigure": True}).state_manager("default")

    with Server(StateByQuery) as server:
        server.states = {}
        yield use


def test_a_migration_copies_between_them(use):
    add(use("a"), "t.a")
    assert names(use("b", force_copy=True).read()) == ["t.a"]


@pytest.mark.parametrize("is_first", [True, False])
def test_a_plan_for_one_is_not_applied_to_the_other(folder, use, is_first):
    def run(*words):
        return iac_tui(folder.path, *words, environ=folder.environ)

    def choose(name):
        assert run("init", "-reconfigure", f"-backend-config=address={address}{name}").code == 0

    for name in "" if is_first else "ab":
        add(use(name), "terraform_data.old")
    address = f"{use('a').description}?name="
    folder.configure('backend "http" {}')
    (folder.path / "main.tf").write_text('resource "terraform_data" "new" {}')
    choose("a")
    run("plan", "-out=saved")
    choose("b")
    assert ("another state" if is_first else "stale") in run("apply", "saved").err
    assert "terraform_data.new" not in run("state", "list").out
    choose("a")
    assert run("apply", "saved").code == 0


@pytest.mark.parametrize(
    ("changes", "expected"), [({at("t.a"): None}, []), ({at("t.new"): thing()}, ["t.a", "t.new"])]
)
def test_the_journal_of_one_outlasts_a_plan_for_the_other(use, changes, expected):
    def plan(name):
        manager, diagnostics = use(name), Diagnostics()
        with manager.locked("plan"):
            return names(manager.recover(diagnostics)), [each.summary for each in diagnostics]

    add(use("b"), "t.b")
    state = add(manager := use("a"), "t.a")
    base = Checkpoint(state.lineage, state.serial, fingerprint(manager.current.data))
    journal = manager.journal.begin(base)
    journal.write([Result.of(changes, None)])
    journal.close()
    assert plan("b") == (["t.b"], ["Unrecovered results for another backend"])
    assert use("b").paths.journal != manager.paths.journal
    assert plan("a")[0] == expected
