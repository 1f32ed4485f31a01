"""Every backend keeps states of any size in workspaces, for migrations and for other roots."""

import json
import re

import pytest

from iac_core.diagnostics import DiagnosticError
from tests.support.command import iac_tui
from tests.support.servers import Handler, Server
from tests.support.states import Folder, add, large_state, names, state_of
from tests.support.stores import WRONG_CREDENTIAL, on, on_all

with_workspaces = on_all(but=("http",))


@on_all()
def test_a_state_grows_large_and_small_again(shared):
    with (manager := shared.state_manager()).locked("test"):
        for state in (state_of("t.café"), large_state(1), large_state(2), state_of("t.b")):
            manager.write(state)
            assert shared.state_manager().read().objects == state.objects


@with_workspaces
def test_workspaces_are_stored_locked_and_deleted_apart(shared):
    backend = shared.open()
    for name in ("blue", "blue-2"):
        backend.create_workspace(name)
    with backend.state_manager("blue-2").locked("test"):
        add(backend.state_manager("blue"), "t.a")
        assert backend.workspaces() == ["default", "blue", "blue-2"]
    assert [names(backend.state_manager(n).read()) for n in backend.workspaces()] == [
        [],
        ["t.a"],
        [],
    ]
    with pytest.raises(DiagnosticError, match=r"t\.a"):
        backend.delete_workspace("blue")
    backend.delete_workspace("blue", force=True)
    assert backend.workspaces() == ["default", "blue-2"]
    backend.create_workspace("blue")
    assert names(add(backend.state_manager("blue"), "t.b")) == ["t.b"]


@on("http")
def test_the_http_backend_has_no_workspaces(shared):
    with pytest.raises(DiagnosticError, match="holds one state"):
        shared.open().create_workspace("other")


@with_workspaces
def test_a_listing_goes_on_past_its_first_page(shared, monkeypatch):
    for module in ("s3.bucket", "azurerm.storage", "gcs.bucket", "kubernetes.storage"):
        monkeypatch.setattr(f"iac_core.backends.{module}.PAGE_SIZE", 2)
    backend, created = shared.open(), [f"w{number}" for number in range(5)]
    for name in created:
        backend.create_workspace(name)
    assert backend.workspaces() == ["default", *created]


@on_all()
def test_states_migrate_there_and_back_with_their_lineage(store, tmp_path):
    folder = store.folder(tmp_path / "work").configure("")
    spaces = ["default"] if store.type == "http" else ["default", "blue"]
    lineages = [add(folder.state_manager(name), f"t.{name}").lineage for name in spaces]
    there = folder.configure(store.block()).init(force_copy=True)
    assert there.workspaces() == spaces
    for name in spaces:
        add(there.state_manager(name), "t.more")
    back = folder.configure("").init(force_copy=True)
    states = [back.state_manager(name).read() for name in spaces]
    assert [state.lineage for state in states] == lineages
    assert [names(state) for state in states] == [[f"t.{name}", "t.more"] for name in spaces]


@on_all()
def test_another_root_reads_the_outputs_without_the_lock(store, shared, tmp_path):
    workspace = "default" if store.type == "http" else "blue"
    reader = Folder(tmp_path / "reader", environ=shared.environ)
    (reader.path / "main.tf").write_text(f"""
        data "terraform_remote_state" "other" {{
          backend   = "{store.type}"
          workspace = "{workspace}"
          config    = {json.dumps(store.settings)}
        }}
        output "read" {{ value = data.terraform_remote_state.other.outputs.given }}
    """)

    def run(folder, *words):
        return iac_tui(folder.path, *words, environ=folder.environ)

    assert "Remote state not found" in run(reader, "plan").text
    (shared.path / "main.tf").write_text('output "given" { value = "from afar" }')
    if workspace != "default":
        assert run(shared, "workspace", "new", workspace).code == 0
    assert run(shared, "apply", "-auto-approve").code == 0
    with shared.state_manager(workspace).locked("test"):
        assert 'read = "from afar"' in run(reader, "apply", "-auto-approve").text


@on("pg", "azurerm", "gcs", "kubernetes", "consul")
def test_a_wrong_credential_is_not_shown_and_gives_no_empty_state(store, shared, tmp_path):
    add(shared.state_manager(), "t.a")
    stranger = store.folder(tmp_path / "stranger", **store.wrong_login)
    for words in (["init"], ["plan"], ["plan", "-lock=false"], ["state", "pull"]):
        done = iac_tui(stranger.path, *words, environ=stranger.environ)
        said = {"pg": "stranger", "azurerm": "Authentication"}.get(store.type, "denied")
        assert done.code == 1 and said in done.err, done.text
        assert WRONG_CREDENTIAL not in done.text
        record_without_asking(stranger)


class Denying(Handler):
    def do_GET(self):
        self.reply(403, {}, b"<Error><Code>AccessDenied</Code><Message>No</Message></Error>")


@on("http", "s3", "s3_dynamodb")
def test_a_denied_read_gives_no_empty_state(store, shared):
    with Server(Denying) as denying:
        store.relay.to(denying.server_port)
        done = iac_tui(shared.path, "plan", "-lock=false", environ=shared.environ)
    assert done.code == 1 and re.search("AccessDenied|403", done.err), done.text


def record_without_asking(folder):
    """The folder becomes one that was initialised while its credential still worked."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("iac_core.backends.backend.Backend.workspaces", lambda _: ["default"])
        folder.init(reconfigure=True)


@on_all()
def test_an_argument_that_is_not_supported_is_refused_by_name(store, tmp_path):
    with pytest.raises(DiagnosticError, match="lookup_endpoint"):
        store.folder(tmp_path / "work", lookup_endpoint=True).init()
