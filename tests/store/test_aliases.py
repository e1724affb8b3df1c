from linklet.base.codes import CodeKind
from linklet.models.link import LinkRecord, reuse_key
from linklet.store.protocols import LinkFilter
from linklet.store.record_types import CODES
from linklet.transfer.records import mirror, records
from tests.store.records import (
    add,
    add_alias,
    edit,
    one_more_visit,
    remove,
    remove_alias,
    rename,
    tombstone,
)
from tests.store.threads import at_once
from tests.support.waiting import NOON


def test_each_code_finds_the_one_link_and_follows_its_edits(store):
    key = reuse_key(1, "url")
    link = rename(store, add_alias(store, add(store, reuse_key=key), "Carte@go.example"), "Lunch")
    assert link.codes == ("Lunch", "menu", "Carte@go.example")
    feed = store.changes()
    link = edit(store, link, title="New")
    assert set(feed.poll()) == set(link.codes)
    for code in link.codes:
        assert [store.links.find(code)] == store.links.find_folded(code.lower()) == [link]
        assert add(store, code) is add(store, code.upper()) is None
    assert store.links.find_all(link.codes) == store.links.by_ids([link.id]) == [link]
    assert store.links.page(LinkFilter(words=["carte"]), None, 9) == [link]
    assert (store.links.reusable([key]), store.links.find(str(link.id))) == ({}, None)


def test_a_claim_that_loses_changes_no_code(store):
    other, left = add(store, "Taken"), remove(store, add(store, "Old"))
    stale = add_alias(store, add(store), "one")
    link = edit(store, stale, title="New")
    assert add_alias(store, stale, "two") is add_alias(store, stale, "OLD", replaces=left) is None
    assert add_alias(store, stale, "Old", replaces=left) is None
    for code in ("Taken", "taken", "Old", "old"):
        assert add_alias(store, link, code) is None
    assert store.links.find_all(["two", "taken", "old", "OLD"]) == []
    assert [store.links.find(code) for code in ("Taken", "Old", "menu")] == [other, left, link]
    assert store.links.find_folded("old") == [left]


def test_a_removed_code_leaves_a_tombstone_that_can_be_claimed(store):
    link = rename(store, add(store), "lunch")
    store.visit_totals.apply("batch", [link.id], one_more_visit)
    feed = store.changes()
    link, left = remove_alias(store, link, "menu")
    assert "menu" in feed.poll()
    assert (store.links.find("menu"), store.links.find("lunch")) == (left, link)
    link = add_alias(store, link, "menu", replaces=left)
    # The tombstone had this link's id, as the code has again.
    assert add(store, "menu", replaces=left) is None
    link, left = remove_alias(store, store.links.find("menu"), "menu")
    new = add(store, "Menu", replaces=left)
    store.tidy()
    assert store.links.find_folded("menu") == [new]
    assert store.visit_totals.get([link.id])


def test_a_removed_link_leaves_a_tombstone_for_each_code_and_frees_its_key(store):
    link = rename(store, add(store, "a@go.example", kind=CodeKind.SHORTEST), "menu")
    feed = store.changes()
    own, key = link.tombstones(remove(store, link, expired=True))
    assert set(feed.poll()) == set(link.codes)
    assert [store.links.find(code) for code in link.codes] == [own, key]
    assert store.links.by_ids([link.id]) == store.links.free_keys(NOON + 2, 9) == []
    assert store.links.free_keys(NOON + 2, 9, "go.example") == [key]
    assert store.links.remove([(link, tombstone(link))]) == [False]


def test_one_of_parallel_claims_wins_beside_a_sweep(store, other_store):
    links = [add(store, f"link{n}") for n in range(3)]

    def work(n):
        if n == 3:
            for _ in range(20):
                other_store.tidy()
            return
        for number in range(4):
            code = f"{('menu', 'Menu', 'menu')[n]}{number}"
            while not any(
                isinstance(one, LinkRecord) for one in store.links.find_folded(code.lower())
            ):
                left = next(iter(store.links.find_folded(code.lower())), None)
                left = None if isinstance(left, LinkRecord) else left
                add_alias(store, store.links.find(f"link{n}"), code, replaces=left)

    at_once(4, work)
    links = store.links.by_ids([link.id for link in links])
    won = {code: link for link in links for code in link.codes[1:]}
    assert sorted(map(str.lower, won)) == [f"menu{number}" for number in range(4)]
    assert {code: store.links.find(code) for code in won} == won


def test_a_shelf_is_brought_back_to_earlier_or_later_codes(store):
    table, states = store.bulk.table(CODES), [[]]

    def note(link):
        states.append(list(records(table)))
        return link

    link = note(rename(store, note(add_alias(store, note(add(store, "m")), "z")), "a"))
    note(remove(store, note(remove_alias(store, link, "m")[0])))
    for state in (states[n] for n in (3, 1, 4, 2, 5, 3, 0)):
        assert mirror(state, table, lambda record: None)
        assert (list(records(table)), table.count()) == (state, len(state))
        assert store.links.by_ids([link.id]) == list({one.link for one in state if one.link})
