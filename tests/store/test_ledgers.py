from collections import Counter

import pytest

from tests.store.records import add, add_many, edit, ledger, one_more_visit, remove
from tests.store.threads import at_once


def test_a_ledger_starts_empty_and_keeps_every_figure(store, other_store):
    link, unvisited = add_many(store, 2)

    def change(figures):
        figures.visits += 2**40
        figures.bots += 2
        figures.shares += 3

    store.ledgers.apply("batch", [link.id], change)
    assert other_store.ledgers.get([link.id, unvisited.id]) == {
        link.id: ledger(link, visits=2**40, bots=2, shares=3)
    }


def test_no_scopes_are_no_work(store):
    store.ledgers.apply("batch", [], one_more_visit)
    store.ledgers.finish("batch")
    assert store.ledgers.get([]) == {}


def test_a_batch_counts_once_however_often_and_wherever_it_is_applied(store, other_store):
    link = add(store)
    for batch in ("a", "a", "b", "a", "b"):
        store.ledgers.apply(batch, [link.id], one_more_visit)
        other_store.ledgers.apply(batch, [link.id], one_more_visit)
    assert store.ledgers.get([link.id])[link.id].visits == 2


def test_finishing_a_batch_keeps_its_figures_and_the_memory_of_others(store):
    link = add(store)
    store.ledgers.apply("a", [link.id], one_more_visit)
    store.ledgers.apply("b", [link.id], one_more_visit)
    store.ledgers.finish("a")
    store.ledgers.finish("a")
    store.ledgers.apply("b", [link.id], one_more_visit)
    assert store.ledgers.get([link.id])[link.id].visits == 2


def test_parallel_batches_lose_nothing_and_repeat_nothing(store, other_store):
    scopes = [link.id for link in add_many(store, 3)]
    stores = (store, other_store)
    at_once(10, lambda n: stores[n % 2].ledgers.apply(f"batch{n // 2}", scopes, one_more_visit))
    assert [figures.visits for figures in store.ledgers.get(scopes).values()] == [5, 5, 5]


def test_a_large_batch_that_fails_late_is_completed_exactly_once(store):
    scopes = [link.id for link in add_many(store, 2500)]
    seen = set()

    def fail_late(figures):
        seen.add(figures.scope)
        one_more_visit(figures)
        if len(seen) > 2400:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        store.ledgers.apply("batch", scopes, fail_late)
    store.ledgers.apply("batch", scopes[::-1], one_more_visit)
    assert Counter(figures.visits for figures in store.ledgers.get(scopes).values()) == {1: 2500}


def test_a_ledger_outlives_an_update(store):
    link = add(store)
    store.ledgers.apply("batch", [link.id], one_more_visit)
    edit(store, link, url="https://example.org/")
    assert store.ledgers.get([link.id])[link.id].visits == 1


def test_a_ledger_goes_with_its_link_and_late_visits_do_not_bring_it_back(store):
    gone, kept = add_many(store, 2)
    store.ledgers.apply("early", [gone.id], one_more_visit)
    remove(store, gone)
    store.ledgers.apply("late", [gone.id, kept.id], one_more_visit)
    assert store.ledgers.get([gone.id, kept.id]) == {kept.id: ledger(kept, visits=1)}
