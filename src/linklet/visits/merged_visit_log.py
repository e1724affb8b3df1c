"""The single visits of any number of links as one list, latest first, by page number.

Days are counted from rollups and journals. Only the page's own days are then read singly.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from linklet.base.errors import InvalidInput
from linklet.base.periods import Span
from linklet.base.times import DAY, MINUTE
from linklet.models.link_query import Numbered, PageNumber
from linklet.models.stats import MEASURES, Visit
from linklet.models.visit_totals import EventChunk, Rollup
from linklet.store.protocols import Store
from linklet.visits.days import Summary, runs_by_day
from linklet.visits.dimensions import DimensionValues
from linklet.visits.events import (
    BOT,
    HEADS,
    KEPT,
    KIND_MASK,
    PERSON,
    Kept,
    PendingEvents,
    pending_of,
)
from linklet.visits.visit_log import as_chunk, to_visit

MAX_VISITS_A_PAGE = 10_000
MAX_SCANNED_VISITS = 500_000
MAX_SCANNED_ROLLUPS = 100_000
_LINKS_AT_ONCE = 200
_MEASURE_OF = {PERSON: MEASURES.index("visits"), BOT: MEASURES.index("bots")}


class _Wanted(NamedTuple):
    start: int
    end: int
    kinds: tuple[int, ...]

    @property
    def days(self) -> range:
        return range(self.start // DAY, (self.end - 1) // DAY + 1)

    def covers(self, day: int) -> bool:
        return self.start <= day * DAY <= self.end - DAY

    def within(self, units: range, seconds: int) -> "_Wanted":
        start, end = units.start * seconds, units.stop * seconds
        return _Wanted(max(self.start, start), min(self.end, end), self.kinds)

    def times(self, events: bytes) -> list[int]:
        start, end, kinds = self
        heads = HEADS.iter_unpack(events)
        return [at for at, flags in heads if start <= at < end and flags & KIND_MASK in kinds]


class _Budget:
    def __init__(self, most: int, noun: str) -> None:
        self.left = most
        self._refusal = f"This list would read more than {most:,} {noun}. Ask for less at once."

    def spend(self, count: int) -> None:
        self.left -= count
        if self.left < 0:
            raise InvalidInput(self._refusal)


class MergedVisitLog:
    def __init__(self, store: Store, labels: DimensionValues) -> None:
        self._visit_totals = store.visit_totals
        self._history = store.rollups
        self._labels = labels

    def read(
        self, link_ids: Sequence[int], span: Span, page: PageNumber, *, with_bots: bool
    ) -> Numbered[tuple[int, Visit]]:
        """Each visit with its link's id. The span is exact to the second."""
        wanted = _Wanted(span.start, span.end, (PERSON, BOT) if with_bots else (PERSON,))
        by_day: Counter[int] = Counter()
        links_on: dict[int, list[int]] = defaultdict(list)
        for link_id, counts in self._count(link_ids, wanted) if span.start < span.end else ():
            by_day.update(counts)
            for day in counts:
                links_on[day].append(link_id)
        days, places = _holding(page.places(by_day.total(), MAX_VISITS_A_PAGE), by_day)
        visited = {link_id for day in days for link_id in links_on[day]}
        found = self._events(list(visited), wanted.within(days, DAY), places)
        names = self._labels.names(event for _, event in found)
        return Numbered([(id_, to_visit(one, names, span)) for id_, one in found], by_day.total())

    def _count(self, ids: Sequence[int], wanted: _Wanted) -> Iterator[tuple[int, Counter[int]]]:
        """Each link's visits by day. A journal is read before its rollups, so none counts twice."""
        rows = _Budget(MAX_SCANNED_ROLLUPS, "daily figures")
        visit_log = _Budget(MAX_SCANNED_VISITS, "single visits")
        for all_pending in self._pending(ids):
            rolled = [id_ for id_, pending in all_pending.items() if pending.rolled]
            found = self._history.summaries_in(rolled, wanted.days, rows.left + 1) if rolled else []
            rows.spend(len(found))
            found = [one for one in found if not all_pending[one.stats_key].is_deleted(one)]
            counts = self._count_rolled(found, all_pending, wanted, visit_log)
            upto = {(one.stats_key, one.day): one.upto for one in found}
            start, end, kinds = wanted
            for id_, pending in all_pending.items():
                heads = enumerate(HEADS.iter_unpack(pending.events), pending.rolled)
                counts[id_].update(
                    at // DAY
                    for number, (at, flags) in heads
                    if start <= at < end and flags & KIND_MASK in kinds
                    if not pending.rolled or number >= upto.get((id_, at // DAY), 0)
                )
            yield from counts.items()

    def _count_rolled(
        self,
        rollups: list[Rollup],
        all_pending: Mapping[int, PendingEvents],
        wanted: _Wanted,
        visit_log: _Budget,
    ) -> dict[int, Counter[int]]:
        counts: dict[int, Counter[int]] = defaultdict(Counter)
        # The days in which the range starts or ends, and where each link's packs end on them.
        edges: dict[int, dict[int, int]] = defaultdict(dict)
        for rollup in rollups:
            summary = Summary.of(rollup)
            if wanted.covers(rollup.day):
                count = sum(sum(summary.counts[_MEASURE_OF[kind]]) for kind in wanted.kinds)
                counts[rollup.stats_key][rollup.day] = count
            else:
                edges[rollup.day][rollup.stats_key] = summary.chunk_end
        for day, ends in edges.items():
            some = {id_: all_pending[id_] for id_ in ends}
            for chunk in self._stored(some, range(day, day + 1), visit_log):
                if chunk.start < ends[chunk.stats_key]:
                    counts[chunk.stats_key][day] += len(wanted.times(chunk.events))
        return counts

    def _events(self, ids: list[int], wanted: _Wanted, places: range) -> list[tuple[int, Kept]]:
        event_chunks = list(self._event_chunks(ids, wanted.days))
        # Only the page's minutes are unpacked and sorted, which takes ten times the memory.
        by_minute = Counter(
            at // MINUTE for chunk in event_chunks for at in wanted.times(chunk.events)
        )
        minutes, places = _holding(places, by_minute)
        start, end, kinds = wanted.within(minutes, MINUTE)
        events = [
            ((event[0], chunk.stats_key, number), event)
            for chunk in event_chunks
            for number, event in enumerate(KEPT.iter_unpack(chunk.events), chunk.start)
            if start <= event[0] < end and event[1] & KIND_MASK in kinds
        ]
        events.sort(key=itemgetter(0), reverse=True)
        return [(place[1], event) for place, event in events[places.start : places.stop]]

    def _event_chunks(self, ids: list[int], days: range) -> Iterator[EventChunk]:
        """With the journals' events as the packs that they will become."""
        visit_log = _Budget(MAX_SCANNED_VISITS, "single visits")
        for all_pending in self._pending(ids):
            rolled = {id_: pending for id_, pending in all_pending.items() if pending.rolled}
            runs = {
                (id_, day): run
                for id_, pending in all_pending.items()
                for day, run in runs_by_day(pending).items()
                if day in days
            }
            places = [place for place in runs if place[0] in rolled]
            rollups = self._history.rollups_at(places) if places else {}
            fresh = {
                place: as_chunk(*place, all_pending[place[0]], run, rollups.get(place))
                for place, run in runs.items()
            }
            visit_log.spend(sum(map(_size, fresh.values())))
            yield from fresh.values()
            for chunk in self._stored(rolled, days, visit_log):
                if (
                    own := fresh.get((chunk.stats_key, chunk.day))
                ) is None or chunk.start < own.start:
                    yield chunk

    def _pending(self, ids: Sequence[int]) -> Iterator[dict[int, PendingEvents]]:
        for start in range(0, len(ids), _LINKS_AT_ONCE):
            visit_totals = self._visit_totals.get(
                ids[start : start + _LINKS_AT_ONCE], with_pending=True
            )
            yield {id_: pending_of(totals) for id_, totals in visit_totals.items()}

    def _stored(
        self, all_pending: Mapping[int, PendingEvents], days: range, visit_log: _Budget
    ) -> list[EventChunk]:
        if not all_pending:
            return []
        event_chunks = self._history.chunks_in(all_pending.keys(), days, visit_log.left * KEPT.size)
        visit_log.spend(sum(map(_size, event_chunks)))
        return [
            chunk for chunk in event_chunks if not all_pending[chunk.stats_key].is_deleted(chunk)
        ]


def _size(chunk: EventChunk) -> int:
    return len(chunk.events) // KEPT.size


def _holding(places: range, counts: Mapping[int, int]) -> tuple[range, range]:
    """The run of days or minutes that has the visits at these places, and their places in it."""
    units, passed, seen = [], 0, 0
    for unit in sorted(counts, reverse=True) if places else ():
        seen += counts[unit]
        if seen <= places.start:
            passed = seen
            continue
        units.append(unit)
        if seen >= places.stop:
            break
    if not units:
        return range(0), range(0)
    return range(units[-1], units[0] + 1), range(places.start - passed, places.stop - passed)
