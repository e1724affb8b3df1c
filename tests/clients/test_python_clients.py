"""Unmodified clients of YOURLS and TinyURL, against a running server."""

import pyourls3
import pyshorteners
import pytest
import yourls
from pyourls3 import exceptions
from pyshorteners.exceptions import ShorteningErrorException

from tests.support.destination import Destination
from tests.support.site import Site

TOKEN = "1002a612b4"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("clients"), access="open") as site:
        site.run("key", "create", "old", "--from-stdin", stdin=TOKEN)
        log = site.start().log
        yield site
        assert site.log == log


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def test_pyourls3(site):
    with pytest.raises(exceptions.Pyourls3APIError):
        pyourls3.Yourls(site.url, key="0000000000")
    client, url = pyourls3.Yourls(site.url, key=TOKEN), "https://example.com/one?a=b&c=%C3%A9"
    with client.session:
        made = client.shorten(url, keyword="one", title="Één")
        assert made["shorturl"] == f"{site.url}/one"
        assert client.expand("one") == client.expand(made["shorturl"]) == url
        site.visitor.get("/one")
        assert site.figures("one") == (1, 0)
        figures = client.url_stats("one")
        assert (figures["clicks"], figures["title"]) == (1, "Één")
        assert client.stats()["total_clicks"] >= 1
        client.shorten(url)
        with pytest.raises(exceptions.Pyourls3URLAlreadyExistsError):
            client.shorten(url)
        with pytest.raises(exceptions.Pyourls3APIError, match="is taken"):
            client.shorten("https://example.org/", keyword="one")
        for ask in (client.expand, client.url_stats):
            with pytest.raises(exceptions.Pyourls3APIError, match="short URL not found"):
                ask("absent")


def test_yourls(site):
    client = yourls.YOURLSClient(f"{site.url}/yourls-api.php", signature=TOKEN)
    plain = client.shorten(url := "https://example.com/two")
    made = client.shorten(url, keyword="two", title="Two")
    assert (made.shorturl, made.keyword, made.title) == (f"{site.url}/two", "two", "Two")
    assert client.expand("two") == url
    assert client.url_stats(made.shorturl).date == made.date
    for which in ("top", "bottom", "rand", "last"):
        links, totals = client.stats(which, limit=2)
        assert (len(links), totals.total_links) == (2, client.db_stats().total_links)
    assert [link.shorturl for link in links] == [made.shorturl, plain.shorturl]
    with pytest.raises(yourls.YOURLSURLExistsError) as known:
        client.shorten(url)
    assert known.value.url == plain
    with pytest.raises(yourls.YOURLSKeywordExistsError):
        client.shorten("https://example.org/", keyword="two")
    with pytest.raises(yourls.YOURLSNoURLError):
        client.shorten("")
    with pytest.raises(yourls.YOURLSNoLoopError):
        client.shorten(made.shorturl)
    with pytest.raises(yourls.YOURLSHTTPError, match="404"):
        client.expand("absent")


@pytest.mark.parametrize("query", ["", f"?api_token={TOKEN}"], ids=["guest", "key"])
def test_pyshorteners(site, query):
    # Without api_url it would call the real service, and its expand visits the destination.
    api_url = f"{site.url}/api-create.php{query}"
    client = pyshorteners.Shortener(api_url=api_url, timeout=60).tinyurl
    assert client.api_url == api_url
    with Destination() as destination:
        url = destination.page("/page?a=b&c=d")
        short_url = client.short(url)
        assert short_url.startswith(f"{site.url}/")
        assert client.expand(short_url) == url
        with pytest.raises(ShorteningErrorException, match="longer than the limit"):
            client.short(url + "a" * 9000)


def test_an_adopted_token_works_in_linklets_own_api(site):
    answer = site.visitor.get("/api/v1/account", headers={"authorization": f"Bearer {TOKEN}"})
    assert answer.json()["name"] == "admin"
