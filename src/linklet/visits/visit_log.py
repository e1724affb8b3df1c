"""Read a link's single visits, latest first."""

import heapq
from collections.abc import Iterator
from itertools import filterfalse, islice

from linklet.base.periods import Span
from linklet.base.times import DAY
from linklet.models.stats import Visit
from linklet.models.visit_totals import Ledger, Pack, Rollup
from linklet.store.protocols import HistoryStore
from linklet.visits.days import Run, Summary, runs_by_day
from linklet.visits.dimensions import Labels, Names
from linklet.visits.events import BOT, KEPT, KIND_MASK, SCAN, SHARE, Journal, Kept, journal_of

Place = tuple[int, int]
"""A UTC day, and an event's number within it. It stays the same when the event is rolled up."""

_PACKS_AT_ONCE = 8


class SingleVisits:
    def __init__(self, history: HistoryStore, labels: Labels) -> None:
        self._history = history
        self._labels = labels

    def read(
        self, ledger: Ledger, span: Span, before: Place | None, limit: int
    ) -> list[tuple[Place, Visit]]:
        after_span = ((span.end - 1) // DAY + 1, 0)
        events = self._events(ledger, span, min(before or after_span, after_span))
        found = list(islice(events, limit))
        names = self._labels.names(event for _, event in found)
        return [(place, to_visit(event, names, span)) for place, event in found]

    def _events(self, ledger: Ledger, span: Span, before: Place) -> Iterator[tuple[Place, Kept]]:
        journal = journal_of(ledger)
        packs = self._stored(ledger.scope, span.start // DAY, before)
        stored = filterfalse(journal.is_deleted, packs)
        unpacked = self._unpacked(ledger.scope, journal)
        for pack in heapq.merge(unpacked, stored, key=_place, reverse=True):
            for index in reversed(range(len(pack.events) // KEPT.size)):
                # An event that is being rolled up comes twice, and `before` passes over it.
                if (place := (pack.day, pack.start + index)) < before:
                    before = place
                    event = KEPT.unpack_from(pack.events, index * KEPT.size)
                    if span.start <= event[0] < span.end and event[1] & KIND_MASK != SHARE:
                        yield place, event

    def _unpacked(self, scope: int, journal: Journal) -> list[Pack]:
        """The journal's events, as the packs that they will become."""
        runs = runs_by_day(journal)
        rollups = self._history.rollups_at([(scope, day) for day in runs])
        return [
            as_pack(scope, day, journal, run, rollups.get((scope, day)))
            for day, run in sorted(runs.items(), reverse=True)
        ]

    def _stored(self, scope: int, first_day: int, before: Place) -> Iterator[Pack]:
        while packs := self._history.packs(scope, first_day, before, _PACKS_AT_ONCE):
            yield from packs
            before = _place(packs[-1])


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


def as_pack(scope: int, day: int, journal: Journal, run: Run, rollup: Rollup | None) -> Pack:
    """Those of a journal's events on a day that its rollup does not have yet."""
    rollup = journal.unless_deleted(rollup)
    start = Summary.of(rollup).pack_end if rollup else journal.pack_start
    return Pack(scope, day, start, b"".join(KEPT.pack(*one) for one in run.missing_from(rollup)))


def _place(pack: Pack) -> Place:
    return pack.day, pack.start
