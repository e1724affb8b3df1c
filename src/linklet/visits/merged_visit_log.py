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
from linklet.models.visit_totals import Pack, Rollup
from linklet.store.protocols import Store
from linklet.visits.days import Summary, runs_by_day
from linklet.visits.dimensions import Labels
from linklet.visits.events import BOT, HEADS, KEPT, KIND_MASK, PERSON, Journal, Kept, journal_of
from linklet.visits.visit_log import as_pack, to_visit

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


class MergedVisits:
    def __init__(self, store: Store, labels: Labels) -> None:
        self._ledgers = store.ledgers
        self._history = store.history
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
        singles = _Budget(MAX_SCANNED_VISITS, "single visits")
        for journals in self._journals(ids):
            rolled = [id_ for id_, journal in journals.items() if journal.rolled]
            found = self._history.summaries_in(rolled, wanted.days, rows.left + 1) if rolled else []
            rows.spend(len(found))
            found = [one for one in found if not journals[one.scope].is_deleted(one)]
            counts = self._count_rolled(found, journals, wanted, singles)
            upto = {(one.scope, one.day): one.upto for one in found}
            start, end, kinds = wanted
            for id_, journal in journals.items():
                heads = enumerate(HEADS.iter_unpack(journal.events), journal.rolled)
                counts[id_].update(
                    at // DAY
                    for number, (at, flags) in heads
                    if start <= at < end and flags & KIND_MASK in kinds
                    if not journal.rolled or number >= upto.get((id_, at // DAY), 0)
                )
            yield from counts.items()

    def _count_rolled(
        self,
        rollups: list[Rollup],
        journals: Mapping[int, Journal],
        wanted: _Wanted,
        singles: _Budget,
    ) -> dict[int, Counter[int]]:
        counts: dict[int, Counter[int]] = defaultdict(Counter)
        # The days in which the range starts or ends, and where each link's packs end on them.
        edges: dict[int, dict[int, int]] = defaultdict(dict)
        for rollup in rollups:
            summary = Summary.of(rollup)
            if wanted.covers(rollup.day):
                count = sum(sum(summary.counts[_MEASURE_OF[kind]]) for kind in wanted.kinds)
                counts[rollup.scope][rollup.day] = count
            else:
                edges[rollup.day][rollup.scope] = summary.pack_end
        for day, ends in edges.items():
            some = {id_: journals[id_] for id_ in ends}
            for pack in self._stored(some, range(day, day + 1), singles):
                if pack.start < ends[pack.scope]:
                    counts[pack.scope][day] += len(wanted.times(pack.events))
        return counts

    def _events(self, ids: list[int], wanted: _Wanted, places: range) -> list[tuple[int, Kept]]:
        packs = list(self._packs(ids, wanted.days))
        # Only the page's minutes are unpacked and sorted, which takes ten times the memory.
        by_minute = Counter(at // MINUTE for pack in packs for at in wanted.times(pack.events))
        minutes, places = _holding(places, by_minute)
        start, end, kinds = wanted.within(minutes, MINUTE)
        events = [
            ((event[0], pack.scope, number), event)
            for pack in packs
            for number, event in enumerate(KEPT.iter_unpack(pack.events), pack.start)
            if start <= event[0] < end and event[1] & KIND_MASK in kinds
        ]
        events.sort(key=itemgetter(0), reverse=True)
        return [(place[1], event) for place, event in events[places.start : places.stop]]

    def _packs(self, ids: list[int], days: range) -> Iterator[Pack]:
        """With the journals' events as the packs that they will become."""
        singles = _Budget(MAX_SCANNED_VISITS, "single visits")
        for journals in self._journals(ids):
            rolled = {id_: journal for id_, journal in journals.items() if journal.rolled}
            runs = {
                (id_, day): run
                for id_, journal in journals.items()
                for day, run in runs_by_day(journal).items()
                if day in days
            }
            places = [place for place in runs if place[0] in rolled]
            rollups = self._history.rollups_at(places) if places else {}
            fresh = {
                place: as_pack(*place, journals[place[0]], run, rollups.get(place))
                for place, run in runs.items()
            }
            singles.spend(sum(map(_size, fresh.values())))
            yield from fresh.values()
            for pack in self._stored(rolled, days, singles):
                if (own := fresh.get((pack.scope, pack.day))) is None or pack.start < own.start:
                    yield pack

    def _journals(self, ids: Sequence[int]) -> Iterator[dict[int, Journal]]:
        for start in range(0, len(ids), _LINKS_AT_ONCE):
            ledgers = self._ledgers.get(ids[start : start + _LINKS_AT_ONCE], with_journals=True)
            yield {id_: journal_of(ledger) for id_, ledger in ledgers.items()}

    def _stored(self, journals: Mapping[int, Journal], days: range, singles: _Budget) -> list[Pack]:
        if not journals:
            return []
        packs = self._history.packs_in(journals.keys(), days, singles.left * KEPT.size)
        singles.spend(sum(map(_size, packs)))
        return [pack for pack in packs if not journals[pack.scope].is_deleted(pack)]


def _size(pack: Pack) -> int:
    return len(pack.events) // KEPT.size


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
