import pytest
from urllib3.util import parse_url

from iac_core.network.proxies import proxy_for


@pytest.mark.parametrize(
    ("no_proxy", "exempt", "proxied"),
    [
        ("", "localhost", "a.test"),
        ("b.test, A.test", "a.test", "data.test"),
        ("a.test", "x.a.test", "a.test.x"),
        (".a.test", "x.a.test", "a.test"),
        ("*.a.test", "x.a.test", "xa.test"),
        ("a.test:443", "a.test", "a.test:8443"),
        ("192.0.2.0/25", "192.0.2.7:8443", "192.0.2.200"),
        ("192.0.2.7:8443", "192.0.2.7:8443", "192.0.2.7"),
        ("2001:db8::/64", "[2001:db8::1]", "[2001:db8:1::1]"),
    ],
)
def test_no_proxy_names_hosts_domains_ports_and_ranges(no_proxy, exempt, proxied):
    environ = {"https_proxy": "proxy.test:3128", "NO_PROXY": no_proxy}
    assert proxy_for(parse_url(f"https://{exempt}/"), environ) == ""
    assert proxy_for(parse_url(f"https://{proxied}/"), environ) == "http://proxy.test:3128"


def test_a_star_exempts_every_host():
    assert not proxy_for(parse_url("http://a.test"), {"HTTP_PROXY": "proxy.test", "no_proxy": "*"})
