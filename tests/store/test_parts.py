from linklet.models.link import UrlParts
from linklet.store.url_parts import part_key
from tests.store.records import add, remove
from tests.store.threads import at_once
from tests.support.waiting import NOON

PARTS = {-(2**63): "https://example.com", 0: "", 2**63 - 1: "?$a=지도"}


def test_parts_come_back_in_another_process(store, other_store):
    assert store.parts.stamp(PARTS, NOON) == PARTS
    assert other_store.parts.get([*PARTS, 7]) == PARTS


def test_a_key_keeps_its_first_text_and_takes_the_latest_stamp(store):
    store.parts.stamp({1: "first"}, NOON)
    assert store.parts.stamp({1: "second", 2: "new"}, NOON + 0.125) == {1: "first", 2: "new"}
    assert store.parts.stamped(NOON + 1, 9) == {1: NOON + 0.125, 2: NOON + 0.125}


def test_parallel_callers_agree_on_the_text_of_a_key(store, other_store):
    results = at_once(10, lambda n: (store, other_store)[n % 2].parts.stamp({1: str(n)}, NOON))
    assert results == [store.parts.get([1])] * 10


def test_only_older_stamps_are_listed_up_to_the_limit(store):
    store.parts.stamp(PARTS, NOON)
    assert store.parts.stamped(NOON, 9) == {}
    assert len(store.parts.stamped(NOON + 1, 2)) == 2


def test_a_part_that_was_stamped_again_is_left_as_it_is(store):
    store.parts.stamp({1: "a", 2: "b", 3: "c", 4: "d"}, NOON)
    store.parts.stamp({2: "b", 4: "d"}, NOON + 1)
    store.parts.unstamp({1: NOON, 2: NOON})
    assert store.parts.remove({1: NOON, 3: NOON, 4: NOON}) == 1
    assert store.parts.get([1, 2, 3, 4]) == {1: "a", 2: "b", 4: "d"}
    assert store.parts.stamped(NOON + 2, 9) == {2: NOON + 1, 4: NOON + 1}


def test_a_part_is_used_while_a_link_refers_to_it_however_many_share_another(open_app):
    store = open_app(split_urls=True).store
    for n in range(12):
        add(store, f"link{n}")
    rare = add(store, url="https://example.org/rare?b&a")
    common = part_key("https://example.com")
    keys = tuple(map(part_key, ["https://example.org", "/rare", "?a&b"]))
    assert rare.split == UrlParts(keys, "1,0")
    assert store.parts.used([common, *keys, 7]) == {common, *keys}
    remove(store, rare)
    assert store.parts.used([common, *keys]) == {common}


def test_no_parts_are_no_work(store):
    parts = store.parts
    parts.unstamp({})
    assert (parts.stamp({}, NOON), parts.get([])) == ({}, {})
    assert (parts.used([]), parts.remove({})) == (set(), 0)
