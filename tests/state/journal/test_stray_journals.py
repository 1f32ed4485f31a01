"""What a run leaves behind when it cannot store its results, and who is told."""

import pytest

from iac_core.state.file.codec import fingerprint
from iac_core.state.journal.file import Checkpoint, Intent, Result
from tests.support.command import iac_tui
from tests.support.states import add, at, names, thing

LEFT = "Unrecovered results for another backend"
BLOCKS = {
    "default": "",
    "path": 'backend "local" { path = "../kept/a.tfstate" }',
    "other path": 'backend "local" { path = "b.tfstate" }',
    "http": 'backend "http" { address = "URL" }',
}


def run(folder, *words):
    return iac_tui(folder.path, *words, environ=folder.environ)


def leave_a_journal(manager):
    state = add(manager, "terraform_data.old")
    base = Checkpoint(state.lineage, state.serial, fingerprint(manager.current.data))
    journal = manager.journal.begin(base)
    done = Result.of({at("terraform_data.done"): thing()}, None)
    journal.write([done, Intent(at("terraform_data.running"), "create")])
    journal.close()


@pytest.mark.parametrize(
    ("old", "new"),
    [("path", "other path"), ("path", "http"), ("http", "default")],
)
def test_init_and_plan_name_the_journal_of_an_earlier_backend(folder, server, old, new):
    def use(name):
        folder.configure(BLOCKS[name].replace("URL", server.url))
        return run(folder, "init", "-reconfigure").text

    use(old)
    leave_a_journal(folder.state_manager())
    for text in (use(new), run(folder, "plan").text):
        assert text.count(LEFT) == 1
        assert "terraform_data.done" in text and "terraform_data.running" in text
    assert LEFT not in use(old) + run(folder, "plan").text
    assert "terraform_data.done" in names(folder.state_manager().read())


def test_a_journal_beside_the_default_state_is_named_too(folder, server):
    leave_a_journal(folder.state_manager())
    (folder.path / "terraform.tfstate").unlink()
    folder.configure(BLOCKS["http"].replace("URL", server.url))
    assert LEFT in run(folder, "init").text


def test_the_journal_of_another_workspace_is_stray_only_under_another_backend(folder, server):
    leave_a_journal(folder.state_manager("blue"))
    assert LEFT not in run(folder, "plan").text
    folder.configure(BLOCKS["http"].replace("URL", server.url))
    assert 'workspace "blue"' in run(folder, "init", "-reconfigure").text


@pytest.mark.parametrize("earlier", ["", "?token=expired"])
def test_a_journal_follows_its_state_to_another_spelling_of_the_address(folder, server, earlier):
    def state_manager(query):
        folder.configure(BLOCKS["http"].replace("URL", server.url + query))
        return folder.init(reconfigure=True).state_manager("default")

    leave_a_journal(state_manager(earlier))
    renewed = state_manager("?token=new")
    assert LEFT not in run(folder, "plan").text
    assert "terraform_data.done" in names(renewed.read())


def test_an_apply_that_another_run_overtook_keeps_its_results_aside(folder):
    add(folder.state_manager("theirs"), "terraform_data.theirs")
    (folder.path / "main.tf").write_text(
        'resource "terraform_data" "ours" {\n  provisioner "local-exec" {\n'
        '    command = "cp terraform.tfstate.d/theirs/terraform.tfstate ."\n  }\n}\n'
    )
    applied = run(folder, "apply", "-auto-approve")
    assert applied.code == 1 and "state push" not in applied.text
    assert names(folder.state_manager().read()) == ["terraform_data.theirs"]
    assert '"ours"' in (folder.path / "errored.tfstate").read_text()
    assert "Journal was not folded" in run(folder, "plan").text
