"""Read ledgers and their rollups over a span. The work grows with days, not with visits.

A ledger is read first, with its journal. Events that have been rolled up since count once.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from linklet.base.periods import Span
from linklet.base.times import DAY
from linklet.models.visit_totals import Rollup, VisitTotals
from linklet.store.protocols import RollupStore
from linklet.visits.days import (
    QUARTERS,
    VISITS,
    Day,
    Summary,
    quarters_in,
    visits_by_quarter,
)
from linklet.visits.dimensions import DimensionValues
from linklet.visits.events import (
    HEADS,
    KEPT,
    KIND_MASK,
    PERSON,
    RETURN,
    Kept,
    PendingEvents,
    Return,
    pending_of,
)
from linklet.visits.sums import Sums

_DAYS_AT_ONCE = 400
_ROLLUPS_AT_ONCE = 2000

# By UTC day, the `upto` of a scope's rollups that have events which its journal still has too.
_Overlaps = dict[int, int]


@dataclass
class KeyVisits:
    """Each scope's visits in a span, and how many ledgers and rollups were read for them."""

    visits: Counter[int] = field(default_factory=Counter)
    rows_read: int = 0


class StatsReader:
    def __init__(self, history: RollupStore, labels: DimensionValues) -> None:
        self._history = history
        self._labels = labels

    def add_up(self, visit_totals: Collection[VisitTotals], sums: Sums) -> KeyVisits:
        """Add these ledgers' counts and breakdowns to `sums`."""
        span, found = sums.span, KeyVisits(rows_read=len(visit_totals))
        all_pending = {totals.stats_key: pending_of(totals) for totals in visit_totals}
        days = _days(span)
        edges = {day for day in (days[0], days[-1]) if len(quarters_in(span, day)) < QUARTERS}
        overlaps: dict[int, _Overlaps] = defaultdict(dict)
        for rollup in self._rollups(all_pending, days, overlaps, with_detail=edges):
            quarters = quarters_in(span, rollup.day)
            summary = Day(rollup).summary(quarters) if rollup.day in edges else Summary.of(rollup)
            found.visits[rollup.stats_key] += sum(
                summary.counts[VISITS][quarters.start : quarters.stop]
            )
            found.rows_read += 1
            sums.add(rollup.day, summary)

        # The events of all the journals are added together, a day at a time.
        events: dict[int, list[Kept]] = defaultdict(list)
        returns: dict[int, list[Return]] = defaultdict(list)
        for stats_key, pending in all_pending.items():
            upto = overlaps.get(stats_key, {})
            fresh = _not_rolled_up(pending, upto)
            found.visits[stats_key] += _visits_in(fresh, span)
            for event in KEPT.iter_unpack(fresh):
                if span.start <= event[0] < span.end:
                    events[event[0] // DAY].append(event)
            for one in RETURN.iter_unpack(pending.returns):
                if one[0] >= upto.get(one[1] // DAY, 0):
                    returns[one[1] // DAY].append(one)
        names = self._labels.names(event for some in events.values() for event in some)
        for number, some in events.items():
            day = Day()
            day.add(some, returns[number], names)
            sums.add(number, day.summary())
        return found

    def count_visits(self, visit_totals: Collection[VisitTotals], span: Span) -> KeyVisits:
        """As `add_up` counts them, at a fraction of its cost."""
        found = KeyVisits(rows_read=len(visit_totals))
        all_pending = {totals.stats_key: pending_of(totals) for totals in visit_totals}
        overlaps: dict[int, _Overlaps] = defaultdict(dict)
        for rollup in self._rollups(all_pending, _days(span), overlaps):
            quarters = quarters_in(span, rollup.day)
            visits = visits_by_quarter(rollup)[quarters.start : quarters.stop]
            found.visits[rollup.stats_key] += sum(visits)
            found.rows_read += 1
        for stats_key, pending in all_pending.items():
            found.visits[stats_key] += _visits_in(
                _not_rolled_up(pending, overlaps.get(stats_key)), span
            )
        return found

    def _rollups(
        self,
        all_pending: Mapping[int, PendingEvents],
        days: range,
        overlaps: dict[int, _Overlaps],
        with_detail: Collection[int] = (),
    ) -> Iterator[Rollup]:
        """The scopes' rollups on these days. `overlaps` is filled in as they are read."""
        stats_keys = [
            stats_key for stats_key, pending in all_pending.items() if pending.has_rollups
        ]
        for rollup in self._stored(stats_keys, days, with_detail):
            pending = all_pending[rollup.stats_key]
            if not pending.is_deleted(rollup):
                if rollup.upto > pending.rolled:
                    overlaps[rollup.stats_key][rollup.day] = rollup.upto
                yield rollup

    def _stored(
        self, stats_keys: list[int], days: range, with_detail: Collection[int]
    ) -> Iterator[Rollup]:
        step = _ROLLUPS_AT_ONCE // min(len(days), _DAYS_AT_ONCE)
        for some in (stats_keys[start : start + step] for start in range(0, len(stats_keys), step)):
            if places := [(stats_key, day) for stats_key in some for day in with_detail]:
                yield from self._history.rollups_at(places).values()
            for start in range(0, len(days), _DAYS_AT_ONCE):
                part = days[start : start + _DAYS_AT_ONCE]
                found = self._history.summaries_in(some, part, _ROLLUPS_AT_ONCE)
                yield from (rollup for rollup in found if rollup.day not in with_detail)


def _days(span: Span) -> range:
    return range(span.start // DAY, (span.end - 1) // DAY + 1)


def _not_rolled_up(pending: PendingEvents, upto: _Overlaps | None) -> bytes:
    if not upto:
        return pending.events
    numbered = enumerate(KEPT.iter_unpack(pending.events), pending.rolled)
    return b"".join([KEPT.pack(*one) for n, one in numbered if n >= upto.get(one[0] // DAY, 0)])


def _visits_in(events: bytes, span: Span) -> int:
    start, end = span.start, span.end
    heads = HEADS.iter_unpack(events)
    return len([at for at, flags in heads if start <= at < end and flags & KIND_MASK == PERSON])
