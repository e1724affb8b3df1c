"""Read and write whole tables, a page at a time."""

from collections.abc import Collection, Sequence
from typing import Generic

import apsw
import msgspec

from linklet.base.codes import fold
from linklet.models.link import LinkRecord, is_twin
from linklet.models.search import link_words
from linklet.models.visit_totals import VisitTotals
from linklet.store.record_types import LINK_IDS, Code, Counter, Key, R, RecordType
from linklet.store.sqlite.database import IN_LIST, Database, Row, as_list
from linklet.store.sqlite.links import (
    HOLDERS,
    delete_row,
    insert_row,
    links_by_ids,
    to_code,
    to_holder,
)
from linklet.store.sqlite.parts import SqliteParts
from linklet.store.sqlite.visit_totals import put_rankings, put_totals
from linklet.store.totals_blobs import to_totals
from linklet.store.url_parts import with_whole_urls

# The counters that AUTOINCREMENT keeps here, and their tables.
_SEQUENCES = {LINK_IDS: "links"}


class Table(Generic[R]):
    """A table whose columns are the record's fields, in order. Those in `as_json` are lists."""

    def __init__(
        self, database: Database, kind: RecordType[R], table: str, as_json: Collection[str] = ()
    ) -> None:
        self.kind = kind
        self.places: tuple[str, ...] = (table,)
        self._database = database
        self._table = table
        self._as_json = as_json
        self._fields = kind.record.__struct_encode_fields__
        self._key = ", ".join(kind.key)

    def count(self) -> int:
        return int(self._database.read(f"SELECT count(*) FROM {self._table}")[0][0])

    def read(self, after: Key | None, limit: int) -> list[R]:
        where = f"({self._key}) > ({_marks(after)})" if after else "TRUE"
        rows = self._database.read(
            f"SELECT * FROM {self._table} WHERE {where} ORDER BY {self._key} LIMIT ?",
            (*(after or ()), limit),
        )
        return [self._record(row) for row in rows]

    def write(self, records: Sequence[R]) -> None:
        sql = f"REPLACE INTO {self._table} VALUES ({_marks(self._fields)})"
        self._database.execute_many(sql, [self._row(record) for record in records])

    def remove(self, records: Sequence[R]) -> None:
        sql = f"DELETE FROM {self._table} WHERE ({self._key}) = ({_marks(self.kind.key)})"
        self._database.execute_many(sql, [self.kind.key_of(record) for record in records])

    def _record(self, row: Row) -> R:
        values = dict(zip(self._fields, row, strict=True))
        values |= {field: msgspec.json.decode(values[field]) for field in self._as_json}
        return msgspec.convert(values, self.kind.record, strict=False)

    def _row(self, record: R) -> Row:
        values = msgspec.structs.asdict(record)
        values |= {field: as_list(values[field]) for field in self._as_json}
        return tuple(values.values())


class CodeTables(Table[Code]):
    def __init__(self, database: Database, kind: RecordType[Code]) -> None:
        super().__init__(database, kind, "codes")
        self.places += ("links", "link_tags", "link_words")

    def read(self, after: Key | None, limit: int) -> list[Code]:
        folded: dict[str, str | None] = dict(
            self._database.read(
                "SELECT code, folded FROM codes WHERE code > ? ORDER BY 1 LIMIT ?",
                (*(after or ("",)), limit),
            )
        )
        sql = f"{HOLDERS} WHERE c.code IN {IN_LIST} ORDER BY c.code"
        rows = self._database.read(sql, (as_list(folded.keys()),))
        holders = with_whole_urls(list(map(to_holder, rows)), SqliteParts(self._database))
        return [
            Code.of(code, holder, folded[code] is not None and not is_twin(holder, code))
            for code, holder in zip(map(to_code, rows), holders, strict=True)
        ]

    def write(self, records: Sequence[Code]) -> None:
        by_id = {one.link.id: one.link for one in records if one.link}
        # The search index is far quicker to build in the order of ids.
        links = [by_id[link_id] for link_id in sorted(by_id)]
        words = [link_words(link) for link in links]

        def work(db: apsw.Connection) -> None:
            _remove_codes(db, records, by_id.keys())
            for old in links_by_ids(db, by_id.keys()):
                delete_row(db, old)
            # A key that has moved to another link may not have left its last one yet.
            db.executemany(
                "UPDATE links SET reuse_key = NULL WHERE reuse_key = ?",
                [(link.reuse_key,) for link in links if link.reuse_key],
            )
            for link, its_words in zip(links, words, strict=True):
                insert_row(db, link, its_words)
            db.executemany(
                "INSERT INTO codes VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)",
                map(_code_row, records),
            )

        self._database.write(work)

    def remove(self, records: Sequence[Code]) -> None:
        self._database.write(lambda db: _remove_codes(db, records))


