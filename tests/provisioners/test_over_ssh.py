"""`remote-exec` and `file`, against OpenSSH."""

import asyncio
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import asyncssh
import pytest

from iac_core.config.provisioners import CONNECTION_SCHEMA
from iac_core.diagnostics import DiagnosticError
from iac_core.provisioners.remote_exec import RemoteExec
from iac_core.provisioners.runner import ProvisionerRunner
from tests.support import peers
from tests.support.command import iac_tui
from tests.support.folders import messages, write
from tests.support.providers import filled, in_loop
from tests.support.servers import Handler, Server
from tests.support.socks_proxy import SocksProxy, relay
from tests.support.sshd import USER, certify, new_key, sshd


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with sshd(tmp_path_factory.mktemp("host")) as server:
        yield server


def public(key):
    return key.with_suffix(".pub").read_text()


@pytest.fixture
def login(host, tmp_path, monkeypatch):
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    return {
        "host": "127.0.0.1",
        "port": host.port,
        "user": USER,
        "private_key": host.key.read_text(),
        "timeout": "30s",
        "script_path": f"{tmp_path}/script %RAND%",
    }


def resource(login, *provisioners):
    settings = "\n".join(f"{name} = {json.dumps(value)}" for name, value in login.items())
    connection = f"connection {{\n{settings}\n}}" if login else ""
    return "\n".join(['resource "terraform_data" "a" {', connection, *provisioners, "}"])


def provisioner(type, *settings):
    return "\n".join([f'provisioner "{type}" {{', *settings, "}"])


def apply(folder, text, *flags):
    return iac_tui(write(folder, text), "apply", "-auto-approve", *flags)


def run(login, *inline, environ=None, runner=None, log=None):
    """Runs remote-exec by itself, and gives the last line that it logs."""
    lines = []
    config, connection = (
        filled(RemoteExec.SCHEMA, inline=[*inline]),
        filled(CONNECTION_SCHEMA, **login),
    )
    runner = runner or ProvisionerRunner(Path(), environ or {})

    def note(line):
        lines.append(line)
        if log:
            log(line)

    asyncio.run(runner.run(RemoteExec(), config, connection, note, ""))
    return lines[-1]


def first_refusal(login):
    """Gives what is logged when the first attempt to log in fails, and stops there."""
    runner, refusals = ProvisionerRunner(Path(), {}), []

    def log(line):
        if line.startswith("Cannot connect yet"):
            refusals.append(line)
            runner.close()

    with pytest.raises(DiagnosticError, match="stopped"):
        run(login, "true", runner=runner, log=log)
    return refusals[0]


def tree(folder):
    paths = sorted(folder.rglob("*"))
    return {
        str(p.relative_to(folder)): (p.stat().st_mode, p.is_file() and p.read_bytes())
        for p in paths
    }


def test_files_and_scripts_leave_what_opentofu_s_leave(login, tmp_path):
    def configuration(out):
        def copy(what, to):
            return provisioner("file", what, f'destination = "{out}/{to}"')

        (out / "contents").mkdir(parents=True)
        main = resource(
            login | {"script_path": f"{tmp_path}/script%RAND%"},
            copy('content = "id ${self.id != ""}"', "it's text"),
            copy('content = ""', "empty"),
            copy('source = "site/run.sh"', "renamed"),
            copy('source = "site"', "."),
            copy('source = "site/"', "contents"),
            provisioner(
                "remote-exec", f'inline = ["cd {out}", "false", "test -t 1 && echo tty >a"]'
            ),
            provisioner("remote-exec", 'scripts = ["site/run.sh", "site/deep/b.sh"]'),
        )
        scripts = {"site/run.sh": "#!/bin/bash\ntrue", "site/deep/b.sh": "true"}
        return write(tmp_path / f"for-{out.name}", {"main.tf": main} | scripts)

    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    finished = iac_tui(configuration(ours), "apply", "-auto-approve")
    assert finished.code == 0, finished.text
    assert [script.stat().st_size for script in tmp_path.glob("script*")] == [0, 0, 0]
    peers.run("tofu", configuration(theirs), "apply", "-auto-approve")
    assert tree(ours) == tree(theirs) and len(tree(ours)) == 12


