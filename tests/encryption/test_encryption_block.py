import asyncio
import json
import shutil

import pytest

from iac_core.backends.recorder import StateRecorder
from iac_core.backends.remote_state import read_remote_state
from iac_core.diagnostics import DiagnosticError, Diagnostics
from iac_core.state.model import State, StoredOutput
from iac_core.values.model import NULL
from tests.support.encryption import encryption, target
from tests.support.states import Folder, add, at, names, thing

PASSPHRASE = "correct horse battery staple"
CHEAP = 'iterations = 200000\nhash_function = "sha256"'
UNENCRYPTED = 'method "unencrypted" "plain" {}'


def keyed(name, secret=None, method=""):
    secret = secret or f'passphrase = "{PASSPHRASE} {name}"'
    return (
        f'key_provider "pbkdf2" "{name}" {{\n{secret}\n{CHEAP}\n}}\n'
        f'method "aes_gcm" "{name}" {{\nkeys = key_provider.pbkdf2.{name}\n{method}\n}}'
    )


BASIC = encryption(keyed("a"), target("state"), target("plan"))
CHAINED = encryption(
    keyed("b"),
    keyed("a", 'chain = key_provider.pbkdf2.b\nencrypted_metadata_alias = "x"', "aad = [1, 2]"),
    target("state"),
)


@pytest.mark.parametrize("settings", [BASIC, CHAINED], ids=["basic", "chained"])
def test_each_tool_reads_what_the_other_encrypted(folder, settings):
    add(folder.configure(settings).state_manager(), "terraform_data.ours")
    with folder.tofu_applying():
        pass
    assert names(folder.state_manager().read()) == ["terraform_data.ours", "terraform_data.theirs"]


def test_nothing_that_an_apply_writes_is_in_the_clear(folder, tmp_path):
    add(folder.state_manager(), "t.clear")
    parts = keyed("a"), UNENCRYPTED, target("state", fallback="unencrypted.plain"), target("plan")
    manager = folder.configure(encryption(*parts)).state_manager()

    async def apply():
        recorder = StateRecorder(manager, manager.read(), Diagnostics())
        await recorder.start()
        await recorder.record({at("t.clearer"): thing("clearest")})
        manager.back_up()
        shutil.copytree(folder.path, tmp_path / "killed")
        await recorder.finish()

    asyncio.run(apply())
    killed = Folder(tmp_path / "killed", BASIC)
    written = list(killed.path.glob("terraform.*"))
    assert len(written) == 4 and not any(b"clear" in path.read_bytes() for path in written)
    assert names(killed.state_manager().recover(Diagnostics())) == ["t.clear", "t.clearer"]
    cipher = killed.open().encryption.plan
    assert b"clear" not in cipher.seal(b"clear") and cipher.open(cipher.seal(b"clear")) == b"clear"


def test_a_fallback_changes_the_key_even_if_nothing_else_changes(folder):
    add(folder.configure(BASIC).state_manager(), "t.a")
    both = encryption(keyed("a"), keyed("b"), target("state", "aes_gcm.b", "aes_gcm.a"))
    add(folder.configure(both).state_manager())
    folder.configure(encryption(keyed("b"), target("state", "aes_gcm.b")))
    assert names(folder.state_manager().read()) == ["t.a"]


@pytest.mark.parametrize(
    ("written", "read", "message"),
    [
        (BASIC, "", "is encrypted"),
        ("", BASIC, "not encrypted"),
        (BASIC, BASIC.replace("horse", "zebra"), "No configured key"),
    ],
    ids=["no key", "no fallback", "wrong key"],
)
def test_a_state_that_the_settings_do_not_fit_is_refused(folder, written, read, message):
    add(folder.configure(written).state_manager(), "t.a")
    with pytest.raises(DiagnosticError, match=message):
        folder.configure(read).state_manager().read()


AS_JSON = {
    "key_provider": {"pbkdf2": {"a": {"passphrase": f"{PASSPHRASE} a"}}},
    "state": {"method": "${method.aes_gcm.a}"},
}


@pytest.mark.parametrize("text", [f"{keyed('a')}\n{target('state')}", json.dumps(AS_JSON)])
def test_the_environment_is_laid_over_the_block(folder, text):
    folder.environ["TF_ENCRYPTION"] = text
    incomplete = encryption(keyed("a", 'passphrase = "replaced"'), "state { enforced = true }")
    add(folder.configure(incomplete).state_manager(), "t.a")
    del folder.environ["TF_ENCRYPTION"]
    assert names(folder.configure(BASIC).state_manager().read()) == ["t.a"]


def test_remote_state_uses_the_method_for_its_name_or_else_the_default(folder):
    folder.configure(BASIC).state_manager().write(State(outputs={"o": StoredOutput("x")}))
    targets = target("default", "aes_gcm.b"), target('remote_state_data_source "m.net"')
    remotes = "\n".join(["remote_state_data_sources {", *targets, "}"])
    ciphers = folder.configure(encryption(keyed("a"), keyed("b"), remotes)).open().encryption
    arguments = folder.path, {}, "local", NULL, "default", ciphers
    assert read_remote_state(*arguments, "module.m.net")["o"].value == "x"
    with pytest.raises(DiagnosticError, match="No configured key"):
        read_remote_state(*arguments, "other")


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (['key_provider "static" "k" {}'], '"static"'),
        (['method "rot13" "m" {}'], '"rot13"'),
        (["state { enforced = true }"], "Missing encryption method"),
        ([UNENCRYPTED, target("plan", "unencrypted.plain", more="enforced = true")], "enforced"),
        ([keyed("a", 'passphrase = "short"'), target("state")], "16 characters"),
        ([keyed("a").replace("200000", "9"), target("state")], "at least 200000"),
        ([keyed("a").replace("sha256", "md5"), target("state")], "hash_function"),
        ([keyed("a").replace("iterations", "key_length = 20\niterations"), target("state")], "24"),
        ([keyed("a").replace("iterations", "rounds"), target("state")], "rounds"),
        ([keyed("a", "chain = key_provider.pbkdf2.a"), target("state")], "cycle"),
        ([keyed("a"), target("state", "aes_gcm.missing")], "missing"),
        ([keyed("a"), target("state"), target("state")], "Duplicate"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_refused_without_quoting_the_passphrase(folder, parts, message):
    with pytest.raises(DiagnosticError, match=message) as refusal:
        folder.configure(encryption(*parts)).open()
    assert "backend.tf:" in str(refusal.value) and PASSPHRASE not in str(refusal.value)
    assert not any(diagnostic.range for diagnostic in refusal.value.diagnostics)
