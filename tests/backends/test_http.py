import base64
import datetime
import ipaddress
import json
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from iac_core.backends.http.storage import HttpStateClient
from iac_core.config.options import Options
from iac_core.diagnostics import DiagnosticError
from tests.support.servers import Handler, Server
from tests.support.state_server import state_server
from tests.support.states import add, names, state_of


def state_manager(folder, url, **settings):
    lines = (f"{name} = {json.dumps(value)}" for name, value in settings.items())
    folder.configure("\n".join(['backend "http" {', f'address = "{url}"', *lines, "}"]))
    return folder.init(reconfigure=True).state_manager("default")


def test_credentials_and_headers_are_sent_but_never_shown(folder, server):
    folder.environ |= {"TF_HTTP_USERNAME": "ann", "TF_HTTP_PASSWORD": "hunter2"}
    server.faults["GET"] = 403
    with pytest.raises(DiagnosticError, match="403") as refusal:
        state_manager(folder, f"{server.url}?token=hunter2", headers={"X-Team": "shop"}).read()
    ((_, path, headers),) = server.requests
    assert headers["Authorization"] == f"Basic {base64.b64encode(b'ann:hunter2').decode()}"
    assert (headers["X-Team"], path) == ("shop", "/state?token=hunter2")
    assert "hunter2" not in str(refusal.value)


def test_a_server_error_is_tried_again_as_often_as_is_set(folder, server):
    server.faults["GET"] = 503
    with pytest.raises(DiagnosticError, match="503"):
        state_manager(folder, server.url, retry_max=3, retry_wait_min=0).read()
    assert len(server.requests) == 4


@pytest.mark.parametrize("method", ["POST", "LOCK", "UNLOCK"])
@pytest.mark.parametrize("status", [301, 302, 303])
def test_a_redirected_write_is_not_taken_for_success(folder, server, method, status):
    server.faults[method] = status
    with pytest.raises(DiagnosticError, match=f"{method} with {status}"):
        add(
            state_manager(folder, server.url, lock_address=server.url, unlock_address=server.url),
            "t.a",
        )
    assert not any("elsewhere" in path for _, path, _ in server.requests)


class Moved(Handler):
    def do_POST(self):
        self.body()
        self.reply(self.server.status, {"Location": self.server.target + self.path}, b"")

    do_GET = do_LOCK = do_UNLOCK = do_POST


@pytest.mark.parametrize(
    ("status", "host", "team"), [(307, "127.0.0.1", "shop"), (308, "localhost", None)]
)
def test_a_write_is_repeated_where_a_redirect_asks_with_headers_only_for_the_same_host(
    folder, server, status, host, team
):
    with Server(Moved) as old:
        old.status, old.target = status, server.url.replace("127.0.0.1", host)
        locking = {"lock_address": old.url, "unlock_address": old.url}
        add(state_manager(folder, old.url, headers={"X-Team": "shop"}, **locking), "t.a")
    assert b'"name":"a"' in server.state and not server.lock
    assert {h["X-Team"] for method, _, h in server.requests if method != "GET"} == {team}


def test_a_server_may_give_a_state_back_in_its_own_spelling(folder, server):
    ours = state_manager(folder, server.url)
    ours.write(state_of("t.a"))
    server.state = json.dumps(json.loads(server.state), indent=1, sort_keys=True).encode()
    ours.write(state_of("t.b"))
    assert names(ours.read()) == ["t.b"]


def self_signed():
    key = ec.generate_private_key(ec.SECP256R1())
    name, now = x509.Name.from_rfc4514_string("CN=test"), datetime.datetime.now(datetime.UTC)
    day, address = datetime.timedelta(1), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([address]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    private = key.private_bytes(pem, form, serialization.NoEncryption())
    return certificate.public_bytes(pem).decode(), private.decode()


def test_both_ends_of_a_tls_connection_are_verified(folder, tmp_path):
    certificate, key = self_signed()
    (tmp_path / "server.pem").write_text(certificate + key)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cadata=certificate)
    tls.load_cert_chain(tmp_path / "server.pem")
    tls.verify_mode = ssl.CERT_REQUIRED
    client = {"client_certificate_pem": certificate, "client_private_key_pem": key}
    with state_server(tls) as server:
        with pytest.raises(DiagnosticError, match="CERTIFICATE_VERIFY_FAILED"):
            state_manager(folder, server.url, **client).read()
        add(
            state_manager(folder, server.url, client_ca_certificate_pem=certificate, **client),
            "t.a",
        )
        unverified = state_manager(folder, server.url, skip_cert_verification=True, **client)
        assert names(unverified.read()) == ["t.a"]


def test_a_proxy_may_be_named_without_its_scheme():
    with state_server() as proxy:
        environ = {"HTTP_PROXY": f"127.0.0.1:{proxy.server_port}"}
        client = HttpStateClient(Options("http", {"address": "http://127.0.0.2:9/state"}, environ))
        proxy.state = b"stored"
        assert client.get() == b"stored"
