import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linklet.base.destination import DEFAULT_SCHEMES, FORBIDDEN_SCHEMES, parse_destination
from linklet.base.errors import InvalidInput
from tests.support.programs import shared_file


def parse(text, schemes=DEFAULT_SCHEMES, max_bytes=8192):
    return parse_destination(text, schemes, max_bytes)


def parse_or_none(text):
    try:
        return parse(text)
    except InvalidInput:
        return None


@pytest.fixture(scope="module")
def whatwg_cases():
    cases = json.loads(shared_file("urltestdata.json").read_bytes())
    return [case for case in cases if isinstance(case, dict) and case["base"] is None]


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/t?k=a%2Fb%3D",
        "https://example.com/go?to=https%3A%2F%2Fexample.org%2F%3Fa%3D1%26b%3D%2520%23x",
        "https://example.com/?red+blue",
        "https://example.com/?draft#top",
        "https://example.com/app#/view?id=7",
        "https://example.com/?f[size][]=9",
        pytest.param("https://example.com/route#" + "7" * 5000, id="5000 digits"),
        "mailto:team@example.com",
        "tel:+15555550100",
        "sms:+15555550100?body=hi",
        "ftp://example.com/file.txt",
        "magnet:?xt=urn:btih:c12fe1c06bba254a9dc9f519b335aa7c1367a88a",
    ],
)
def test_a_url_is_kept_to_the_letter(url):
    assert parse(url) == url


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("https://bücher.example/", "https://xn--bcher-kva.example/"),
        ("HTTPS://Example.COM:443/A/../B", "https://example.com/B"),
        ("https://example.com/a b?c d#e f", "https://example.com/a%20b?c%20d#e%20f"),
        ("tel:+1 555 0100", "tel:+1%20555%200100"),
        ("https://example.com/a\r\nX: y", "https://example.com/aX:%20y"),
    ],
)
def test_a_url_takes_its_whatwg_form_with_spaces_escaped(typed, url):
    assert parse(typed) == url


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("  example.com/page  ", "https://example.com/page"),
        ("example.com:8080/x", "https://example.com:8080/x"),
        ("example.com?to=http://a.example", "https://example.com/?to=http://a.example"),
        ("example.com/@name", "https://example.com/@name"),
        ("bücher.example", "https://xn--bcher-kva.example/"),
        ("localhost:3000", "https://localhost:3000/"),
        ("192.0.2.1/x", "https://192.0.2.1/x"),
        ("[2001:db8::1]:81", "https://[2001:db8::1]:81/"),
    ],
)
def test_a_bare_host_gets_https(typed, url):
    assert parse(typed) == url


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("", "empty"),
        (" \n", "empty"),
        ("not a url", "not a URL"),
        ("hello", "not a URL"),
        ("123", "not a URL"),
        ("3.14", "not a URL"),
        ("user@example.com", "not a URL"),
        ("/only/a/path", "not a URL"),
        ("https://example.com:99999/", "host and port"),
        ("javascript:alert(1)", "javascript: URL is never allowed"),
        ("Java\nScript:alert(1)", "javascript: URL is never allowed"),
        ("slack://open", "'slack' is not allowed.*allowed_schemes"),
        ("mailto:", "nothing after"),
        ("https://example.com/\ud800", "UTF-8"),
    ],
    ids=ascii,
)
def test_anything_else_is_refused_with_the_reason(typed, reason):
    with pytest.raises(InvalidInput, match=reason) as refusal:
        parse(typed)
    assert refusal.value.field == "url"


def test_an_app_scheme_can_be_allowed():
    assert parse("slack://open?team=1", {"slack"}) == "slack://open?team=1"


@pytest.mark.parametrize("scheme", ["javascript", "data", "vbscript", "blob", "file"])
def test_an_unsafe_scheme_cannot_be_allowed(scheme):
    with pytest.raises(InvalidInput, match="never allowed"):
        parse(f"{scheme}:x", FORBIDDEN_SCHEMES)


def test_a_url_past_the_limit_is_refused_and_never_cut():
    longest = "https://example.com/route#".ljust(8192, "7")
    assert parse(longest) == longest
    with pytest.raises(InvalidInput, match=r"8192 bytes \(max_url_bytes\)"):
        parse(longest + "7")


def test_the_limit_counts_the_escaped_form():
    with pytest.raises(InvalidInput, match="64 bytes"):
        parse("https://example.com/" + "é" * 8, max_bytes=64)


def test_every_whatwg_web_url_gives_its_href(whatwg_cases):
    hrefs = {
        case["input"]: case["href"]
        for case in whatwg_cases
        if case.get("protocol") in ("http:", "https:")
    }
    assert len(hrefs) > 100
    assert {typed: parse_or_none(typed) for typed in hrefs} == hrefs


def test_every_whatwg_failure_is_refused(whatwg_cases):
    failures = [case["input"] for case in whatwg_cases if case.get("failure")]
    assert sum(typed.startswith("http") for typed in failures) > 100
    assert [typed for typed in failures if parse_or_none(typed)] == []


@given(st.sampled_from(["", "https://example.com/", "example.com?", "mailto:"]), st.text())
def test_whatever_is_accepted_fits_a_header_and_is_stable(start, rest):
    if url := parse_or_none(start + rest):
        assert all("!" <= character <= "~" for character in url)
        assert parse(url) == url
