from tests.store.threads import at_once


def test_every_process_gets_the_first_salt_of_a_day(store, other_store):
    stores = (store, other_store)
    [salt] = set(at_once(8, lambda n: stores[n % 2].salts.settle(5, bytes([n]) * 16)))
    assert store.salts.settle(5, b"late") == salt
    assert store.salts.settle(6, b"next") == b"next"


def test_only_the_salts_of_today_and_tomorrow_are_kept(store):
    store.salts.keep_only(9)
    for day in range(9, 13):
        store.salts.settle(day, b"old")
    store.salts.keep_only(10)
    salts = [store.salts.settle(day, b"new") for day in range(9, 13)]
    assert salts == [b"new", b"old", b"old", b"new"]
