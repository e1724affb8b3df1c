"""`linklet check`: verify a store's consistency, even while servers write to it."""

import struct
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from linklet.base.errors import quoted
from linklet.models.visit_totals import SITE, VisitTotals
from linklet.store import record_types
from linklet.store.protocols import BulkTable, Store
from linklet.store.record_types import Key, RecordType
from linklet.transfer.consistency import code_faults, totals_faults, without_orphans
from linklet.transfer.records import Progress, records

# A write of several steps looks like a fault until it ends, so faults are retested after pauses.
_PAUSES = (0.05, 0.5)
_UNREADABLE = (msgspec.MsgspecError, zlib.error, struct.error, LookupError, TypeError, ValueError)

_IDS: dict[RecordType[Any], tuple[str, Callable[[Any], int]]] = {
    record_types.USERS: (
        record_types.USER_IDS,
        lambda account: account.id if account.id > 1 else 0,
    ),
    record_types.CODES: (
        record_types.LINK_IDS,
        lambda one: one.link.id if one.link else one.tombstone.link_id,
    ),
    record_types.TRASH: (record_types.LINK_IDS, lambda record: record.link.id),
    record_types.COMMENTS: (record_types.COMMENT_IDS, lambda comment: comment.id),
}


@dataclass
class Checked:
    records: int = 0
    # By record type, how many records have lost their link, user or list, as after a crash on
    # MongoDB.
    leftovers: dict[str, int] = field(default_factory=dict)


def check_store(store: Store, report: Callable[[str], None], progress: Progress) -> Checked:
    """Check the whole store, and call `report` with a sentence for each fault."""
    checked = Checked()
    for fault in _Check(store, checked, progress).faults():
        report(fault)
    return checked


class _Check:
    def __init__(self, store: Store, checked: Checked, progress: Progress) -> None:
        self._store = store
        self._checked = checked
        self._progress = progress
        self._highest: dict[str, int] = {}

    def faults(self) -> Iterator[str]:
        origin = self._store.bulk.origin()
        if origin and origin.digest is None:
            yield "It is an unfinished copy or restore. Run that command again."
            return
        self._store.tidy()
        self._progress("Checking the store's own structure", 0, 0)
        yield from self._store.bulk.faults()
        for record_type in record_types.RECORD_TYPES:
            yield from self._faults_on(self._store.bulk.table(record_type))
        # Counters are read last, so that they are at least as high as every id that was seen.
        counters = {
            one.name: one.last for one in records(self._store.bulk.table(record_types.COUNTERS))
        }
        for name, highest in self._highest.items():
            if (last := counters.get(name, 0)) < highest:
                yield f"The counter of {name} is at {last}, but {highest} has been given out."

    def _faults_on(self, table: BulkTable[Any]) -> Iterator[str]:
        record_type, done = table.record_type, 0
        after: Key | None = None
        limit = record_type.page
        total = table.count()
        self._progress(step := f"Checking {record_type.name}", 0, total)
        while True:
            try:
                page, faults = self._settled_page(table, after, limit)
                if not page:
                    break
                self._note(record_type, page)
            except _UNREADABLE as error:
                if limit > 1:
                    limit = 1
                    continue
                place = f"after {quoted(' '.join(map(str, after)))}" if after else "at the start"
                yield f"The {record_type.name} cannot be read {place}: {quoted(str(error))}."
                break
            yield from faults
            after, done = record_type.key_of(page[-1]), done + len(page)
            self._progress(step, done, total)
        self._checked.records += done

    def _settled_page(
        self, table: BulkTable[Any], after: Key | None, limit: int
    ) -> tuple[list[Any], list[str]]:
        """Return a page of records, and those of its faults that are still there after a pause."""
        page = table.read(after, limit)
        faults = self._faults_in(table.record_type, page)
        for pause in _PAUSES:
            if faults:
                time.sleep(pause)
                again = set(self._faults_in(table.record_type, table.read(after, limit)))
                faults = [fault for fault in faults if fault in again]
        return page, faults

    def _faults_in(self, record_type: RecordType[Any], page: Sequence[Any]) -> list[str]:
        if page and record_type is record_types.CODES:
            return list(dict.fromkeys(code_faults(self._store, page)))
        if page and record_type is record_types.VISIT_TOTALS:
            return self._totals_faults(page)
        return []

    def _totals_faults(self, page: Sequence[VisitTotals]) -> list[str]:
        faults = totals_faults(self._store, page)
        names = {link.id: quoted(link.code) for link in self._store.links.by_ids(faults)}
        names |= {key: "a tag or a user" for key in faults if key < 0} | {SITE: "the site"}
        return [f"The stats of {names[s]} {fault}." for s, fault in faults.items() if s in names]

    def _note(self, record_type: RecordType[Any], page: Sequence[Any]) -> None:
        if orphans := len(page) - len(without_orphans(self._store, record_type, page)):
            leftovers = self._checked.leftovers
            leftovers[record_type.name] = leftovers.get(record_type.name, 0) + orphans
        if record_type in _IDS:
            name, id_of = _IDS[record_type]
            self._highest[name] = max(self._highest.get(name, 0), *map(id_of, page))
