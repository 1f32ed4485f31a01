"""Stand-ins for Azure Key Vault and Google Cloud KMS, written from their REST references."""

import json
import os
from base64 import b64decode, b64encode, urlsafe_b64decode, urlsafe_b64encode
from contextlib import contextmanager

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from tests.support.certificates import Authority
from tests.support.servers import Handler, Server
from tests.support.socks_proxy import SocksProxy

TOKEN = "a-token-for-keys"
_AZ = """#!/bin/sh
echo "$@" >>"$0.log"
echo '{"accessToken": "'"$AZ_TOKEN"'", "expires_on": 4102444800, "tokenType": "Bearer",
  "expiresOn": "2100-01-01 00:00:00.000000", "id": "subscription", "tenantId": "tenant"}'
"""


class KeyServer(Server):
    def __init__(self, handler, tls):
        super().__init__(handler, tls)
        self.keys = {}
        """Each key's versions, by its name."""
        self.resource = f"https://test:{self.server_port}"
        self.tokens = []

    def rotate(self, name):
        """Adds a version to the key, which it makes if need be."""
        self.keys.setdefault(name, []).append(AESGCM(os.urandom(32)))
        return name


class _Service(Handler):
    def do_POST(self):
        body, token = self.body(), self.headers.get("Authorization", "")
        self.server.tokens += filter(None, [token])
        status, answer = 401, {"error": {"message": f"{token} is not valid"}}
        if token == f"Bearer {TOKEN}":
            try:
                status, answer = 200, self.answer(json.loads(body))
            except (LookupError, InvalidTag):
                status, answer = 400, {"error": {"message": "The key does not fit"}}
        wanted = (
            f'authorization="https://login.test/vault-tenant", resource="{self.server.resource}"'
        )
        headers = {"WWW-Authenticate": f"Bearer {wanted}"} if status == 401 else {}
        self.reply(status, headers, json.dumps(answer).encode())


class KeyVault(_Service):
    """An RSA algorithm gives one value here too, though a symmetric key makes it."""

    def answer(self, request):
        _, _, name, *version, operation = self.path.partition("?")[0].split("/")
        versions = self.server.keys[name]
        number = int("".join(version) or len(versions) - 1)
        algorithm = request.pop("alg").encode()
        parts = {n: urlsafe_b64decode(part + "==") for n, part in request.items()}
        iv = bytes(12)
        if operation == "decrypt":
            sealed = parts["value"] + parts.get("tag", b"")
            parts = {"value": versions[number].decrypt(parts.get("iv", iv), sealed, algorithm)}
        elif algorithm.endswith(b"GCM"):
            sealed = versions[number].encrypt(iv := os.urandom(12), parts["value"], algorithm)
            parts = {"value": sealed[:-16], "tag": sealed[-16:], "iv": iv}
        else:
            parts = {"value": versions[number].encrypt(iv, parts["value"], algorithm)}
        answer = {n: urlsafe_b64encode(part).decode().rstrip("=") for n, part in parts.items()}
        return answer | {"kid": f"https://{self.headers['Host']}/keys/{name}/{number}"}


class CloudKms(_Service):
    def answer(self, request):
        name, _, operation = self.path.removeprefix("/v1/").partition(":")
        versions = self.server.keys[name]
        parts = {n: b64decode(part) for n, part in request.items()}
        bound = parts.get("additionalAuthenticatedData")
        if operation == "decrypt":
            number, sealed = parts["ciphertext"][0], parts["ciphertext"][1:]
            plain = versions[number].decrypt(bytes(12), sealed, bound)
            return {"plaintext": b64encode(plain).decode()}
        sealed = versions[-1].encrypt(bytes(12), parts["plaintext"], bound)
        return {"name": name, "ciphertext": b64encode(bytes([len(versions) - 1]) + sealed).decode()}


@contextmanager
def key_server(handler, folder):
    """The server's `environ` logs in to it, and takes every host name to loopback."""
    authority = Authority(folder)
    (folder / "az").write_text(_AZ)
    (folder / "az").chmod(0o755)
    with KeyServer(handler, authority.server_context()) as server, SocksProxy() as proxy:
        server.az_log = folder / "az.log"
        server.environ = {
            **dict.fromkeys(("HTTPS_PROXY", "https_proxy"), f"socks5://user:pass@{proxy.host}"),
            **dict.fromkeys(("AZ_TOKEN", "GOOGLE_OAUTH_ACCESS_TOKEN"), TOKEN),
            "GOOGLE_CLOUD_UNIVERSE_DOMAIN": f"inside.test:{server.server_port}",
            "PATH": f"{folder}:{os.environ['PATH']}",
            "SSL_CERT_FILE": str(authority.certificate),
        }
        yield server
