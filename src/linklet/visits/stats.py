"""Add up a scope's rollups and journal over a span. The work grows with days, not with visits."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator

from linklet.core.figures import BREAKDOWNS, MEASURES, OTHER, Bucket, Slice
from linklet.core.ledger import Ledger, Rollup
from linklet.core.periods import QUARTER, Span, Unit
from linklet.core.times import DAY
from linklet.store.protocols import HistoryStore
from linklet.visits.days import MAX_NAMES, QUARTERS, Day, Summary, runs_by_day
from linklet.visits.events import journal_of
from linklet.visits.labels import Labels

_DAYS_AT_ONCE = 400
# While adding up, a breakdown that grows past twice this is cut back to it.
_WORKING_NAMES = 20 * MAX_NAMES


class Sums:
    """A series and the breakdowns, as days are added to them."""

    def __init__(self, span: Span, unit: Unit) -> None:
        self._span = span
        self._starts = span.bucket_starts(unit)
        self._series = [[0] * len(MEASURES) for _ in self._starts]
        self._breakdowns: list[dict[str, int]] = [{} for _ in BREAKDOWNS]

    def quarters(self, day: int) -> range:
        """Those of a UTC day that are in the span."""
        first, last = (
            (moment - day * DAY) // QUARTER for moment in (self._span.start, self._span.end)
        )
        return range(max(first, 0), min(last, QUARTERS))

    def add_day(self, number: int, day: Day) -> None:
        self.add(number, Summary(day.counts, day.breakdowns(self.quarters(number))))

    def add(self, day: int, summary: Summary) -> None:
        """The summary's breakdowns must be for the quarters in the span only."""
        quarters = self.quarters(day)
        first = quarters.start
        while first < quarters.stop:
            following = bisect_right(self._starts, day * DAY + first * QUARTER)
            last = quarters.stop
            if following < len(self._starts):
                last = min(last, (self._starts[following] - day * DAY) // QUARTER)
            bucket = self._series[following - 1]
            for measure, counts in enumerate(summary.counts):
                bucket[measure] += sum(counts[first:last])
            first = last
        for index, visits in enumerate(summary.breakdowns):
            totals = self._breakdowns[index]
            for name, count in visits.items():
                totals[name] = totals.get(name, 0) + count
            if len(totals) > 2 * _WORKING_NAMES:
                self._breakdowns[index] = _top(totals, _WORKING_NAMES)

    def totals(self) -> dict[str, int]:
        return _measures(map(sum, zip(*self._series, strict=True)))

    def series(self) -> list[Bucket]:
        return [
            Bucket(start=self._span.local(start), **_measures(counts))
            for start, counts in zip(self._starts, self._series, strict=True)
        ]

    def breakdowns(self) -> dict[str, list[Slice]]:
        return {
            breakdown: [Slice(name=name, visits=n) for name, n in _top(totals, MAX_NAMES).items()]
            for breakdown, totals in zip(BREAKDOWNS, self._breakdowns, strict=True)
        }


class StatsReader:
    def __init__(self, history: HistoryStore, labels: Labels) -> None:
        self._history = history
        self._labels = labels

    def read(self, ledger: Ledger, span: Span, unit: Unit) -> Sums:
        """The ledger is read first, with its journal. Events that have moved since count once."""
        sums = Sums(span, unit)
        days = range(span.start // DAY, (span.end - 1) // DAY + 1)
        journal = journal_of(ledger)
        runs = {day: run for day, run in runs_by_day(journal).items() if day in days}
        fresh = {day: run.events for day, run in runs.items()}
        edges = {day for day in (days[0], days[-1]) if len(sums.quarters(day)) < QUARTERS}
        for rollup in self._rollups(ledger.scope, days, edges):
            if journal.is_deleted(rollup):
                continue
            if rollup.day in edges:
                sums.add_day(rollup.day, Day(rollup))
            else:
                sums.add(rollup.day, Summary.of(rollup))
            if rollup.day in runs:
                fresh[rollup.day] = runs[rollup.day].missing_from(rollup)
        names = self._labels.names(event for events in fresh.values() for event in events)
        for number, events in fresh.items():
            day = Day()
            day.add(events, names)
            sums.add_day(number, day)
        return sums

    def _rollups(self, scope: int, days: range, edges: set[int]) -> Iterator[Rollup]:
        if edges:
            yield from self._history.rollups_at([(scope, day) for day in edges]).values()
        while page := self._history.summaries(scope, days, _DAYS_AT_ONCE):
            yield from (rollup for rollup in page if rollup.day not in edges)
            if len(page) < _DAYS_AT_ONCE:
                return
            days = range(page[-1].day + 1, days.stop)


def _measures(counts: Iterable[int]) -> dict[str, int]:
    measures = dict(zip(MEASURES, counts, strict=True))
    # On a very busy day visitors are an estimate, which could come out above the visits.
    measures["visitors"] = min(measures["visitors"], measures["visits"])
    return measures


def _top(visits: dict[str, int], count: int) -> dict[str, int]:
    """The largest, in order, and then the rest as one."""
    named = sorted((name for name in visits if name != OTHER), key=lambda n: (-visits[n], n))
    top = Counter({name: visits[name] for name in named[:count]})
    top[OTHER] = sum(visits.values()) - top.total()
    return dict(+top)
