import pytest
from msgspec.structs import replace

from linklet.models.visit_totals import EventChunk, Rollup, group_key
from tests.store.records import add_many, one_more_visit, remove
from tests.store.threads import at_once

GROUP = group_key(2, "food")


@pytest.fixture
def links(store):
    links = add_many(store, 2)
    store.visit_totals.apply(None, [GROUP, *(link.id for link in links)], one_more_visit)
    return links


def rollup(stats_key, day, upto=1):
    return Rollup(stats_key, day, upto, b"summary %d" % upto, b"detail %d" % upto)


def places(store, stats_key, first_day=0, before=(99, 0)):
    found = []
    while event_chunks := store.rollups.event_chunks(
        stats_key, first_day, found[-1] if found else before, 2
    ):
        assert len(event_chunks) <= 2
        found += [(pack.day, pack.start) for pack in event_chunks]
    return found


def test_nothing_is_no_work(store):
    store.rollups.add([], [])
    store.rollups.add_dimension_values({}, 1)
    assert store.rollups.rollups_at([]) == store.rollups.dimension_values([]) == {}


def test_a_rollup_gives_way_only_to_a_later_one(store, other_store, links):
    for upto, expected in ((5, 5), (3, 5), (2**40, 2**40), (5, 2**40)):
        store.rollups.add([], [rollup(GROUP, 1, upto)])
        found = other_store.rollups.rollups_at([(GROUP, 1), (GROUP, 2), (links[0].id, 1)])
        assert found == {(GROUP, 1): rollup(GROUP, 1, expected)}


def test_a_pack_is_stored_once_however_many_add_it(store, links):
    stats_key = links[0].id
    pack = EventChunk(stats_key, 1, 0, b"\0events")
    at_once(6, lambda _: store.rollups.add([pack], [rollup(stats_key, 1)]))
    assert store.rollups.event_chunks(stats_key, 0, (2, 0), 9) == [pack]
    assert len(store.rollups.summaries(stats_key, range(9), 9)) == 1


def test_summaries_come_in_order_without_their_detail(store, links):
    store.rollups.add([], [rollup(s, day) for s in (GROUP, links[0].id) for day in (11, 9, 10, 8)])
    for days, limit in ((range(9, 11), 9), (range(9, 99), 2)):
        expected = [replace(rollup(GROUP, day), detail=b"") for day in (9, 10)]
        assert store.rollups.summaries(GROUP, days, limit) == expected


def test_packs_come_latest_first(store, links):
    every = [(day, start) for day in (11, 10, 9) for start in (1000, 600, 0)]
    store.rollups.add([EventChunk(link.id, *place, b"") for link in links for place in every], [])
    assert places(store, links[0].id) == every
    assert places(store, links[0].id, 10, (11, 600)) == every[2:6]
    assert places(store, links[0].id, 12, (11, 600)) == []


def test_old_packs_and_unused_labels_are_forgotten_and_rollups_are_not(store, links):
    stats_key, history = links[0].id, store.rollups
    event_chunks = [
        EventChunk(stats_key, 5, 0, b""),
        *(EventChunk(stats_key, 4, start, b"") for start in range(1100)),
    ]
    history.add(event_chunks, [rollup(stats_key, 4)])
    labels = {2**48 - 1: ("$지도", "\0"), 0: ("", "a")}
    history.add_dimension_values(labels | {7: ("old",)}, 2)
    history.add_dimension_values(labels, 3)
    history.add_dimension_values(labels, 1)
    history.forget(chunks_before=5, values_before=3)
    assert places(store, stats_key) == [(5, 0)]
    assert history.dimension_values([7, *labels]) == labels
    assert len(history.summaries(stats_key, range(9), 9)) == 1


def test_history_goes_with_its_link_and_a_late_roll_up_does_not_bring_it_back(store, links):
    gone, kept = (link.id for link in links)

    def roll_up(day):
        stats_keys = (gone, kept)
        store.rollups.add(
            [EventChunk(s, day, 0, b"") for s in stats_keys], [rollup(s, day) for s in stats_keys]
        )

    roll_up(1)
    remove(store, links[0])
    assert places(store, gone) == store.rollups.summaries(gone, range(9), 9) == []
    roll_up(2)
    assert places(store, gone) == store.rollups.summaries(gone, range(9), 9) == []
    assert len(places(store, kept)) == len(store.rollups.summaries(kept, range(9), 9)) == 2
