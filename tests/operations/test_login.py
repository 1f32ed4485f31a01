"""`login` and `logout` against a loopback OAuth server."""

import base64
import hashlib
import json
import subprocess
import webbrowser
from contextlib import suppress
from urllib.error import HTTPError
from urllib.parse import parse_qsl, urlencode, urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support import peers
from tests.support.command import iac_tui
from tests.support.registry import LoopbackRegistry
from tests.support.servers import Handler, Server

TOKEN = "a-token-from-the-host"
EARLIER = '{"credentials": {"other.example": {"token": "kept", "z": [1.50]}}, "n": 1.10}'


class _OAuth(Handler):
    def do_GET(self):
        asked = self.server.asked = dict(parse_qsl(urlsplit(self.path).query))
        answer = urlencode({"state": asked["state"], **self.server.answer})
        self.reply(302, {"Location": f"{asked['redirect_uri']}?{answer}"}, b"")

    def do_POST(self):
        given, asked = dict(parse_qsl(self.body().decode())), self.server.asked
        proof = base64.urlsafe_b64encode(hashlib.sha256(given["code_verifier"].encode()).digest())
        is_right = (given["code"], given["redirect_uri"], proof.decode().rstrip("=")) == (
            "granted",
            asked["redirect_uri"],
            asked["code_challenge"],
        )
        body = {"access_token": TOKEN} if is_right else {"error": "invalid_grant"}
        headers = {"Content-Type": "application/json"}
        self.reply(200 if is_right else 400, headers, json.dumps(body).encode())


def browse(url):
    with suppress(HTTPError):
        build_opener(ProxyHandler({})).open(url, timeout=20).close()


class User:
    def __init__(self, home, registry, oauth):
        self.home, self.registry, self.oauth, self.host = home, registry, oauth, registry.host
        self.file = home / ".terraform.d/credentials.tfrc.json"
        self.file.parent.mkdir()
        self.environ = peers.environment() | peers.LOOPBACK_ONLY | registry.environ
        self.environ["HOME"] = str(home)
        del self.environ["TF_CLI_CONFIG_FILE"]
        oauth.answer = {"code": "granted"}
        self.service = {"client": "cli", "authz": f"{oauth.url}/a", "token": f"{oauth.url}/t"}
        self.services = registry.routes["/.well-known/terraform.json"]
        self.services["login.v1"] = self.service

    def run(self, command, *flags, stdin="yes\n"):
        return iac_tui(self.home, command, *flags, self.host, stdin=stdin, environ=self.environ)


@pytest.fixture
def user(tmp_path, monkeypatch):
    monkeypatch.setattr(webbrowser, "open", browse)
    with LoopbackRegistry(tmp_path) as registry, Server(_OAuth) as oauth:
        yield User(tmp_path, registry, oauth)


def tofu_login(user):
    command = [peers.program("tofu"), "login", "-no-color", user.host]
    # With no PATH it finds no browser, and prints the address.
    with subprocess.Popen(
        command,
        cwd=user.home,
        env=user.environ | {"PATH": ""},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as tofu:
        tofu.stdin.write("yes\n")
        tofu.stdin.flush()
        url = next(line.strip() for line in tofu.stdout if user.oauth.url in line)
        with suppress(OSError):
            browse(url)
        assert "Success" in tofu.stdout.read()


def test_the_credentials_file_is_opentofus_and_private(user):
    user.service["scopes"] = ["read", "write"]
    user.file.write_text(EARLIER)
    tofu_login(user)
    theirs, asked = user.file.read_text(), user.oauth.asked
    user.file.write_text(EARLIER)
    user.file.chmod(0o644)
    done = user.run("login")
    assert done.code == 0 and TOKEN not in done.text
    assert user.file.read_text() == theirs
    assert user.file.stat().st_mode & 0o777 == 0o600
    assert user.oauth.asked.keys() == asked.keys() and user.oauth.asked["scope"] == "read write"
    assert user.run("logout").code == 0
    assert json.loads(user.file.read_text()) == json.loads(EARLIER)
    assert "No credentials" in user.run("logout").out


def test_an_answer_to_another_request_is_ignored(user, monkeypatch):
    def mixed_up(url):
        browse(f"{dict(parse_qsl(urlsplit(url).query))['redirect_uri']}?code=stale&state=old")
        browse(url)

    monkeypatch.setattr(webbrowser, "open", mixed_up)
    assert user.run("login").code == 0


def test_the_callback_listens_on_a_port_that_the_host_allows(user):
    port = peers.free_port()
    user.service["ports"] = [port, port]
    assert user.run("login").code == 0
    assert user.oauth.asked["redirect_uri"] == f"http://localhost:{port}/login"


@pytest.mark.parametrize(
    ("answer", "service", "stdin", "said"),
    [
        ({"error": "access_denied"}, {}, "yes\n", "access_denied"),
        ({"code": "expired"}, {}, "yes\n", "invalid_grant"),
        ({}, {}, "no\n", "Login cancelled"),
        ({}, {"grant_types": ["password"]}, "", "does not offer"),
        ({}, {"token": "ftp://127.0.0.1:9/"}, "", "not an https address"),
        ({}, {"ports": [80, 81]}, "", "is invalid"),
    ],
)
def test_a_login_that_fails_stores_nothing(user, answer, service, stdin, said):
    user.oauth.answer = answer
    user.service |= service
    done = user.run("login", stdin=stdin)
    assert done.code == 1 and said in done.err
    assert not user.file.exists()


def test_a_damaged_credentials_file_is_left_alone(user):
    user.file.write_text('{"credentials": []}')
    assert [user.run(command).code for command in ("login", "logout")] == [1, 1]
    assert user.file.read_text() == '{"credentials": []}'


def test_credentials_that_were_written_by_hand_are_not_shadowed(user):
    (user.home / ".tofurc").write_text(f'credentials "{user.host}" {{ token = "mine" }}')
    assert all("manually configured" in user.run(each).err for each in ("login", "logout"))


def test_a_helper_keeps_the_token_in_place_of_the_file(user):
    (user.home / ".tofurc").write_text('credentials_helper "safe" { args = ["--x"] }')
    assert "helper not found" in user.run("login").err
    helper = user.home / ".terraform.d/plugins/terraform-credentials-safe"
    helper.parent.mkdir()
    helper.write_text('#!/bin/sh\n[ $2 = get ] && echo {} || echo "$* $(cat)" >>"$HOME/calls"\n')
    helper.chmod(0o755)
    assert [user.run(command).code for command in ("login", "logout")] == [0, 0]
    assert (user.home / "calls").read_text().splitlines() == [
        f'--x store {user.host} {{"token":"{TOKEN}"}}',
        f"--x forget {user.host} ",
    ]
    assert not user.file.exists()


def test_a_pasted_token_is_stored_only_if_the_host_accepts_it(user, monkeypatch):
    monkeypatch.setattr(webbrowser, "open", lambda url: True)
    del user.services["login.v1"]
    user.services["tfe.v2"] = "/v1/api/"
    user.registry.token = TOKEN
    user.registry.routes["/v1/api/account/details"] = {"data": {}}
    assert "Token is invalid" in user.run("login", stdin="yes\nmistyped\n").err
    assert not user.file.exists()
    assert "/app/settings/tokens" in user.run("login", stdin=f"yes\n{TOKEN}\n").out
    assert json.loads(user.file.read_text()) == {"credentials": {user.host: {"token": TOKEN}}}
