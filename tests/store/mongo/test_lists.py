"""With no transaction, another writer can come between a plan and its writes."""

import pytest

from linklet.models.lists import ItemRecord, placing
from tests.store.test_lists import LIST, codes, put


@pytest.fixture
def lists(store):
    store.lists.add(LIST, 1)
    put(store.lists, "first")
    put(store.lists, "last")
    return store.lists


def overtaken(lists, rival, plan, limit=100):
    rivals = [rival]

    def slow_plan(items):
        while rivals:
            rivals.pop()()
        return plan(items)

    return lists.arrange(LIST.id, slow_plan, limit)


def insert(items):
    return placing(items, ItemRecord(LIST.id, "slow", 7, ""), 2)


def test_two_inserts_that_take_one_key_both_stay_and_a_third_fits_between(lists):
    assert overtaken(lists, lambda: put(lists, "quick", 2), insert)
    assert len({item.key for item in lists.items(LIST.id)}) == 3
    put(lists, "third", 3)
    assert codes(lists) == ["first", "quick", "third", "slow", "last"]


def test_a_move_does_not_bring_back_an_item_that_was_just_removed(lists):
    def move(items):
        return [write for one in items if one.code == "last" for write in placing(items, one, 1)]

    assert overtaken(lists, lambda: lists.remove_item(LIST.id, "last"), move)
    assert codes(lists) == ["first"]


def test_an_insert_is_taken_back_if_the_list_has_filled_up_or_gone(lists):
    assert not overtaken(lists, lambda: put(lists, "quick"), insert, limit=3)
    assert codes(lists) == ["first", "last", "quick"]
    assert not overtaken(lists, lambda: lists.remove(LIST.id), insert)
    assert codes(lists) == []
