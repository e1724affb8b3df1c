from ipaddress import ip_network

import pytest

from linklet.base.networks import TrustedProxies
from linklet.doctor.proxy_check import UNNAMED_VISITORS, base_url_warning, proxy_warning

PROXIED = {"x-forwarded-for": "203.0.113.9"}
PROXIES = TrustedProxies([ip_network("10.0.0.1")])


@pytest.mark.parametrize(
    ("base_url", "host", "others", "is_in_use"),
    [
        ("http://localhost:8000", "localhost:8000", {}, True),
        ("http://localhost:8000", "127.0.0.1:8000", {}, True),
        ("http://localhost:8000", "[::1]:8000", {}, True),
        ("http://localhost:8000", "localhost:9000", {}, False),
        ("http://localhost:8000", "192.0.2.1:8000", {}, False),
        ("http://localhost:8000", "sho.rt", PROXIED, False),
        ("http://sho.rt", "sho.rt", PROXIED | {"x-forwarded-proto": "https"}, False),
        ("https://sho.rt", "sho.rt", PROXIED | {"x-forwarded-proto": "http"}, True),
        ("https://sho.rt/s", "SHO.RT.", {}, True),
        ("https://sho.rt:8443", "sho.rt", PROXIED, True),
        ("https://sho.rt", "sho.rt:8443", PROXIED, False),
        ("https://sho.rt", "www.sho.rt", PROXIED, False),
        ("https://sho.rt", "127.0.0.1:8000", {}, False),
        ("https://sho.rt", "linklet:8000", PROXIED, True),
        ("https://sho.rt", "linklet", {"x-forwarded-host": "sho.rt, inner"}, True),
        ("https://sho.rt", "[", {}, True),
        ("https://sho.rt", "", {}, True),
    ],
)
def test_whether_the_base_url_is_the_one_in_use(base_url, host, others, is_in_use):
    assert (base_url_warning({"host": host} | others, base_url, 8000) is None) == is_in_use


def test_only_forwarding_that_does_not_count_is_trouble():
    assert proxy_warning({}, "10.0.0.2", PROXIES) is None
    assert proxy_warning(PROXIED, "10.0.0.1", PROXIES) is None
    assert "add 10.0.0.2 to" in proxy_warning(PROXIED, "::ffff:10.0.0.2", PROXIES).remedy
    assert proxy_warning({"x-real-ip": "203.0.113.9"}, "10.0.0.1", PROXIES) == UNNAMED_VISITORS
    assert proxy_warning(PROXIED, "call 555-0100", PROXIES) is None
