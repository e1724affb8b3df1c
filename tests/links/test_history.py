"""A link's history, and going back."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from linklet import InvalidInput, NotFound, StoreError
from linklet.base.times import DAY, HOUR, to_datetime
from linklet.links.health import with_fetched
from linklet.store.record_types import VERSIONS
from tests.support.cast import (
    ADMIN,
    OTHER_URL,
    OUTSIDER,
    OWNER,
    URL,
    say,
    shorten,
    update,
    use_visits,
    with_members,
)

pytestmark = pytest.mark.usefixtures("quick_hashes")
on_one_store = pytest.mark.parametrize("store_address", ["sqlite"], indirect=True)


def story(app, code="menu"):
    """Each later version's changes, oldest first."""
    versions = list(app.versions.every(OWNER, code))[-2::-1]
    return [{one.field: (one.before, one.after) for one in version.changes} for version in versions]


def kept(app):
    return app.store.bulk.table(VERSIONS).read(None, 100)


def test_every_edit_is_a_version_with_who_and_when(app, clock):
    made = shorten(with_members(app), code="menu", tags=["food"]).created_at
    clock.now += HOUR
    update(app, "menu", url=OTHER_URL, title="Lunch")
    clock.now += HOUR
    update(app, "menu", ADMIN, public=True, tags=[])
    versions = app.versions.page(OWNER, "menu").items
    assert [(one.number, one.by, one.at, one.is_current) for one in versions] == [
        (3, "admin", to_datetime(clock()), True),
        (2, "owner", to_datetime(clock() - HOUR), False),
        (1, "owner", made, False),
    ]
    assert story(app) == [
        {"url": (URL, OTHER_URL), "title": (None, "Lunch")},
        {"tags": (["food"], None), "public": (False, True)},
    ]
    assert {one.field: one.after for one in versions[2].changes}["url"] == URL


def test_restoring_brings_back_every_field_as_a_new_version(app, clock):
    fields = {"title": "Lunch", "tags": ["food"], "ttl": DAY, "mode": "panel", "max_visits": 3}
    first = shorten(app, code="menu", **fields)
    later = {"starts_at": to_datetime(clock() + HOUR), "fallback_url": URL + "/over"}
    update(app, "menu", url=OTHER_URL, public=True, disabled=True, **later)
    last = update(app, "menu", **dict.fromkeys(fields))
    assert app.editor.restore(OWNER, "menu", 1) == first
    assert app.links.expand("menu") == URL
    assert app.editor.restore(OWNER, "menu", 3) == last
    assert app.editor.restore(OWNER, "menu", 5) == last
    assert len(story(app)) == 4


@on_one_store
def test_what_is_nobodys_edit_is_no_version_and_outlives_a_restore(app):
    shorten(with_members(app), code="menu", public=True, tags=["food"])
    app.links.amend(app.links.record(OWNER, "menu"), lambda old: with_fetched(old, "Page", True))
    say(app, "Tasty [lunch]", user=OUTSIDER)
    update(app, "menu", url=URL)
    assert story(app) == []
    update(app, "menu", tags=["lunch", "print"])
    assert story(app) == [{"tags": (["food"], ["print"])}]
    restored = app.editor.restore(OWNER, "menu", 1)
    assert (restored.tags, restored.title) == (["food", "lunch"], "Page")


@on_one_store
def test_a_password_is_noted_but_never_kept_or_restored(app):
    shorten(app, code="menu")
    update(app, "menu", password="first", url=OTHER_URL)
    hashed = app.links.record(OWNER, "menu").restrictions.password_hash
    update(app, "menu", password="second")
    assert app.editor.restore(OWNER, "menu", 1).protected
    update(app, "menu", password=None)
    assert not app.editor.restore(OWNER, "menu", 2).protected
    noted = [changes.get("password") for changes in story(app)]
    assert noted == [(None, "set"), ("set", "changed"), None, ("set", None), None]
    assert hashed.rpartition("$")[2] not in str(kept(app))