def test_a_failing_script_gives_its_status_and_output_and_taints(login, tmp_path):
    failing = provisioner("remote-exec", 'inline = ["echo oh $((1 + 1)) >&2", "exit 7"]')
    finished = apply(tmp_path, resource(login, failing), "-json")
    (found,) = messages(finished, "diagnostic")
    assert "status 7" in found["diagnostic"]["summary"] and found["diagnostic"]["detail"] == "oh 2"
    assert messages(finished, "provision_errored")[0]["hook"]["provisioner"] == "remote-exec"
    assert "tainted" in (tmp_path / "terraform.tfstate").read_text()


def test_a_secret_in_a_script_withholds_its_output_but_one_in_the_connection_does_not(
    login, tmp_path
):
    text = resource(
        login,
        provisioner(
            "remote-exec", 'inline = ["echo seen$((1))"]', "connection { password = var.s }"
        ),
        provisioner("remote-exec", 'inline = ["echo ${var.s} | tr a-z A-Z", "false"]'),
    )
    finished = apply(tmp_path, f'variable "s" {{ sensitive = true }}\n{text}', "-var=s=hunter2")
    assert finished.code == 1 and "seen1" in finished.text and "withheld" in finished.text
    assert "hunter2" not in finished.text.lower()


def test_a_provisioner_s_connection_wins_and_destroy_provisioners_connect(login, host, tmp_path):
    own = f"connection {{ port = {host.port} }}"
    farewell = provisioner(
        "remote-exec", "when = destroy", f'inline = ["touch {tmp_path}/gone"]', own
    )
    assert apply(tmp_path, resource(login | {"port": 9}, farewell)).code == 0
    assert iac_tui(tmp_path, "destroy", "-auto-approve").code == 0
    assert (tmp_path / "gone").exists()


def test_a_file_is_not_written_in_the_place_of_its_missing_directory(login, tmp_path):
    copy = provisioner("file", 'content = "x"', f'destination = "{tmp_path}/absent/file"')
    assert "Upload failed" in apply(tmp_path, resource(login, copy)).text
    assert not (tmp_path / "absent").exists()


def test_a_host_must_have_its_key_or_a_certificate_from_it(login, host):
    for trusted in (host.host_key, host.authority):
        assert run(login | {"host_key": public(trusted)}, "echo in") == "in"
    assert "host key" in first_refusal(login | {"host_key": public(host.key)})


def test_a_key_logs_in_by_its_certificate_and_not_without(login, host, tmp_path):
    key = new_key(tmp_path / "key")
    login["private_key"] = key.read_text()
    assert "denied" in first_refusal(login)
    assert (
        run(login | {"certificate": certify(key, host.authority, USER).read_text()}, "echo in")
        == "in"
    )


def test_a_bastion_has_its_own_login_and_host_key(login, host, tmp_path):
    with sshd(tmp_path) as bastion:
        login |= {
            "host_key": public(host.host_key),
            "bastion_host": "127.0.0.1",
            "bastion_port": bastion.port,
            "bastion_private_key": bastion.key.read_text(),
        }
        assert "host key" in first_refusal(login)
        login["bastion_host_key"] = public(bastion.host_key)
        assert run(login, "echo $SSH_CONNECTION").endswith(f" {host.port}")


def test_an_agent_logs_in_with_the_named_identity_first_and_is_forwarded(login, host, tmp_path):
    environ = {"SSH_AUTH_SOCK": str(tmp_path / "s")}
    with peers.serving(["ssh-agent", "-D", "-a", tmp_path / "s"], (tmp_path / "s").exists):
        keys = [*(new_key(tmp_path / name) for name in "abc"), host.key]
        subprocess.run(["ssh-add", "-q", *keys], env=os.environ | environ, check=True)
        login |= {"private_key": None, "agent_identity": str(host.key)}
        assert run(login, "ssh-add -l | wc -l", environ=environ) == "4"


class _Connect(Handler):
    def do_CONNECT(self):
        self.server.requests.append((self.path, self.headers["Proxy-Authorization"]))
        with socket.create_connection(("127.0.0.1", int(self.path.rpartition(":")[2]))) as target:
            # The greeting arrives in one piece with the proxy's answer.
            self.wfile.write(b"HTTP/1.1 200 OK\r\nVia: test\r\n\r\n" + target.recv(999))
            relay(self.connection, target)


