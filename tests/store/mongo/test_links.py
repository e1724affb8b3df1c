"""Changes of several writes, cut short after each of them."""

from itertools import count

import pytest

from linklet.base.code_schemes import hash_code
from linklet.base.codes import CodeKind
from linklet.base.errors import StoreError
from linklet.models.link import LinkRecord, reuse_key
from tests.store.records import (
    add,
    add_alias,
    edit,
    one_more_visit,
    remove,
    remove_alias,
    tombstone,
)
from tests.store.threads import at_once
from tests.support.cast import OTHER_URL, OWNER, URL, shorten, update

KEY = reuse_key(1, URL)


@pytest.fixture
def cuts(mongod):
    """Yields a number and a function that runs a change with that many writes allowed, until a
    change gets through whole."""

    def each():
        finished = []

        def cut_short(change, *arguments, **fields):
            with mongod.server.refusing_writes(after=step):
                try:
                    finished.append(change(*arguments, **fields))
                except StoreError:
                    return

        for step in count():
            yield step, cut_short
            if finished:
                assert step > 1
                return

    return each()


def test_a_custom_code_ends_up_whole_or_free(store, cuts):
    for n, cut_short in cuts:
        cut_short(add, store, f"Menu{n}")
        store.tidy()
        link = store.links.find(f"Menu{n}") or add(store, f"Menu{n}")
        assert store.links.find_folded(f"menu{n}") == [link]
        assert add(store, f"MENU{n}") is None


def test_an_edit_makes_a_half_made_link_whole(store, cuts):
    for n, cut_short in cuts:
        cut_short(add, store, f"Menu{n}")
        link = edit(store, store.links.find(f"Menu{n}") or add(store, f"Menu{n}"), title="New")
        assert store.links.find_folded(f"menu{n}") == [link]


def test_a_claim_that_would_have_lost_does_not_stay_beside_the_winner(store, cuts):
    for n, cut_short in cuts:
        winner = add(store, f"menu{n}")
        cut_short(add, store, f"MENU{n}", url=OTHER_URL)
        store.tidy()
        assert store.links.find(f"MENU{n}") is None
        assert store.links.find_folded(f"menu{n}") == [winner]


@pytest.mark.parametrize("spelling", ["Menu", "menu"])
def test_a_code_that_is_claimed_again_is_never_free_for_a_stranger(store, cuts, spelling):
    for n, cut_short in cuts:
        left = remove(store, add(store, f"Menu{n}"))
        cut_short(add, store, f"{spelling}{n}", replaces=left)
        assert store.links.find_all([f"Menu{n}", f"menu{n}"])
        store.tidy()
        [holder] = store.links.find_all([f"Menu{n}", f"menu{n}"])
        assert store.links.find_folded(f"menu{n}") == [holder]
        assert isinstance(holder, LinkRecord) or add(store, f"{spelling}{n}", replaces=left)


def test_a_claim_in_another_case_that_loses_leaves_the_tombstone(store):
    left = remove(store, add(store, "Menu"))
    add(store, "menu", kind=CodeKind.DENSE, reuse_key=KEY)
    assert add(store, "menu", replaces=left) is None
    assert add(store, "MENU", replaces=left, reuse_key=KEY) is None
    assert store.links.find("MENU") is None
    assert store.links.find_folded("menu") == [left]


def test_a_sweep_beside_creates_takes_no_link_that_won(store, other_store):
    def work(n):
        if n < 2:
            return [other_store.tidy() for _ in range(100)]
        return [add(store, f"{('menu', 'Menu', 'MENU')[n - 2]}{i}") for i in range(40)]

    for results in zip(*at_once(5, work)[2:], strict=True):
        [winner] = filter(None, results)
        assert store.links.find_folded(winner.code.lower()) == [winner]


@pytest.mark.parametrize("codes", ["readable", "hash", "shortest"])
def test_a_repeated_create_gives_a_link_that_is_reused_from_then_on(open_app, cuts, codes):
    app = open_app(codes=codes)
    for n, cut_short in cuts:
        url = f"{URL}{n}"
        cut_short(shorten, app, url)
        code = shorten(app, url).code
        app.store.tidy()
        assert app.links.expand(code) == url
        assert shorten(app, url).code == code
        assert codes != "hash" or code == hash_code(url, 0, length=6)


