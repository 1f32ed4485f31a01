import json
import shlex

import pytest

from iac_core.diagnostics import DiagnosticError
from tests.support.command import iac_tui
from tests.support.encryption import encryption, external_method, keyed, program, target
from tests.support.states import add, names

KEYS = keyed("external", "k", f"command = {program('keys', 'one')}")
WITH_KEYS = "keys = key_provider.external.k"
HEADER = '{"magic":"OpenTofu-External-Key-Provider","version":1}'


def by_program(secret, *settings):
    targets = (target(block, "external.a") for block in ("state", "plan"))
    return encryption(KEYS, external_method(secret, *settings), *targets)


@pytest.mark.parametrize("keys", [WITH_KEYS, ""], ids=["keys", "no keys"])
def test_each_tool_reads_what_the_other_s_program_encrypted(folder, keys):
    add(folder.configure(by_program("x", keys)).state_manager(), "terraform_data.ours")
    with folder.tofu_applying():
        pass
    assert names(folder.state_manager().read()) == ["terraform_data.ours", "terraform_data.theirs"]


def test_noise_from_a_wrong_key_is_no_state(folder):
    add(folder.configure(by_program("x")).state_manager(), "t.a")
    with pytest.raises(DiagnosticError, match="key is wrong"):
        folder.configure(by_program("y")).state_manager().read()


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("echo The safe is shut >&2; exit 3", "status 3. The safe is shut"),
        ("echo hunter2", "did not begin with"),
        (f"echo '{HEADER}'; echo hunter2", "does not follow the protocol"),
        (f"""echo '{HEADER}'; echo '{{"keys": {{}}}}'""", "no encryption_key"),
        (f"""echo '{HEADER}'; echo '{{"keys": {{"encryption_key": "aGk="}}}}'""", "has 2"),
    ],
    ids=["fails", "no header", "no JSON", "no key", "short key"],
)
def test_a_faulty_program_is_named_without_its_arguments_or_output(folder, script, message):
    command = f"command = {json.dumps(['sh', '-c', script, 'hunter2'])}"
    folder.configure(encryption(keyed("external", "a", command), target("state")))
    with pytest.raises(DiagnosticError, match=message) as refusal:
        add(folder.state_manager(), "t.a")
    assert "hunter2" not in str(refusal.value)


def test_a_saved_plan_is_encrypted_and_applied(folder):
    folder.configure(by_program("x", WITH_KEYS))
    (folder.path / "main.tf").write_text('resource "terraform_data" "a" {}')
    assert iac_tui(folder.path, "plan", "-out=saved").code == 0
    assert "encrypted_data" in json.loads((folder.path / "saved").read_text())
    assert iac_tui(folder.path, "apply", "saved").code == 0
    assert folder.listed() == ["terraform_data.a"]


def test_a_program_that_fails_in_mid_apply_stops_it_and_nothing_is_lost_or_shown(folder):
    folder.configure(by_program("x", WITH_KEYS))
    (folder.path / "main.tf").write_text("""
        resource "terraform_data" "a" {
          provisioner "local-exec" { command = "touch refuse" }
        }
        resource "terraform_data" "b" { input = terraform_data.a.id }
    """)
    finished = iac_tui(folder.path, "apply", "-auto-approve")
    assert finished.code == 1 and "The safe is shut" in finished.text
    assert "'payload': '***'" in " ".join(finished.text.split())
    assert not (folder.path / "errored.tfstate").exists()
    (folder.path / "refuse").unlink()
    assert iac_tui(folder.path, "state", "list").out.split() == ["terraform_data.a"]


def test_a_program_is_sent_null_when_no_metadata_is_stored(folder):
    header = json.dumps({"magic": "OpenTofu-External-Key-Provider", "version": 1})
    keys = json.dumps({"keys": dict.fromkeys(("encryption_key", "decryption_key"), "A" * 32)})
    command = json.dumps(["sh", "-c", f"echo '{header}'; cat >>asked; echo '{keys}'"])
    folder.configure(encryption(keyed("external", "a", f"command = {command}"), target("state")))
    add(folder.state_manager(), "t.a")
    assert names(folder.state_manager().read()) == ["t.a"]
    assert (folder.path / "asked").read_text() == "nullnull"


def test_a_saved_plan_s_program_runs_in_the_root_s_directory(folder):
    command = program("keys", "secret")
    (folder.path / "keys").write_text(f"exec {shlex.join(json.loads(command))}")
    blocks = keyed("external", "a", 'command = ["sh", "keys"]')
    folder.configure(encryption(blocks, target("plan")))
    (folder.path / "main.tf").write_text('resource "terraform_data" "a" {}')
    assert iac_tui(folder.path, "plan", "-out=saved").code == 0
    assert "terraform_data.a" in iac_tui(folder.path, "show", "saved").out
