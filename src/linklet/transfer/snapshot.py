"""Gather a site that is in use, record by record, even if the store has no snapshots.

Each link is read whole, and what hangs on it after it. Then the codes show which links have gone
meanwhile. What refers to something that was not gathered is left out, and counters come last.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from linklet.base.errors import StoreError
from linklet.models.link import LinkRecord
from linklet.models.visit_totals import EventChunk, VisitTotals
from linklet.store import record_types
from linklet.store.protocols import LinkFilter, Store
from linklet.store.record_types import Code, Part, R, RecordType
from linklet.store.url_parts import split_url
from linklet.transfer.consistency import attached, totals_faults
from linklet.transfer.records import Progress, pages, records
from linklet.visits.days import Summary

# In the order of reading. A ledger's events move to packs and rollups, and need their labels.
_STATS: tuple[RecordType[Any], ...] = (record_types.VISIT_TOTALS, record_types.ROLLUPS)
_OF_LINKS: tuple[RecordType[Any], ...] = (
    record_types.EVENT_CHUNKS,
    record_types.DIMENSION_VALUES,
    record_types.VERSIONS,
    record_types.COMMENTS,
    record_types.BULK_CHANGES,
)
_TRIES = 20


class SnapshotWriter:
    """`source` gives whole URLs. `target` is empty, and nobody else uses it."""

    def __init__(self, source: Store, target: Store, now: float, progress: Progress) -> None:
        self._source = source
        self._target = target
        self._now = now
        self._progress = progress
        self._codes = target.bulk.table(record_types.CODES)

    def run(self) -> None:
        self._copy_links()
        self._copy(record_types.TRASH)
        for kind in _STATS:
            self._copy(kind)
        for page in pages(self._target.bulk.table(record_types.VISIT_TOTALS)):
            for stats_key in totals_faults(self._target, page):
                self._copy_stats_again(stats_key)
        for kind in _OF_LINKS:
            self._copy(kind)
        for codes in self._pages(record_types.CODES):
            self._catch_up(codes)
        self._drop_restored()
        for kind in record_types.RECORD_TYPES:
            if kind not in (
                record_types.PARTS,
                record_types.CODES,
                record_types.TRASH,
                *_STATS,
                *_OF_LINKS,
            ):
                self._copy(kind)

    def _pages(self, kind: RecordType[R]) -> Iterator[list[R]]:
        table, step, done = self._source.bulk.table(kind), f"Saving {kind.name}", 0
        self._progress(step, 0, total := table.count())
        for page in pages(table):
            yield page
            self._progress(step, done := done + len(page), total)

    def _copy(self, kind: RecordType[Any]) -> None:
        for page in self._pages(kind):
            kept = self._rolled_up(page) if kind is record_types.EVENT_CHUNKS else page
            self._target.bulk.table(kind).write(attached(self._target, kind, kept))

    def _copy_links(self) -> None:
        """By id, since a link can change its codes and so escape a pass over them."""
        total, done, before = self._source.bulk.table(record_types.CODES).count(), 0, None
        self._progress("Saving links", 0, total)
        while links := self._source.links.page(LinkFilter(), before, record_types.CODES.page):
            self._put_links(links)
            before, done = links[-1].id, done + len(links)
            self._progress("Saving links", done, total)

    def _put_links(self, links: Sequence[LinkRecord]) -> None:
        """A link that has lost a code to one of these is read again."""
        holders = self._source.links.reusable([one.reuse_key for one in links if one.reuse_key])
        reusable = {link.id for link in holders.values()}
        codes: dict[str, Code] = {}
        losers: set[int] = set()
        for link in links:
            if not codes.keys().isdisjoint(link.codes):
                losers.add(link.id)
                continue
            kept = link if link.id in reusable else replace(link, reuse_key=None)
            codes |= {n.code: Code.of(n.code, kept, n.kind.ignores_case) for n in link.names}
        earlier = self._target.links.find_all(codes)
        losers.update(one.id for one in earlier if isinstance(one, LinkRecord))
        self._put_codes(list(codes.values()))
        if losers:
            self._put_links(self._source.links.by_ids(losers))

    def _put_codes(self, codes: Sequence[Code]) -> None:
        parts = {
            key: Part(key, text)
            for link in (one.link for one in codes)
            if link and link.split
            for key, text in zip(link.split.keys, split_url(link.url)[0], strict=True)
        }
        self._target.bulk.table(record_types.PARTS).write(list(parts.values()))
        self._codes.write(codes)

    def _catch_up(self, page: Sequence[Code]) -> None:
        """Add the tombstones and the newest links, and take out links that have gone."""
        holders = self._target.links.find_all([one.code for one in page])
        held = {code: one for one in holders if isinstance(one, LinkRecord) for code in one.codes}
        changes, doubted = [], {}
        for one in page:
            if (link := held.get(one.code)) is None:
                changes.append(self._newcomer(one))
            elif one.link is None or one.link.id != link.id:
                doubted[link.id] = link
            elif one.is_folded != link.names[link.codes.index(one.code)].kind.ignores_case:
                changes.append(Code.of(one.code, link, one.is_folded))
        for link in self._source.links.by_ids(doubted):
            del doubted[link.id]
        self._put_codes([one for one in changes if not (one.link and one.link.id in doubted)])
        deleted = {record.id: record for record in self._source.trash.by_ids(doubted)}
        for link in doubted.values():
            # One that is not in the trash has been erased.
            record = deleted.get(link.id)
            left = link.tombstone(record.deleted_at if record else self._now, expired=False)
            self._target.links.remove([(link, left)], record.deleted_by if record else None)

    def _drop_restored(self) -> None:
        """A link that was restored meanwhile has been read twice."""
        table = self._target.bulk.table(record_types.TRASH)
        for page in pages(table):
            live = {link.id for link in self._target.links.by_ids([one.id for one in page])}
            table.remove([record for record in page if record.id in live])

    def _newcomer(self, code: Code) -> Code:
        """An alias that has come since its link was read is only kept from strangers."""
        if (link := code.link) is None or link.extras.aliases is None:
            return code
        name = link.names[link.codes.index(code.code)]
        return Code.of(code.code, link.tombstone(self._now, expired=False, of=name), code.is_folded)

    def _copy_stats_again(self, stats_key: int) -> None:
        """Its journal was rolled up between the reading of its ledger and that of its rollups."""
        source, target = self._source, self._target.bulk
        last: VisitTotals | None = None
        for _ in range(_TRIES):
            totals = source.visit_totals.get([stats_key], with_pending=True).get(stats_key)
            if totals is None:
                return self._target.visit_totals.remove([stats_key])
            # It is damaged at the source, and a backup keeps it as it is.
            if totals == last:
                return None
            later = records(source.bulk.table(record_types.ROLLUPS), after=(stats_key, -1))
            target.table(record_types.ROLLUPS).write(
                list(takewhile(lambda r: r.stats_key == stats_key, later))
            )
            target.table(record_types.VISIT_TOTALS).write([last := totals])
            if not totals_faults(self._target, [totals]):
                return None
        raise StoreError("The figures change faster than they can be read. Try again.")

    def _rolled_up(self, event_chunks: Sequence[EventChunk]) -> list[EventChunk]:
        """A later pack has events that are still in the journal, or that came after it was read."""
        rollups = self._target.rollups.rollups_at(
            {(chunk.stats_key, chunk.day) for chunk in event_chunks}
        )
        ends = {place: Summary.of(one).chunk_end for place, one in rollups.items()}
        return [
            chunk
            for chunk in event_chunks
            if chunk.start < ends.get((chunk.stats_key, chunk.day), 0)
        ]
