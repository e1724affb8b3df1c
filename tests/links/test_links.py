from datetime import UTC, datetime

import pytest

from linklet.base.errors import Gone, InvalidInput, NotFound
from tests.store.threads import at_once
from tests.support.cast import ADMIN, OTHER_URL, OUTSIDER, OWNER, URL, listed, shorten, update


def shorten_many(app, count):
    """The codes, newest first."""
    items = [{"url": URL, "code": f"link{n}"} for n in range(count)]
    return [result.link.code for result in app.shortener.shorten_all(OWNER, items)][::-1]


def test_managing_a_link_takes_its_exact_code_or_short_url(app):
    link = shorten(app, code="café")
    assert app.links.get(OWNER, "cafe\u0301") == app.links.get(ADMIN, link.short_url) == link
    for typed in ("Café", "café.", "", "\ud800"):
        with pytest.raises(NotFound):
            app.links.delete(OWNER, typed)


def test_someone_elses_link_is_not_found_and_not_changed(app):
    link = shorten(app, code="menu")
    for call in (
        lambda: app.links.get(OUTSIDER, "menu"),
        lambda: update(app, "menu", OUTSIDER, url=OTHER_URL),
        lambda: app.links.delete(OUTSIDER, "menu"),
    ):
        with pytest.raises(NotFound, match="There is no link 'menu'"):
            call()
    assert app.links.get(OWNER, "menu") == link


def test_users_list_their_own_links_and_admins_all(app):
    shorten(app, code="mine", tags=["work"])
    shorten(app, user=OUTSIDER, code="theirs", tags=["work"])
    assert listed(app, OWNER) == listed(app, OWNER, query="example", tag="work") == ["mine"]
    assert listed(app, ADMIN) == ["theirs", "mine"]


def test_search_and_tag_narrow_the_list_ignoring_case(app):
    shorten(app, code="a", title="Annual report", tags=["Work"])
    shorten(app, OTHER_URL, code="b", title="Weather report")
    assert listed(app, query="REP") == ["b", "a"]
    assert listed(app, query=OTHER_URL) == listed(app, query="report weath") == ["b"]
    assert listed(app, tag=" WORK ") == listed(app, query="report", tag="work") == ["a"]


def test_the_last_page_has_no_cursor_even_when_it_is_full(app):
    codes = shorten_many(app, 4)
    first = app.links.page(OWNER, limit=2)
    last = app.links.page(OWNER, limit=2, cursor=first.next_cursor)
    assert [link.code for link in first.items + last.items] == codes
    assert last.next_cursor is None


def test_a_cursor_holds_its_place_while_links_come_and_go(app):
    codes = shorten_many(app, 5)
    cursor = app.links.page(OWNER, limit=2).next_cursor
    shorten(app)
    app.links.delete(OWNER, codes[1])
    update(app, codes[3], title="Edited")
    assert [link.code for link in app.links.page(OWNER, cursor=cursor).items] == codes[2:]


def test_every_reads_past_the_first_page_with_its_filter(app):
    shorten(app, code="other")
    codes = shorten_many(app, 120)
    assert len(app.links.page(OWNER).items) == 50
    assert listed(app, query="link") == codes


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("limit", 0),
        ("limit", 1001),
        ("cursor", "-1"),
        ("cursor", "0x1"),
        ("cursor", "f" * 40),
        ("tag", "a\0"),
    ],
)
def test_a_bad_page_request_names_its_parameter(app, name, value):
    with pytest.raises(InvalidInput, match=f"^{name}: "):
        app.links.page(OWNER, **{name: value})


def test_an_edit_changes_only_what_it_names(app, clock):
    old = shorten(app, code="menu", title="Menu", tags=["food"], public=True, ttl=60)
    clock.now += 10
    new = update(app, "menu", url="example.org/other")
    assert (new.url, new.title, new.tags, new.public) == (OTHER_URL, "Menu", ["food"], True)
    assert (new.created_at, new.expires_at, new.ttl) == (old.created_at, old.expires_at, 50)
    assert app.links.get(OWNER, "menu") == new


@pytest.mark.parametrize("expiry", ["ttl", "expires_at"])
def test_none_clears_a_field(app, expiry):
    shorten(app, code="menu", title="Menu", tags=["food"], public=True, ttl=60)
    link = update(app, "menu", title=None, tags=None, public=None, **{expiry: None})
    assert (link.title, link.tags, link.public, link.expires_at) == (None, [], False, None)


@pytest.mark.parametrize("bad", [{"url": None}, {"url": "javascript:1"}, {"tags": ["a,b"]}])
def test_an_edit_with_one_bad_field_changes_nothing(app, bad):
    link = shorten(app, code="menu")
    with pytest.raises(InvalidInput):
        update(app, "menu", title="New", **bad)
    assert app.links.get(OWNER, "menu") == link


def test_an_admins_edit_keeps_the_owner_and_the_figures(app):
    shorten(app)
    link = shorten(app)
    update(app, link.code, ADMIN, title="New")
    assert app.links.get(OWNER, link.code).shares == 1


def test_parallel_edits_of_different_fields_all_last(app):
    edits = [{"url": OTHER_URL}, {"title": "New"}, {"tags": ["a"]}, {"public": True}, {"ttl": 60}]
    shorten(app, code="menu")
    at_once(len(edits), lambda n: update(app, "menu", **edits[n]))
    link = app.links.get(OWNER, "menu")
    assert [link.url, link.title, link.tags, link.public, link.ttl] == [
        OTHER_URL,
        "New",
        ["a"],
        True,
        60,
    ]


def test_a_deleted_link_cannot_be_listed_edited_or_deleted_again(app):
    link = shorten(app, code="menu")
    assert app.links.delete(OWNER, link.short_url).code == "menu"
    assert listed(app) == []
    for call in (lambda: update(app, "menu", title="x"), lambda: app.links.delete(OWNER, "menu")):
        with pytest.raises(NotFound, match="was deleted"):
            call()


def test_a_link_claimed_again_starts_with_no_figures(app):
    shorten(app)
    code = shorten(app).code
    app.links.delete(OWNER, code)
    shorten(app, code=code)
    assert app.links.get(OWNER, code).shares == 0


def test_a_link_works_until_the_moment_it_expires(app, clock):
    link = shorten(app, code="menu", ttl=60)
    assert link.expires_at == datetime(2026, 12, 25, 12, 1, tzinfo=UTC)
    clock.now += 59.9995
    assert (app.links.expand("menu"), app.links.get(OWNER, "menu").ttl) == (URL, 1)
    clock.now = link.expires_at.timestamp()
    with pytest.raises(Gone, match="has expired"):
        app.links.expand("menu")


def test_an_expired_link_can_be_seen_and_renewed(app, clock):
    shorten(app, code="menu", ttl=60)
    clock.now += 3600
    assert [link.ttl for link in app.links.every(OWNER)] == [0]
    assert update(app, "menu", ttl="1h").ttl == 3600
    assert app.links.expand("menu") == URL