class TotalsTables(Table[VisitTotals]):
    def __init__(self, database: Database, kind: RecordType[VisitTotals]) -> None:
        super().__init__(database, kind, "ledgers")
        self.places += ("rankings",)

    def write(self, records: Sequence[VisitTotals]) -> None:
        def work(db: apsw.Connection) -> None:
            self._remove(db, records)
            put_totals(db, records)
            put_rankings(db, records)

        self._database.write(work)

    def remove(self, records: Sequence[VisitTotals]) -> None:
        self._database.write(lambda db: self._remove(db, records))

    def _remove(self, db: apsw.Connection, visit_totals: Sequence[VisitTotals]) -> None:
        stats_keys = as_list([totals.stats_key for totals in visit_totals])
        for table in self.places:
            db.execute(f"DELETE FROM {table} WHERE scope IN {IN_LIST}", (stats_keys,))

    def _record(self, row: Row) -> VisitTotals:
        _, _, head, pending = row
        return to_totals(head, pending)


class CounterTables(Table[Counter]):
    def __init__(self, database: Database, kind: RecordType[Counter]) -> None:
        super().__init__(database, kind, "counters")
        self.places += ("sqlite_sequence",)

    def count(self) -> int:
        return super().count() + len(self._sequences())

    def read(self, after: Key | None, limit: int) -> list[Counter]:
        later = [one for one in self._sequences() if after is None or (one.name,) > after]
        return sorted(super().read(after, limit) + later, key=self.kind.key_of)[:limit]

    def write(self, records: Sequence[Counter]) -> None:
        super().write([one for one in records if one.name not in _SEQUENCES])
        self._database.execute_many(
            # This table has no key for a REPLACE to meet.
            "DELETE FROM sqlite_sequence WHERE name = ?; INSERT INTO sqlite_sequence VALUES (?, ?)",
            [(table, table, one.last) for one in records if (table := _SEQUENCES.get(one.name))],
        )

    def remove(self, records: Sequence[Counter]) -> None:
        super().remove(records)
        self._database.execute_many(
            "DELETE FROM sqlite_sequence WHERE name = ?",
            [(table,) for one in records if (table := _SEQUENCES.get(one.name))],
        )

    def _sequences(self) -> list[Counter]:
        last: dict[str, int] = dict(self._database.read("SELECT name, seq FROM sqlite_sequence"))
        return [Counter(name, last[table]) for name, table in _SEQUENCES.items() if table in last]


def _marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


def _remove_codes(db: apsw.Connection, records: Sequence[Code], kept: Collection[int] = ()) -> None:
    """A link goes with any of its codes. It keeps the others only if it is `kept`."""
    codes = (as_list([record.code for record in records]),)
    for row in db.execute(f"{HOLDERS} WHERE c.code IN {IN_LIST}", codes).fetchall():
        link = to_holder(row)
        if not (isinstance(link, LinkRecord) and to_code(row) in link.codes) or link.id in kept:
            continue
        if delete_row(db, link) and link.extras.aliases is not None:
            db.execute("DELETE FROM codes WHERE link_id = ? AND ended_at IS NULL", (link.id,))
    db.execute(f"DELETE FROM codes WHERE code IN {IN_LIST}", codes)


def _code_row(record: Code) -> Row:
    holder = record.link or record.tombstone
    is_met = record.is_folded or (holder and is_twin(holder, record.code))
    folded = fold(record.code) if is_met else None
    if record.link:
        return (record.code, record.link.id, folded, None, None, None, None, None)
    left = record.tombstone
    assert left
    ending = (left.owner, left.kind, left.ended_at, left.expired, left.free_at)
    return (record.code, left.link_id, folded, *ending)
