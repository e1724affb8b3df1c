from msgspec.structs import replace

from linklet.base.codes import CodeKind
from linklet.store.protocols import Expired
from tests.store.records import add, add_many, edit, remove, tombstone
from tests.support.waiting import NOON


def freed(store, code, free_at):
    link = add(store, code, kind=CodeKind.SHORTEST)
    left = replace(tombstone(link), free_at=free_at)
    assert store.links.remove([(link, left)]) == [True]
    return left


def test_expired_links_are_those_that_ended_by_a_moment(store):
    ends = {"past": NOON - 1, "now": NOON, "later": NOON + 0.001, "never": None}
    links = [add(store, code, expires_at=end) for code, end in ends.items()]
    assert set(store.links.expired(Expired(NOON), 9)) == set(links[:2])
    assert len(store.links.expired(Expired(NOON), 1)) == 1


def test_a_link_that_was_extended_or_removed_is_no_longer_expired(store):
    edit(store, add(store, "a", expires_at=NOON), expires_at=NOON + 1)
    edit(store, add(store, "b", expires_at=NOON), expires_at=None)
    remove(store, add(store, "c", expires_at=NOON))
    assert store.links.expired(Expired(NOON), 9) == []


def test_a_batch_of_removals_answers_each_in_its_place(store):
    links = add_many(store, 4)
    changed = edit(store, links[1], title="New")
    earlier = remove(store, links[2])
    left = [tombstone(link, expired=True) for link in links]
    assert store.links.remove(list(zip(links, left, strict=True))) == [True, False, False, True]
    store.tidy()
    holders = store.links.find_all([*(link.code for link in links), "LINK0", "unknown"])
    assert sorted(holders, key=lambda one: one.code) == [left[0], changed, earlier, left[3]]


def test_free_keys_come_shortest_and_earliest_first(store, other_store):
    left = {code: freed(store, code, NOON) for code in ("ba", "0", "aZ", "B", "aaa", "z")}
    in_order = [left[code] for code in ("z", "B", "0", "aZ", "ba", "aaa")]
    assert other_store.links.free_keys(NOON, 9) == in_order
    assert store.links.free_keys(NOON, 2) == in_order[:2]


def test_a_key_is_free_from_its_time_until_it_is_claimed(store):
    remove(store, add(store, "a"))
    left = freed(store, "b", NOON + 60)
    assert store.links.free_keys(NOON + 59.999, 9) == []
    assert store.links.free_keys(NOON + 60, 9) == [left] == [store.links.find("b")]
    successor = add(store, "b", replaces=left)
    assert store.links.free_keys(NOON + 60, 9) == []
    remove(store, successor)
    assert store.links.free_keys(NOON + 60, 9) == []


def test_a_key_stays_free_when_its_claim_loses(store):
    add(store, "other", reuse_key=b"key")
    left = freed(store, "a", NOON)
    assert store.links.free_keys(NOON, 9) == [left]
    assert add(store, "a", kind=CodeKind.SHORTEST, replaces=left, reuse_key=b"key") is None
    assert store.links.free_keys(NOON, 9) == [left]


def test_empty_batches_are_no_work(store):
    assert store.links.add([]) == store.links.remove([]) == store.links.find_all([]) == []
    assert store.links.reusable([]) == {}
