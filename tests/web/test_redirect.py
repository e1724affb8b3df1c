import time
from contextlib import ExitStack
from datetime import datetime

import pytest

from tests.support.answers import Page, refusal
from tests.support.site import BROWSER, visit
from tests.support.waiting import eventually

URL = "https://example.com/"
KEPT = [
    "https://example.com/t?k=a%2Fb%3D",
    "https://example.com/go?to=https%3A%2F%2Fexample.org%2F%3Fa%3D1%26b%3D%2520%23x",
    "https://example.com/?red+blue",
    "https://example.com/?draft#top",
    "https://example.com/app#/view?id=7",
    "https://example.com/?f[size][]=9",
    "https://example.com/route#" + "7" * 5000,
    "https://example.com/longest#".ljust(8192, "7"),
    "mailto:team@example.com",
    "tel:+15555550100",
]
NORMALISED = {
    "https://bücher.example/": "https://xn--bcher-kva.example/",
    "  example.com/page ": "https://example.com/page",
    "example.com:8080/x": "https://example.com:8080/x",
    "https://example.com/a\r\nSet-Cookie: b": "https://example.com/aSet-Cookie:%20b",
    "mailto:a@example.com?subject=Grüße an": "mailto:a@example.com?subject=Gr%C3%BC%C3%9Fe%20an",
}


@pytest.mark.parametrize(
    ("typed", "location"),
    [(url, url) for url in KEPT] + [*NORMALISED.items()],
    ids=lambda u: u[:40],
)
def test_the_location_is_exactly_the_destination(site, typed, location):
    with site.connect() as connection:
        assert visit(connection, "/" + site.shorten(typed)["code"]) == (302, location)


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("not a url", "is not a URL"),
        ("hello", "is not a URL"),
        ("javascript:alert(1)", "never allowed"),
        ("", "empty"),
        pytest.param(URL.ljust(8193, "7"), "8192 bytes", id="too long"),
    ],
)
def test_a_bad_destination_is_refused_with_the_reason(api, unchanged, typed, reason):
    assert reason in refusal(api.post("/links", json={"url": typed}), 422)


def test_a_link_to_itself_is_refused(site, api):
    response = api.post("/links", json={"url": f"{site.url}/Round/", "code": "round"})
    assert "loop" in refusal(response, 422)


def test_a_redirect_is_not_cached_and_sets_no_cookie(site):
    response = site.visitor.get(site.shorten()["short_url"])
    assert response.headers["cache-control"] == "no-store"
    assert "set-cookie" not in response.headers


def test_a_retyped_code_redirects_and_counts(site):
    site.shorten(URL + "menu", code="menu")
    paths = ["/menu", "/menu/", "/menu.", "/menu)", "/Menu", "/MENU).", "/menu?fbclid=x"]
    with site.connect() as connection:
        for path in paths:
            assert visit(connection, path) == (302, URL + "menu"), path
    assert site.figures("menu") == (len(paths), 0)


@pytest.mark.parametrize("code", ["Fall-Sale", "지도", "setup.py", "👩‍🚀", "docs", "login"])
def test_a_custom_code_is_kept_as_typed_and_resolves(site, code):
    link = site.shorten(URL + "custom", code=code)
    assert link["short_url"] == f"{site.url}/{code}"
    assert site.visitor.get(link["short_url"]).headers["location"] == URL + "custom"


def test_a_decomposed_code_finds_the_composed_one(site):
    site.shorten(URL + "cafe", code="caf\u00e9")
    assert site.visitor.get("/cafe\u0301").headers["location"] == URL + "cafe"


@pytest.mark.parametrize(
    ("code", "reason"), [("a?b=1", "contain '?'"), ("api", "reserved"), ("robots.txt", "reserved")]
)
def test_a_code_that_could_not_be_served_is_refused_with_the_reason(api, code, reason):
    assert reason in refusal(api.post("/links", json={"url": URL, "code": code}), 422)


