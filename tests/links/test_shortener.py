from datetime import UTC, datetime

import pytest

from linklet.base import readable
from linklet.base.errors import CodesExhausted, Conflict, InvalidInput
from linklet.links.shortener import Shortened
from tests.store.threads import at_once
from tests.support.cast import ADMIN, OTHER_URL, OUTSIDER, OWNER, SITE, URL, listed, shorten


def test_a_new_link_is_readable_unlisted_and_never_expires(app):
    link = shorten(app, " example.com/page ")
    assert len(link.code) == 7
    assert readable.is_valid(link.code)
    assert (link.short_url, link.url) == (f"{SITE}/{link.code}", URL)
    assert link.created_at == datetime(2026, 12, 25, 12, tzinfo=UTC)
    assert (link.title, link.tags, link.public) == (None, [], False)
    assert (link.expires_at, link.ttl, link.visits, link.bots, link.shares) == (None, None, 0, 0, 0)


def test_options_are_tidied_and_read_back_as_they_were_shown(app, clock):
    clock.now += 0.1236
    link = shorten(app, title=" A\nmenu ", tags=["Food", "food", "x"], public=True, ttl="90s")
    assert (link.title, link.tags, link.public, link.ttl) == ("A menu", ["Food", "x"], True, 90)
    assert app.links.get(OWNER, link.code) == link


def test_settings_shape_the_link(open_app):
    app = open_app(
        base_url="https://example.com/s/", code_length=9, allowed_schemes="slack", max_url_bytes=64
    )
    link = shorten(app, "slack://open")
    assert (len(link.code), link.short_url) == (10, f"https://example.com/s/{link.code}")
    with pytest.raises(InvalidInput, match="64 bytes"):
        shorten(app, URL + "x" * 64)


def test_short_urls_follow_a_change_of_base_url(app, open_app):
    shorten(app, code="a")
    moved = open_app(base_url="https://example.net")
    assert moved.links.get(OWNER, "a").short_url == "https://example.net/a"


@pytest.mark.parametrize("code", ["Fall-Sale", "지도", "setup.py", "👩🏽\u200d🚀"])
def test_a_custom_code_is_kept_as_typed_and_resolves(app, code):
    link = shorten(app, code=code)
    assert link.code == code
    assert app.links.expand(code) == app.links.expand(link.short_url) == URL


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"url": "hello"}, "not a URL"),
        ({"code": "a?b=1"}, r"cannot contain '\?'"),
        ({"code": "api"}, "reserved"),
        ({"code": ""}, "empty"),
        ({"tags": ["ok", ""]}, "empty"),
        ({"title": "a\ud800"}, "title"),
        ({"expires_at": "2026-12-25T12:00:00Z"}, "has passed"),
        ({"colour": "red"}, "Unknown field"),
    ],
)
def test_a_refused_link_leaves_nothing(app, fields, reason):
    with pytest.raises(InvalidInput, match=reason):
        shorten(app, **fields)
    assert listed(app) == []


@pytest.mark.parametrize(("code", "reason"), [("Menu", r"taken\."), ("MENU", "taken by 'Menu'")])
def test_a_live_code_is_taken_in_any_case_even_for_an_admin(app, code, reason):
    shorten(app, code="Menu")
    with pytest.raises(Conflict, match=reason):
        shorten(app, OTHER_URL, ADMIN, code=code)
    assert app.links.expand("Menu") == URL


def test_20_parallel_creates_of_one_code_give_one_link_and_19_conflicts(app, open_app):
    apps = (app, open_app())
    results = at_once(20, lambda n: shorten(apps[n % 2], f"{URL}/{n}", code="menu"))
    [winner] = [result for result in results if not isinstance(result, Conflict)]
    assert list(app.links.every(ADMIN)) == [winner]


def test_20_parallel_creates_that_share_a_new_tag_all_succeed(app, open_app):
    apps = (app, open_app())
    links = at_once(20, lambda n: shorten(apps[n % 2], tags=["launch"]))
    assert len(listed(app, tag="launch")) == 20
    assert set(listed(app, tag="launch")) == {link.code for link in links}


def test_a_batch_gives_a_link_or_a_reason_for_each_item_in_order(app):
    items = [
        {"url": URL, "code": "a"},
        {"url": "hello"},
        {"url": OTHER_URL},
        {"url": OTHER_URL, "code": "A"},
        "not an object",
        {"url": URL, "code": "b"},
    ]
    results = app.shortener.shorten_all(OWNER, items)
    kinds = [Shortened, InvalidInput, Shortened, Conflict, InvalidInput, Shortened]
    assert list(map(type, results)) == kinds
    assert listed(app) == ["b", results[2].link.code, "a"]


def test_an_empty_batch_is_empty(app):
    assert app.shortener.shorten_all(OWNER, []) == []


def test_a_batch_of_1000_gives_each_url_its_own_code(app):
    urls = [f"{URL}/{n}" for n in range(1000)]
    results = app.shortener.shorten_all(OWNER, [{"url": url} for url in urls])
    assert [app.links.expand(result.link.code) for result in results] == urls


def test_a_full_code_space_is_a_clear_error_and_overwrites_nothing(open_app):
    app = open_app(code_length=1)
    results = app.shortener.shorten_all(OWNER, [{"url": f"{URL}/{n}"} for n in range(58)])
    links = [result.link for result in results if not isinstance(result, CodesExhausted)]
    assert 40 < len(links) < 58
    assert [app.links.expand(link.code) for link in links] == [link.url for link in links]
    assert "code_length 1" in str(next(r for r in results if isinstance(r, CodesExhausted)))


@pytest.fixture(params=["deleted", "expired"])
def ended_menu(request, app, clock):
    shorten(app, code="Menu", ttl=60, title="Old")
    if request.param == "deleted":
        app.links.delete(OWNER, "Menu")
    else:
        clock.now += 60


@pytest.mark.parametrize(("user", "code"), [(OWNER, "Menu"), (OWNER, "menu"), (ADMIN, "Menu")])
def test_an_ended_code_is_claimed_again_by_its_owner_or_an_admin(app, ended_menu, user, code):
    link = shorten(app, OTHER_URL, user, code=code)
    assert (link.code, link.title, link.expires_at) == (code, None, None)
    assert app.links.expand("Menu") == OTHER_URL
    assert listed(app) == [code]


@pytest.mark.parametrize("code", ["Menu", "menu"])
def test_an_ended_code_is_not_given_to_a_stranger(app, ended_menu, code):
    before = app.store.links.find("Menu")
    with pytest.raises(Conflict, match="someone else's"):
        shorten(app, OTHER_URL, OUTSIDER, code=code)
    assert app.store.links.find("Menu") == before


def test_a_refused_claim_leaves_the_ended_link_as_it_was(app, ended_menu):
    before = app.store.links.find("Menu")
    with pytest.raises(InvalidInput, match="loop"):
        shorten(app, f"{SITE}/Menu", code="Menu")
    assert app.store.links.find("Menu") == before


def test_one_of_many_parallel_claims_of_an_ended_code_wins(app, ended_menu):
    results = at_once(10, lambda n: shorten(app, f"{URL}/{n}", code="Menu"))
    [winner] = [result for result in results if not isinstance(result, Conflict)]
    assert app.links.expand("Menu") == winner.url
