"""Read a link's single visits, latest first."""

import heapq
from collections.abc import Iterator
from itertools import filterfalse, islice

from linklet.base.periods import Span
from linklet.base.times import DAY
from linklet.models.stats import Visit
from linklet.models.visit_totals import EventChunk, Rollup, VisitTotals
from linklet.store.protocols import RollupStore
from linklet.visits.days import Run, Summary, runs_by_day
from linklet.visits.dimensions import DimensionValues, Names
from linklet.visits.events import BOT, KEPT, KIND_MASK, SCAN, SHARE, Kept, PendingEvents, pending_of

Place = tuple[int, int]
"""A UTC day, and an event's number within it. It stays the same when the event is rolled up."""

_CHUNKS_AT_ONCE = 8


class VisitLogReader:
    def __init__(self, history: RollupStore, labels: DimensionValues) -> None:
        self._history = history
        self._labels = labels

    def read(
        self, totals: VisitTotals, span: Span, before: Place | None, limit: int
    ) -> list[tuple[Place, Visit]]:
        after_span = ((span.end - 1) // DAY + 1, 0)
        events = self._events(totals, span, min(before or after_span, after_span))
        found = list(islice(events, limit))
        names = self._labels.names(event for _, event in found)
        return [(place, to_visit(event, names, span)) for place, event in found]

    def _events(
        self, totals: VisitTotals, span: Span, before: Place
    ) -> Iterator[tuple[Place, Kept]]:
        pending = pending_of(totals)
        event_chunks = self._stored(totals.stats_key, span.start // DAY, before)
        stored = filterfalse(pending.is_deleted, event_chunks)
        unpacked = self._unpacked(totals.stats_key, pending)
        for chunk in heapq.merge(unpacked, stored, key=_place, reverse=True):
            for index in reversed(range(len(chunk.events) // KEPT.size)):
                # An event that is being rolled up comes twice, and `before` passes over it.
                if (place := (chunk.day, chunk.start + index)) < before:
                    before = place
                    event = KEPT.unpack_from(chunk.events, index * KEPT.size)
                    if span.start <= event[0] < span.end and event[1] & KIND_MASK != SHARE:
                        yield place, event

    def _unpacked(self, stats_key: int, pending: PendingEvents) -> list[EventChunk]:
        """The journal's events, as the packs that they will become."""
        runs = runs_by_day(pending)
        rollups = self._history.rollups_at([(stats_key, day) for day in runs])
        return [
            as_chunk(stats_key, day, pending, run, rollups.get((stats_key, day)))
            for day, run in sorted(runs.items(), reverse=True)
        ]

    def _stored(self, stats_key: int, first_day: int, before: Place) -> Iterator[EventChunk]:
        while event_chunks := self._history.event_chunks(
            stats_key, first_day, before, _CHUNKS_AT_ONCE
        ):
            yield from event_chunks
            before = _place(event_chunks[-1])


def to_visit(event: Kept, names: Names, span: Span) -> Visit:
    at, flags, country, client, origin = event
    browser, system, device, language, agent = names.client(client)
    referrer, source = names.origin(origin)[:2]
    return Visit(
        at=span.local(at),
        bot=flags & KIND_MASK == BOT,
        scan=bool(flags & SCAN),
        referrer=referrer,
        country=names.country(country),
        browser=browser,
        system=system,
        device=device,
        language=language,
        source=source,
        agent=agent,
    )


def as_chunk(
    stats_key: int, day: int, pending: PendingEvents, run: Run, rollup: Rollup | None
) -> EventChunk:
    """Those of a journal's events on a day that its rollup does not have yet."""
    rollup = pending.unless_deleted(rollup)
    start = Summary.of(rollup).chunk_end if rollup else pending.chunk_start
    return EventChunk(
        stats_key, day, start, b"".join(KEPT.pack(*one) for one in run.missing_from(rollup))
    )


def _place(chunk: EventChunk) -> Place:
    return chunk.day, chunk.start