@on_one_store
def test_a_restore_neither_ends_a_link_by_a_past_expiry_nor_refills_its_visits(app, clock):
    shorten(app, code="menu", ttl=HOUR, max_visits=3)
    extended = update(app, "menu", ttl=DAY, url=OTHER_URL, max_visits=9)
    use_visits(app, "menu", 2)
    clock.now += 2 * HOUR
    restored = app.editor.restore(OWNER, "menu", 1)
    assert (restored.url, restored.expires_at) == (URL, extended.expires_at)
    assert restored.visits_left == 1


@on_one_store
def test_a_restore_is_checked_like_any_edit(app):
    shorten(app, code="menu")
    update(app, "menu", url=OTHER_URL)
    app.blocklist.block(ADMIN, "example.com")
    with pytest.raises(InvalidInput, match="blocked"):
        app.editor.restore(OWNER, "menu", 1)
    for number in (0, 3, 10**30):
        with pytest.raises(NotFound, match="only 1 to 2"):
            app.editor.restore(OWNER, "menu", number)
    with pytest.raises(NotFound, match="no link"):
        app.editor.restore(OUTSIDER, "menu", 1)
    assert story(app) == [{"url": (URL, OTHER_URL)}]


def test_parallel_edits_form_one_chain_across_pages(app):
    shorten(app, code="menu")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: update(app, "menu", title=str(number)), range(12)))
    titles = [changes["title"] for changes in story(app)]
    assert sorted(int(after) for _, after in titles) == list(range(12))
    assert [before for before, _ in titles] == [None] + [after for _, after in titles[:-1]]
    for limit in (1, 4, 13):
        page, paged = app.versions.page(OWNER, "menu", limit), []
        while paged.extend(page.items) or page.next_cursor:
            page = app.versions.page(OWNER, "menu", limit, page.next_cursor)
        assert paged == list(app.versions.every(OWNER, "menu"))


@on_one_store
def test_an_edit_that_was_cut_short_leaves_no_trace(app, monkeypatch):
    def fail(old, new, event):
        raise StoreError("The store is down.")

    shorten(app, code="menu")
    with monkeypatch.context() as patch:
        patch.setattr(app.store.links, "update", fail)
        with pytest.raises(StoreError):
            update(app, "menu", title="Lost")
    assert story(app) == []
    update(app, "menu", title="Kept")
    assert story(app) == [{"title": (None, "Kept")}]


def test_versions_go_with_their_link(app):
    shorten(app, code="menu")
    update(app, "menu", title="Lunch")
    [version] = kept(app)
    app.links.delete(OWNER, "menu")
    app.trash.empty(OWNER)
    app.store.versions.keep(version)
    assert kept(app) == []
    shorten(app, code="menu")
    assert story(app) == []


def test_going_back_past_a_limit_is_previewed_and_keeps_the_count_of_used_visits(app):
    shorten(app, code="menu")
    update(app, "menu", max_visits=3)
    use_visits(app, "menu", 2)
    preview = app.versions.restore_preview(app.links.record(OWNER, "menu"), 1)
    assert [(one.field, one.before, one.after) for one in preview] == [("max_visits", 3, None)]
    assert app.editor.restore(OWNER, "menu", 1).max_visits is None
    assert app.editor.restore(OWNER, "menu", 2).visits_left == 1


@pytest.mark.parametrize(("first", "second"), [(None, True), (None, False), (False, None)])
def test_going_back_tells_an_unset_confirm_from_one_that_is_off(app, first, second):
    was_on = shorten(with_members(app), code="menu", max_visits=1, confirm=first).confirm
    update(app, "menu", confirm=second)
    [change] = app.versions.restore_preview(app.links.record(OWNER, "menu"), 1)
    assert (change.field, change.before, change.after) == ("confirm", second, first)
    assert app.editor.restore(OWNER, "menu", 1).confirm == was_on