def test_a_half_made_link_is_not_reused_through_another_keys_stale_entry(mongod, store, cuts):
    stale = reuse_key(2, URL)
    for n, cut_short in cuts:
        key = reuse_key(1, f"{URL}{n}")
        entry = {"code": f"a{n}", "link_id": 1}
        mongod.database.reuse_keys.replace_one({"_id": stale}, entry, upsert=True)
        cut_short(add, store, f"a{n}", kind=CodeKind.DENSE, reuse_key=key)
        assert store.links.reusable([stale, key]) == store.links.reusable([key])


def test_an_edit_that_drops_a_reuse_key_frees_it_or_changes_nothing(store, cuts):
    for n, cut_short in cuts:
        key = reuse_key(n, URL)
        old = add(store, f"old{n}", reuse_key=key)
        cut_short(edit, store, old, url=OTHER_URL, reuse_key=None)
        if store.links.find(old.code) == old:
            assert store.links.reusable([key]) == {key: old}
        else:
            assert store.links.reusable([key]) == {}
            assert add(store, f"new{n}", reuse_key=key)


@pytest.mark.parametrize("is_claimed_again", [False, True])
def test_a_removal_is_finished_or_changes_nothing(store, cuts, is_claimed_again):
    for n, cut_short in cuts:
        key = reuse_key(n, URL)
        link = add(store, f"menu{n}", reuse_key=key)
        store.visit_totals.apply(f"batch{n}", [link.id], one_more_visit)
        feed = store.changes()
        cut_short(store.links.remove, [(link, tombstone(link))])
        if store.links.find(link.code) == link:
            assert store.visit_totals.get([link.id])
            continue
        if is_claimed_again:
            assert add(store, link.code, replaces=tombstone(link))
        store.tidy()
        assert link.code in feed.poll()
        assert store.visit_totals.get([link.id]) == {}
        assert add(store, f"next{n}", reuse_key=key)


def test_parallel_creates_of_one_url_all_get_its_first_hash(open_app):
    apps = [open_app(codes="hash"), open_app(codes="hash")]
    for url in (f"{URL}{n}" for n in range(20)):
        links = at_once(6, lambda n, url=url: apps[n % 2].shortener.shorten(OWNER, {"url": url}))
        assert {one.link.code for one in links} == {hash_code(url, 0, length=6)}


@pytest.mark.parametrize("is_tidied", [False, True])
def test_a_rename_is_whole_or_can_be_repeated(app, cuts, is_tidied):
    for n, cut_short in cuts:
        old, new = shorten(app, f"{URL}{n}").code, f"New{n}"
        cut_short(update, app, old, code=new)
        if is_tidied:
            app.store.tidy()
        [link] = [one for one in app.links.every(OWNER) if one.url == f"{URL}{n}"]
        assert [link.code, *link.aliases] in ([old], [new, old])
        assert isinstance(app.store.links.find(new), LinkRecord) == (link.code == new)
        assert update(app, old, code=new).aliases == [old]
        assert app.links.expand(old) == app.links.expand(new.lower()) == link.url


def test_an_alias_that_would_have_lost_does_not_stay_beside_the_winner(store, cuts):
    for n, cut_short in cuts:
        winner = add(store, f"menu{n}")
        cut_short(add_alias, store, add_alias(store, add(store, f"a{n}"), f"b{n}"), f"MENU{n}")
        store.tidy()
        assert store.links.find(f"MENU{n}") is None
        assert store.links.find_folded(f"menu{n}") == [winner]


@pytest.mark.parametrize("is_whole_link", [False, True])
def test_the_end_of_an_alias_is_finished_or_changes_nothing(mongod, store, cuts, is_whole_link):
    for n, cut_short in cuts:
        link = add_alias(store, add(store, f"menu{n}"), f"alias{n}")
        left, feed = link.tombstones(tombstone(link))[1], store.changes()
        if is_whole_link:
            cut_short(store.links.remove, [(link, tombstone(link))])
        else:
            cut_short(remove_alias, store, link, left.code)
        if (holder := store.links.find(left.code)) == link:
            continue
        assert not isinstance(holder, LinkRecord)
        store.tidy()
        assert left.code in feed.poll()
        assert store.links.find(left.code) == left
        assert mongod.database.links.find_one({"unswept": {"$exists": True}}) is None
