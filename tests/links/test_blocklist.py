import pytest

from linklet.base.errors import Conflict, Forbidden, Gone, InvalidInput, NotFound
from linklet.links import blocklist
from tests.support.cast import ADMIN, OTHER_URL, OWNER, URL, listed, shorten, update
from tests.support.waiting import NOON, eventually
from tests.transfer.sample import visit


def test_new_links_reuse_and_edits_to_a_blocked_host_are_refused(app):
    shorten(app)
    shorten(app, OTHER_URL, code="other")
    app.blocklist.block(ADMIN, "Example.com.")
    for attempt in (
        lambda: shorten(app),
        lambda: shorten(app, "www.example.com/new", ADMIN),
        lambda: update(app, "other", url=URL),
    ):
        with pytest.raises(InvalidInput, match=r"Links to 'example\.com' are blocked"):
            attempt()
    assert app.links.expand("other") == OTHER_URL


def test_a_link_stops_and_comes_back_and_its_owner_can_mend_it(app):
    for code in ("menu", "mended"):
        shorten(app, code=code, public=True)
    app.blocklist.block(ADMIN, URL)
    with pytest.raises(Gone, match="blocked"):
        app.links.expand("Menu.")
    assert app.links.public_record("menu") is None
    assert "menu" in listed(app, OWNER)
    update(app, "mended", url=OTHER_URL)
    assert app.links.expand("mended") == OTHER_URL
    app.blocklist.unblock(ADMIN, "EXAMPLE.com")
    assert app.links.expand("menu") == URL


def test_a_cache_follows_another_processs_block_and_unblock(app, open_app):
    shorten(app, code="menu")
    resolver, other = app.new_resolver(), open_app()
    resolver.resolve("menu", NOON)
    resolver.follow_changes()
    assert resolver.cached("menu", NOON)

    other.blocklist.block(ADMIN, "example.com")
    resolver.follow_changes()
    assert resolver.stale("menu", NOON) is None
    assert resolver.resolve_exact(["menu"], NOON) == {}
    with pytest.raises(Gone, match="blocked"):
        resolver.resolve("menu", NOON)

    other.blocklist.unblock(ADMIN, "example.com")
    resolver.follow_changes()
    assert resolver.resolve("menu", NOON).url == URL


def test_a_process_with_no_cache_follows_too(app, open_app):
    assert not app.blocklist.blocks(URL)
    open_app().blocklist.block(ADMIN, "example.com")
    eventually(lambda: app.blocklist.blocks(URL))


def test_rankings_leave_out_blocked_links_and_the_tags_that_only_they_have(app):
    shorten(app, OTHER_URL, code="kept", tags=["both"], public=True)
    shorten(app, code="spam", tags=["both", "pills"], public=True)
    visit(app, "kept")
    visit(app, "spam", 5)
    app.aggregator.drain()

    def ranked():
        codes = {link.code for link in app.ranking.links("day", 10)}
        return codes, {tag.name for tag in app.ranking.tags("day", 10)}

    app.blocklist.block(ADMIN, "example.com")
    assert ranked() == ({"kept"}, {"both"})
    app.blocklist.unblock(ADMIN, "example.com")
    assert ranked() == ({"spam", "kept"}, {"both", "pills"})


def test_the_list_is_newest_first_and_bounded_and_a_repeat_changes_nothing(app, clock, monkeypatch):
    monkeypatch.setattr(blocklist, "MAX_BLOCKED_HOSTS", 2)
    first = app.blocklist.block(ADMIN, "a.example")
    clock.now += 1
    second = app.blocklist.block(ADMIN, "b.example")
    assert app.blocklist.block(ADMIN, "A.example") == first
    with pytest.raises(Conflict, match="limit is 2"):
        app.blocklist.block(ADMIN, "c.example")
    assert app.blocklist.list(ADMIN) == [second, first]


def test_unblocking_what_is_not_listed_says_why(app):
    app.blocklist.block(ADMIN, "example.com")
    with pytest.raises(NotFound, match="not blocked"):
        app.blocklist.unblock(ADMIN, "example.org")
    with pytest.raises(NotFound, match=r"as part of 'example\.com'"):
        app.blocklist.unblock(ADMIN, "www.example.com")


def test_only_an_admin_sees_or_changes_the_list(app):
    block = app.blocklist.block(ADMIN, "example.com")
    for attempt in (
        lambda: app.blocklist.block(OWNER, "example.org"),
        lambda: app.blocklist.unblock(OWNER, "example.com"),
        lambda: app.blocklist.list(OWNER),
    ):
        with pytest.raises(Forbidden):
            attempt()
    assert app.blocklist.list(ADMIN) == [block]
