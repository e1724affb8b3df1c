import pytest

from linklet.base.errors import Gone, NotFound, StoreError
from tests.support.cast import OTHER_URL, OWNER, URL, shorten, update
from tests.support.waiting import NOON, eventually


@pytest.fixture
def resolver(app):
    """A cache that holds `menu`, which expires in an hour."""
    shorten(app, code="menu", ttl=3600)
    resolver = app.new_resolver()
    assert resolver.cached("menu", NOON) is None
    resolver.resolve("menu", NOON)
    return resolver


def follow_until_forgotten(resolver, code):
    eventually(lambda: resolver.follow_changes() or resolver.cached(code, NOON) is None)


def test_a_route_is_cached_for_a_minute(app, resolver):
    route = resolver.cached("menu", NOON + 59.9)
    assert (route.link_id, route.url) == (app.store.links.find("menu").id, URL)
    assert resolver.cached("menu", NOON + 60) is None


def test_a_forgiven_spelling_resolves_but_is_not_cached(resolver):
    assert resolver.resolve("Menu.", NOON).url == URL
    assert resolver.cached("Menu.", NOON) is None


def test_a_new_link_works_at_once_after_a_miss(resolver, open_app):
    with pytest.raises(NotFound):
        resolver.resolve("new", NOON)
    shorten(open_app(), OTHER_URL, code="new")
    assert resolver.resolve("new", NOON).url == OTHER_URL


def test_a_cached_link_ends_on_time(resolver):
    resolver.resolve("menu", NOON + 3590)
    assert resolver.cached("menu", NOON + 3599.9).url == URL
    assert resolver.cached("menu", NOON + 3600) is None
    with pytest.raises(Gone, match="expired"):
        resolver.resolve("menu", NOON + 3600)


def test_a_change_in_this_process_needs_no_poll(app, resolver):
    update(app, "menu", url=OTHER_URL)
    assert resolver.cached("menu", NOON) is None
    assert resolver.resolve("menu", NOON).url == OTHER_URL
    app.links.delete(OWNER, "menu")
    assert resolver.cached("menu", NOON) is None


def test_the_cache_follows_another_processs_edit_and_keeps_the_rest(app, resolver, open_app):
    shorten(app, code="kept")
    resolver.resolve("kept", NOON)
    update(open_app(), "menu", url=OTHER_URL)
    assert resolver.cached("menu", NOON).url == URL
    follow_until_forgotten(resolver, "menu")
    assert resolver.resolve("menu", NOON).url == OTHER_URL
    assert resolver.cached("kept", NOON).url == URL


def test_the_cache_follows_another_processs_delete(resolver, open_app):
    open_app().links.delete(OWNER, "menu")
    follow_until_forgotten(resolver, "menu")
    with pytest.raises(Gone, match="deleted"):
        resolver.resolve("menu", NOON)


def test_the_cache_is_bounded_and_keeps_the_latest(open_app):
    app = open_app(cache_mb=1)
    url, codes = f"{URL}#{'7' * 8000}", [f"link{n}" for n in range(300)]
    app.shortener.shorten_all(OWNER, [{"url": url, "code": code} for code in codes])
    resolver = app.new_resolver()
    for code in codes:
        resolver.resolve(code, NOON)
    cached = [code for code in codes if resolver.cached(code, NOON)]
    assert 1 << 18 < len(cached) * len(url) <= 1 << 20
    assert cached == codes[-len(cached) :]
    for code in cached:
        resolver.forget(code)
        assert resolver.cached(code, NOON) is None


def test_a_stale_route_is_not_served_while_the_store_is_up(resolver, open_app):
    update(open_app(), "menu", url=OTHER_URL)
    assert resolver.resolve("menu", NOON + 60).url == OTHER_URL


def test_a_stale_route_is_served_while_the_store_is_down_until_it_expires(app, resolver):
    app.store.close()
    assert resolver.resolve("menu", NOON + 3599).url == URL
    with pytest.raises(StoreError):
        resolver.resolve("menu", NOON + 3600)


def test_an_uncached_code_is_a_store_error_while_the_store_is_down(app, resolver):
    app.store.close()
    with pytest.raises(StoreError):
        resolver.resolve("unknown", NOON)


def test_an_outage_does_not_revive_a_link_that_was_seen_deleted(app, resolver, open_app):
    open_app().links.delete(OWNER, "menu")
    with pytest.raises(Gone):
        resolver.resolve("menu", NOON + 60)
    app.store.close()
    with pytest.raises(StoreError):
        resolver.resolve("menu", NOON + 61)