def test_a_proxy_gets_its_login_and_resolves_the_host(login, host):
    login |= {"host": "inside.test", "proxy_host": "127.0.0.1"}
    login |= {"proxy_user_name": "u", "proxy_user_password": "p"}
    with Server(_Connect) as http, SocksProxy() as socks:
        http.requests = []
        assert run(login | {"proxy_port": http.server_port}, "echo in") == "in"
        login |= {"proxy_scheme": "socks5", "proxy_port": socks.server_port}
        assert run(login, "echo in") == "in"
    assert http.requests == [(f"inside.test:{host.port}", "Basic dTpw")]
    assert socks.requests == [("u", "p", "inside.test")]


@in_loop
async def test_a_password_is_sent(login):
    seen = []

    class Recording(asyncssh.SSHServer):
        def password_auth_supported(self):
            return True

        def validate_password(self, username, password):
            seen.append((username, password))
            return False

    keys = [asyncssh.generate_private_key("ssh-ed25519")]
    async with asyncssh.listen(
        "127.0.0.1", 0, server_factory=Recording, server_host_keys=keys
    ) as server:
        login |= {"port": server.get_port(), "private_key": None, "password": "hunter2"}
        refusal = await asyncio.to_thread(first_refusal, login)
    assert seen[0] == (USER, "hunter2") and "hunter2" not in refusal


def test_a_host_that_never_answers_is_given_up_at_the_timeout(login):
    with pytest.raises(DiagnosticError, match=r"tried for 0\.2 seconds"):
        run(login | {"port": peers.free_port(), "timeout": "200ms"}, "true")


def test_a_key_that_cannot_be_read_is_refused_at_once_and_not_shown(login):
    with pytest.raises(DiagnosticError, match="private key") as refusal:
        run(login | {"private_key": "hunter2"}, "true")
    assert "hunter2" not in str(refusal.value)


def test_a_stop_ends_the_script_on_the_host(login, tmp_path):
    os.mkfifo(tmp_path / "held")
    reader = subprocess.Popen(["cat", tmp_path / "held"])
    runner = ProvisionerRunner(tmp_path, {})
    script = f"exec 3>{tmp_path}/held", "echo ready", "sleep 100"
    with pytest.raises(DiagnosticError, match="stopped"):
        run(login, *script, runner=runner, log=lambda line: line == "ready" and runner.close())
    assert reader.wait(60) == 0


INLINE = provisioner("remote-exec", 'inline = ["true"]')
NOWHERE = {"host": "127.0.0.1", "port": 9}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (resource(NOWHERE | {"type": "winrm"}, INLINE), "WinRM"),
        (resource(NOWHERE | {"port": "high"}, INLINE), "port"),
        (resource(NOWHERE, provisioner("remote-exec")), "Exactly one"),
        (
            resource(
                NOWHERE, provisioner("file", 'source = "a"', 'content = "b"', 'destination = "c"')
            ),
            "Exactly one",
        ),
        (resource({}, provisioner("chef")), '"chef"'),
        (
            "removed {\nfrom = a.b\nlifecycle { destroy = true }\n"
            + provisioner("chef", "when = destroy")
            + "\n}",
            '"chef"',
        ),
    ],
    ids=["winrm", "port", "no script", "two sources", "chef", "chef in removed"],
)
def test_validate_refuses_what_could_not_run(tmp_path, text, message):
    finished = iac_tui(write(tmp_path, text), "validate")
    assert finished.code == 1 and message in finished.text and "main.tf" in finished.text


def test_without_the_extra_only_apply_fails_and_before_it_creates_anything(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "asyncssh", None)
    write(tmp_path, resource(NOWHERE, INLINE))
    assert iac_tui(tmp_path, "validate").code == iac_tui(tmp_path, "plan").code == 0
    assert "pip install 'iac-tui[ssh]'" in iac_tui(tmp_path, "apply", "-auto-approve").text
    assert "terraform_data" not in iac_tui(tmp_path, "state", "list").out
