"""Verify a store, even while servers write to it."""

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
from linklet.transfer.consistency import attached, code_faults, totals_faults
from linklet.transfer.records import Progress, records

# What a write of several steps has left half done is whole, or different, a moment later.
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
    # By kind, the records whose link, user or list is gone. A crash can leave them on MongoDB.
    leftovers: dict[str, int] = field(default_factory=dict)


def check_store(store: Store, report: Callable[[str], None], progress: Progress) -> Checked:
    """`report` is told each fault."""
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
        for kind in record_types.RECORD_TYPES:
            yield from self._faults_on(self._store.bulk.table(kind))
        # Read last, so that they are past every id that was seen.
        counters = {
            one.name: one.last for one in records(self._store.bulk.table(record_types.COUNTERS))
        }
        for name, highest in self._highest.items():
            if (last := counters.get(name, 0)) < highest:
                yield f"The counter of {name} is at {last}, but {highest} has been given out."

    def _faults_on(self, table: BulkTable[Any]) -> Iterator[str]:
        kind, done = table.kind, 0
        after: Key | None = None
        limit = kind.page
        total = table.count()
        self._progress(step := f"Checking {kind.name}", 0, total)
        while True:
            try:
                page, faults = self._settled_page(table, after, limit)
                if not page:
                    break
                self._note(kind, page)
            except _UNREADABLE as error:
                if limit > 1:
                    limit = 1
                    continue
                place = f"after {quoted(' '.join(map(str, after)))}" if after else "at the start"
                yield f"The {kind.name} cannot be read {place}: {quoted(str(error))}."
                break
            yield from faults
            after, done = kind.key_of(page[-1]), done + len(page)
            self._progress(step, done, total)
        self._checked.records += done

    def _settled_page(
        self, table: BulkTable[Any], after: Key | None, limit: int
    ) -> tuple[list[Any], list[str]]:
        """A page of records, and the faults in it that last."""
        page = table.read(after, limit)
        faults = self._faults_in(table.kind, page)
        for pause in _PAUSES:
            if faults:
                time.sleep(pause)
                again = set(self._faults_in(table.kind, table.read(after, limit)))
                faults = [fault for fault in faults if fault in again]
        return page, faults

    def _faults_in(self, kind: RecordType[Any], page: Sequence[Any]) -> list[str]:
        if page and kind is record_types.CODES:
            return list(dict.fromkeys(code_faults(self._store, page)))
        if page and kind is record_types.VISIT_TOTALS:
            return self._totals_faults(page)
        return []

    def _totals_faults(self, page: Sequence[VisitTotals]) -> list[str]:
        faults = totals_faults(self._store, page)
        names = {link.id: quoted(link.code) for link in self._store.links.by_ids(faults)}
        names |= {stats_key: "a tag or a user" for stats_key in faults if stats_key < 0} | {
            SITE: "the site"
        }
        return [f"The figures of {names[s]} {fault}." for s, fault in faults.items() if s in names]

    def _note(self, kind: RecordType[Any], page: Sequence[Any]) -> None:
        if loose := len(page) - len(attached(self._store, kind, page)):
            leftovers = self._checked.leftovers
            leftovers[kind.name] = leftovers.get(kind.name, 0) + loose
        if kind in _IDS:
            name, id_of = _IDS[kind]
            self._highest[name] = max(self._highest.get(name, 0), *map(id_of, page))
