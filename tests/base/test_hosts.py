import pytest

from linklet.base.errors import InvalidInput
from linklet.base.hosts import listed_host, parse_host


@pytest.mark.parametrize(
    ("text", "host"),
    [
        (" Example.COM. ", "example.com"),
        ("*.example.com", "example.com"),
        (".zip", "zip"),
        ("example.com:8080/page", "example.com"),
        ("https://me:pw@Ads.example.com/offer?x", "ads.example.com"),
        ("BÜCHER。example", "xn--bcher-kva.example"),
        ("192.0.2.7", "192.0.2.7"),
        ("2001:DB8:0::7", "[2001:db8::7]"),
        ("[::ffff:192.0.2.7]", "192.0.2.7"),
    ],
)
def test_a_host_has_one_spelling(text, host):
    assert parse_host(text) == parse_host(host) == host


@pytest.mark.parametrize(
    "text",
    [
        "",
        ".",
        "*",
        "a b",
        "a..b",
        "a.*.b",
        "a,b",
        "me@example.com",
        "3.14",
        "\ud800",
        "a\0b",
        "::g",
    ],
)
def test_what_is_not_a_host_is_refused(text):
    with pytest.raises(InvalidInput, match=r"not a host|empty"):
        parse_host(text)


def test_a_long_host_is_refused_with_the_limit():
    with pytest.raises(InvalidInput, match="253"):
        parse_host("a." * 127 + "example")


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://example.com/", "example.com"),
        ("ftp://a.b.example.com.:2121/", "example.com"),
        ("slack://Team.EXAMPLE.com/x", "example.com"),
        ("https://example.org@example.com/", "example.com"),
        (f"https://{'a.' * 2000}example.com/", "example.com"),
        ("https://www.bücher.example/", "xn--bcher-kva.example"),
        ("http://0xc0.0.2.7/", "192.0.2.7"),
        ("http://[::ffff:c000:207]/", "192.0.2.7"),
        ("https://myexample.com/", None),
        ("https://example.com.example.org/", None),
        ("https://example.com@example.org/example.com", None),
        ("mailto:team@example.com", None),
        ("not a url", None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_host_covers_its_subdomains_and_nothing_else(url, host):
    assert listed_host(url, {"example.com", "xn--bcher-kva.example", "192.0.2.7"}) == host
