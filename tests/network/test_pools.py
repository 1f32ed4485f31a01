import email.utils
import time

import pytest
import urllib3

from iac_core.network import tls
from iac_core.network.pools import Pools
from iac_core.network.retries import LONGEST_RETRY_AFTER, retry_after
from tests.support.certificates import Authority
from tests.support.servers import Handler, Server
from tests.support.socks_proxy import SocksProxy


class _Hello(Handler):
    def do_GET(self):
        self.reply(200, {}, b"hello")


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("ours"))


@pytest.fixture(scope="module")
def server(ours):
    with Server(_Hello, ours.server_context()) as server:
        yield server


@pytest.fixture
def other(tmp_path):
    return Authority(tmp_path / "other", "Other authority")


def reaches(url, environ, context=None):
    with Pools(environ, context).for_url(url) as pool:
        try:
            return pool.request("GET", url, retries=False).data == b"hello"
        except urllib3.exceptions.SSLError:
            return False


def test_a_server_is_trusted_only_through_its_authority(server, ours, other):
    assert reaches(server.url, {"SSL_CERT_FILE": str(ours.certificate)})
    assert not reaches(server.url, {"SSL_CERT_FILE": str(other.certificate)})
    assert not reaches(
        f"https://localhost:{server.server_port}", {"SSL_CERT_FILE": str(ours.certificate)}
    )
    assert reaches(server.url, {}, tls.tls_context({}, verify=False))


def test_every_file_of_every_listed_directory_counts_despite_damaged_ones(server, ours, tmp_path):
    damaged = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n# café\n"
    (tmp_path / "any name").write_text(damaged + ours.certificate.read_text(), newline="\r\n")
    (tmp_path / "folder").mkdir()
    assert reaches(server.url, {"SSL_CERT_DIR": f"{tmp_path}/missing:{tmp_path}"})


def test_a_file_of_roots_leaves_the_system_directories_trusted(server, ours, other, monkeypatch):
    monkeypatch.setattr(tls, "_SYSTEM_DIRECTORIES", [ours.certificate.parent])
    assert reaches(server.url, {"SSL_CERT_FILE": str(other.certificate)})


def test_a_client_s_own_authorities_replace_the_machine_s(server, ours, other):
    environ = {"SSL_CERT_FILE": str(ours.certificate)}
    context = tls.tls_context(environ, authorities=other.certificate.read_text())
    assert not reaches(server.url, environ, context)
    with pytest.raises(ValueError, match="not valid PEM"):
        tls.tls_context(environ, authorities="junk")


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_a_socks_proxy_gets_the_login_and_resolves_the_name(server, ours, scheme):
    with SocksProxy() as proxy:
        environ = {
            "SSL_CERT_FILE": str(ours.certificate),
            "HTTPS_PROXY": f"{scheme}://me:p%40ss@{proxy.host}",
        }
        assert reaches(f"https://inside.test:{server.server_port}/", environ)
    assert proxy.requests == [("me", "p@ss", "inside.test")]


def test_retry_after_is_seconds_or_a_date_and_has_a_limit():
    soon = email.utils.formatdate(time.time() + 60, usegmt=True)
    assert 0 < retry_after({"Retry-After": soon}) <= 60
    assert retry_after({"Retry-After": "7"}) == 7
    assert retry_after({"Retry-After": "9999999"}) == LONGEST_RETRY_AFTER
    assert retry_after({"Retry-After": "later"}) == retry_after({}) == 0