def test_a_code_works_at_once_after_it_was_missed(site):
    assert site.visitor.get("/latecomer").status_code == 404
    site.run("shorten", URL + "late", "--code", "latecomer")
    assert site.visitor.get("/latecomer").headers["location"] == URL + "late"


def test_heads_previews_and_prefetches_are_redirected_as_bots(site):
    link = site.shorten(reuse=False)
    responses = [
        site.visitor.head(link["short_url"]),
        site.visitor.get(link["short_url"], headers={"user-agent": "WhatsApp/2.0"}),
        site.visitor.get(link["short_url"], headers={"sec-purpose": "prefetch"}),
        site.send(f"GET /{link['code']} HTTP/1.1\r\nHost: x\r\n\r\n".encode()),
    ]
    assert [(one.status_code, one.headers["location"]) for one in responses] == [(302, URL)] * 4
    assert site.figures(link["code"]) == (0, 4)


@pytest.mark.parametrize(
    "tail", [b" \xff\xfe", b" x" * 7000, b' "\\'], ids=["bytes", "long", "quote"]
)
def test_a_person_with_an_odd_agent_is_counted(site, tail):
    link = site.shorten(reuse=False)
    response = site.visitor.get(link["short_url"], headers={"user-agent": BROWSER.encode() + tail})
    assert response.status_code == 302
    assert site.figures(link["code"]) == (1, 0)


def test_only_a_redirect_counts(site):
    link = site.shorten(reuse=False)
    site.run("expand", link["short_url"])
    assert site.visitor.post(link["short_url"]).status_code in (404, 405)
    assert site.figures(link["code"]) == (0, 0)


def test_a_visit_after_an_edit_gets_the_new_destination_and_both_count(site, api):
    link = site.shorten(URL + "old", reuse=False)
    assert site.visitor.get(link["short_url"]).headers["location"] == URL + "old"
    api.patch(f"/links/{link['code']}", json={"url": URL + "new"})
    assert site.visitor.get(link["short_url"]).headers["location"] == URL + "new"
    assert site.figures(link["code"]) == (2, 0)


def test_a_cached_link_is_410_from_the_moment_that_it_expires(site):
    link = site.shorten(ttl=2)
    assert site.visitor.get(link["short_url"]).status_code == 302
    time.sleep(max(0, datetime.fromisoformat(link["expires_at"]).timestamp() - time.time()) + 0.002)
    response = site.visitor.get(link["short_url"])
    assert response.status_code == 410
    assert "has expired" in Page(response).text
    assert site.figures(link["code"]) == (1, 0)


def test_no_visitor_address_reaches_the_disk(site):
    link = site.shorten(reuse=False)
    site.visitor.get(link["short_url"], headers={"x-forwarded-for": "203.0.113.9"})
    assert site.figures(link["code"]) == (1, 0)
    files = [path for path in site.folder.rglob("*") if path.suffix in (".hits", ".db", ".db-wal")]
    assert any(path.suffix == ".hits" for path in files)
    assert not any(b"203.0.113.9" in path.read_bytes() for path in files)


def test_an_edit_and_a_delete_by_the_cli_reach_both_workers(new_site):
    site = new_site().start("--workers", 2)
    site.run("shorten", URL + "old", "--code", "moving")
    with ExitStack() as stack:
        connections = []

        def open_another():
            connections.append(stack.enter_context(site.connect()))
            assert visit(connections[-1], "/moving") == (302, URL + "old")
            return sum(
                any(one.raddr for one in worker.net_connections()) for worker in site.workers()
            )

        def answers():
            return {visit(connection, "/moving") for connection in connections}

        # The deadlines below end long before a cached link is looked up again by itself.
        eventually(lambda: open_another() == 2)
        site.run("edit", "moving", "--url", URL + "new")
        eventually(lambda: answers() == {(302, URL + "new")}, 5)
        site.run("delete", "moving")
        eventually(lambda: answers() == {(410, None)}, 5)
