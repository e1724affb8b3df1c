import pytest
from msgspec.structs import replace

from linklet.models.visit_totals import EventChunk, Rollup, VisitTotals
from linklet.store import record_types
from linklet.store.protocols import Origin
from linklet.store.record_types import LINK_IDS, Code, Counter, Part, StoredDimensionValue
from tests.store.records import add, draft, token, tombstone

NUMBERS = (-(2**62), -1, 2, 10, 2**40)
# In UTF-16, the last two would change places.
TEXTS = ("10", "2", "Z", "a", "a-b", "é", "ｚ", "🎉")
LINKS = [draft(text, id=100 - number) for number, text in enumerate(TEXTS)]
# Each in key order, with a change to make.
SAMPLES = {
    record_types.TOKENS: ([token(text) for text in TEXTS], {"expires_at": 1.5}),
    record_types.PARTS: ([Part(number, "null", 1.5) for number in NUMBERS], {"stamp": None}),
    record_types.CODES: (
        [Code.of(link.code, link if link.id % 2 else tombstone(link), True) for link in LINKS],
        {"is_folded": False},
    ),
    record_types.VISIT_TOTALS: (
        [VisitTotals(number, pending=b"\0") for number in NUMBERS],
        {"visits": 2**40},
    ),
    record_types.ROLLUPS: (
        [Rollup(n, day, 1, b"s", b"d") for n in NUMBERS for day in (9, 10)],
        {"upto": 0},
    ),
    record_types.EVENT_CHUNKS: (
        [
            EventChunk(n, day, start, b"")
            for n in (2, 10)
            for day in (9, 10)
            for start in (0, 5, 40)
        ],
        {"events": b"e"},
    ),
    record_types.DIMENSION_VALUES: (
        [StoredDimensionValue(number, ("1", "", "é"), 3) for number in NUMBERS],
        {"day": 2},
    ),
    record_types.COUNTERS: (
        [Counter(name, 2**40) for name in ("a", "b", LINK_IDS, "z")],
        {"last": 1},
    ),
}


def pages(table, limit):
    after = None
    while page := table.read(after, limit):
        yield page
        after = table.record_type.key_of(page[-1])


@pytest.mark.parametrize("record_type", SAMPLES, ids=lambda record_type: record_type.name)
def test_a_bulk_table_gives_back_what_was_last_written_in_key_order(store, record_type):
    table, (records, change) = store.bulk.table(record_type), SAMPLES[record_type]
    for _ in range(2):
        table.write(records[::-1])
    assert table.count() == len(records)
    assert list(pages(table, 2)) == [records[n : n + 2] for n in range(0, len(records), 2)]

    changed = [replace(record, **change) for record in records]
    table.write(changed)
    assert table.read(None, 100) == changed
    for _ in range(2):
        table.remove(changed[1:])
    assert (table.read(None, 100), table.count()) == (changed[:1], 1)


def test_the_id_counter_is_one_of_the_counters(store):
    store.bulk.table(record_types.COUNTERS).write([Counter(LINK_IDS, 41)])
    assert add(store).id == 42


def test_an_origin_is_replaced_only_if_it_is_unchanged(store):
    bulk, started, whole = store.bulk, Origin("site"), Origin("site", "digest")
    assert bulk.origin() is None
    assert not bulk.replace_origin(started, whole)
    assert bulk.replace_origin(None, started)
    assert not bulk.replace_origin(None, Origin("other"))
    assert bulk.replace_origin(started, whole)
    assert not bulk.replace_origin(started, Origin("other"))
    assert bulk.origin() == whole
