from collections import Counter

import pytest

from linklet.models.popularity import WINDOWS
from linklet.models.visit_totals import SITE, Board, Ledger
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


def test_a_journal_is_loaded_only_on_request(store):
    def change(figures):
        figures.journal, figures.recent = b"\0events", {739_000: 2}

    store.ledgers.apply(None, [SITE], change)
    assert store.ledgers.get([SITE]) == {SITE: Ledger(SITE, recent={739_000: 2})}
    assert store.ledgers.get([SITE], with_journals=True)[SITE].journal == b"\0events"


def test_each_board_and_window_has_an_order_of_its_own(store):
    one, two, unscored, withdrawn = (link.id for link in add_many(store, 4))
    entries = {
        one: (Board.LINKS, (1.0, 4.0, 1.0, 4.0)),
        two: (Board.LINKS, (2.0, 3.0, 2.0, 3.0)),
        unscored: (Board.LINKS, ()),
        withdrawn: (Board.LINKS, (9.0,) * 4),
        -20: (Board.TAGS, (5.0,) * 4),
    }

    def enter(figures):
        figures.board, figures.scores = entries[figures.scope]

    def top(board, window, limit):
        return [figures.scope for figures in store.ledgers.top(board, window, limit)]

    store.ledgers.apply(None, entries, enter)
    entries[withdrawn] = (Board.NONE, (9.0,) * 4)
    store.ledgers.apply(None, entries, enter)
    assert [top(Board.LINKS, window, 9) for window in WINDOWS] == [[two, one], [one, two]] * 2
    assert (top(Board.LINKS, "day", 1), top(Board.TAGS, "day", 9)) == ([two], [-20])


def test_ledgers_are_found_by_their_oldest_event(store):
    for oldest, expected in ((99, [SITE]), (100, []), (5, [SITE]), (None, [])):
        store.ledgers.apply(None, [SITE], lambda one, at=oldest: setattr(one, "oldest", at))
        assert store.ledgers.with_events_before(100, 9) == expected


def test_the_ledgers_of_links_come_in_pages_without_those_of_groups(store):
    ids = [add(store, f"link{n}").id for n in range(4)]
    store.ledgers.apply(None, [*ids[1:], SITE], lambda one: setattr(one, "journal", b"events"))
    first = store.ledgers.links(0, 2)
    rest = store.ledgers.links(first[-1].scope, 2, with_journals=True)
    assert [one.scope for one in first + rest] == ids[1:]
    assert [one.journal for one in first + rest] == [b"", b"", b"events"]
    remove(store, store.links.find("link1"))
    assert store.ledgers.existing_links(ids[:3]) == {ids[0], ids[2]}
