from collections import Counter

import pytest

from linklet.models.popularity import WINDOWS
from linklet.models.visit_totals import SITE, Leaderboard, VisitTotals
from tests.store.records import add, add_many, edit, one_more_visit, remove, totals
from tests.store.threads import at_once


def test_a_ledger_starts_empty_and_keeps_every_figure(store, other_store):
    link, unvisited = add_many(store, 2)

    def change(figures):
        figures.visits += 2**40
        figures.bots += 2
        figures.shares += 3

    store.visit_totals.apply("batch", [link.id], change)
    assert other_store.visit_totals.get([link.id, unvisited.id]) == {
        link.id: totals(link, visits=2**40, bots=2, shares=3)
    }


def test_no_scopes_are_no_work(store):
    store.visit_totals.apply("batch", [], one_more_visit)
    store.visit_totals.finish("batch")
    assert store.visit_totals.get([]) == {}


def test_a_batch_counts_once_however_often_and_wherever_it_is_applied(store, other_store):
    link = add(store)
    for batch in ("a", "a", "b", "a", "b"):
        store.visit_totals.apply(batch, [link.id], one_more_visit)
        other_store.visit_totals.apply(batch, [link.id], one_more_visit)
    assert store.visit_totals.get([link.id])[link.id].visits == 2


def test_finishing_a_batch_keeps_its_figures_and_the_memory_of_others(store):
    link = add(store)
    store.visit_totals.apply("a", [link.id], one_more_visit)
    store.visit_totals.apply("b", [link.id], one_more_visit)
    store.visit_totals.finish("a")
    store.visit_totals.finish("a")
    store.visit_totals.apply("b", [link.id], one_more_visit)
    assert store.visit_totals.get([link.id])[link.id].visits == 2


def test_parallel_batches_lose_nothing_and_repeat_nothing(store, other_store):
    stats_keys = [link.id for link in add_many(store, 3)]
    stores = (store, other_store)
    at_once(
        10, lambda n: stores[n % 2].visit_totals.apply(f"batch{n // 2}", stats_keys, one_more_visit)
    )
    assert [figures.visits for figures in store.visit_totals.get(stats_keys).values()] == [5, 5, 5]


def test_a_large_batch_that_fails_late_is_completed_exactly_once(store):
    stats_keys = [link.id for link in add_many(store, 2500)]
    seen = set()

    def fail_late(figures):
        seen.add(figures.stats_key)
        one_more_visit(figures)
        if len(seen) > 2400:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        store.visit_totals.apply("batch", stats_keys, fail_late)
    store.visit_totals.apply("batch", stats_keys[::-1], one_more_visit)
    assert Counter(figures.visits for figures in store.visit_totals.get(stats_keys).values()) == {
        1: 2500
    }


def test_a_ledger_outlives_an_update(store):
    link = add(store)
    store.visit_totals.apply("batch", [link.id], one_more_visit)
    edit(store, link, url="https://example.org/")
    assert store.visit_totals.get([link.id])[link.id].visits == 1


def test_a_ledger_goes_with_its_link_and_late_visits_do_not_bring_it_back(store):
    gone, kept = add_many(store, 2)
    store.visit_totals.apply("early", [gone.id], one_more_visit)
    remove(store, gone)
    store.visit_totals.apply("late", [gone.id, kept.id], one_more_visit)
    assert store.visit_totals.get([gone.id, kept.id]) == {kept.id: totals(kept, visits=1)}


def test_a_journal_is_loaded_only_on_request(store):
    def change(figures):
        figures.pending, figures.recent = b"\0events", {739_000: 2}

    store.visit_totals.apply(None, [SITE], change)
    assert store.visit_totals.get([SITE]) == {SITE: VisitTotals(SITE, recent={739_000: 2})}
    assert store.visit_totals.get([SITE], with_pending=True)[SITE].pending == b"\0events"


def test_each_board_and_window_has_an_order_of_its_own(store):
    one, two, unscored, withdrawn = (link.id for link in add_many(store, 4))
    entries = {
        one: (Leaderboard.LINKS, (1.0, 4.0, 1.0, 4.0)),
        two: (Leaderboard.LINKS, (2.0, 3.0, 2.0, 3.0)),
        unscored: (Leaderboard.LINKS, ()),
        withdrawn: (Leaderboard.LINKS, (9.0,) * 4),
        -20: (Leaderboard.TAGS, (5.0,) * 4),
    }

    def enter(figures):
        figures.leaderboard, figures.scores = entries[figures.stats_key]

    def top(leaderboard, window, limit):
        return [figures.stats_key for figures in store.visit_totals.top(leaderboard, window, limit)]

    store.visit_totals.apply(None, entries, enter)
    entries[withdrawn] = (Leaderboard.NONE, (9.0,) * 4)
    store.visit_totals.apply(None, entries, enter)
    assert [top(Leaderboard.LINKS, window, 9) for window in WINDOWS] == [[two, one], [one, two]] * 2
    assert (top(Leaderboard.LINKS, "day", 1), top(Leaderboard.TAGS, "day", 9)) == ([two], [-20])


def test_ledgers_are_found_by_their_oldest_event(store):
    for oldest, expected in ((99, [SITE]), (100, []), (5, [SITE]), (None, [])):
        store.visit_totals.apply(None, [SITE], lambda one, at=oldest: setattr(one, "oldest", at))
        assert store.visit_totals.with_events_before(100, 9) == expected


def test_the_ledgers_of_links_come_in_pages_without_those_of_groups(store):
    ids = [add(store, f"link{n}").id for n in range(4)]
    store.visit_totals.apply(None, [*ids[1:], SITE], lambda one: setattr(one, "pending", b"events"))
    first = store.visit_totals.links(0, 2)
    rest = store.visit_totals.links(first[-1].stats_key, 2, with_pending=True)
    assert [one.stats_key for one in first + rest] == ids[1:]
    assert [one.pending for one in first + rest] == [b"", b"", b"events"]
    remove(store, store.links.find("link1"))
    assert store.visit_totals.existing_links(ids[:3]) == {ids[0], ids[2]}
