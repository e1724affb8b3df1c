from dataclasses import replace
from random import Random

from linklet.store.record_types import PARTS, Part
from linklet.transfer.records import mirror, records


def test_a_mirror_writes_exactly_the_differences_a_page_at_a_time(app, monkeypatch):
    table, random, sizes = app.store.bulk.table(PARTS), Random(1), []
    write = table.write
    monkeypatch.setattr(table, "record_type", replace(PARTS, page=3))
    monkeypatch.setattr(table, "write", lambda page: (sizes.append(len(page)), write(page)))
    old = set()
    for size in (12, 20, 3, 15, 15, 0):
        keys = sorted(random.sample(range(-10, 10), size))
        wanted, told = [Part(key, random.choice("ab")) for key in keys], []
        sizes.clear()
        assert mirror(wanted, table, told.append) == len({part.key for part in old ^ set(wanted)})
        assert list(records(table)) == told == wanted
        assert sum(sizes) == len(set(wanted) - old)
        assert max(sizes, default=0) <= 3
        old = set(wanted)
