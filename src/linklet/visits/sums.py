"""Add up daily counts and breakdowns over a span, in the span's own time zone."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from operator import add
from typing import TypeVar
from zoneinfo import ZoneInfo

from linklet.base.periods import QUARTER, Span, Unit, day_number, day_start
from linklet.base.times import DAY
from linklet.models.stats import BREAKDOWNS, MEASURES, OTHER, Bucket, Slice
from linklet.visits.days import MAX_NAMES, QUARTERS, VISITORS, VISITS, Summary, quarters_in

# While adding up, a breakdown that grows past twice this is cut back to it.
_WORKING_NAMES = 20 * MAX_NAMES

K = TypeVar("K")


class Sums:
    def __init__(self, span: Span, unit: Unit, site_zone: ZoneInfo) -> None:
        self.span = span
        self.unit = unit
        self._starts = span.bucket_starts(unit)
        # A visitor is counted at their first visit of the site's day. A day that starts at another
        # time must also count those who came before its start and returned after it.
        midnight = day_start(day_number(span.start, site_zone), site_zone)
        self._needs_returns = span.zone.key != site_zone.key or span.start != midnight
        # By UTC day, each measure's count in each quarter.
        self._counts: dict[int, list[list[int]]] = {}
        # By UTC day and quarter, as in `Returns`.
        self._returns: dict[tuple[int, int], dict[int, int]] = {}
        self._breakdowns: list[dict[str, int]] = [{} for _ in BREAKDOWNS]

    def add(self, day: int, summary: Summary) -> None:
        """Add a day's summary, whose breakdowns must cover only the quarters in the span."""
        if counts := self._counts.get(day):
            for measure, more in enumerate(summary.counts):
                if any(more):
                    counts[measure] = list(map(add, counts[measure], more))
        else:
            self._counts[day] = summary.counts
        if self._needs_returns:
            for quarter, gaps in summary.decoded_returns().items():
                if (known := self._returns.setdefault((day, quarter), gaps)) is not gaps:
                    _add_to(known, gaps.items())
        for index, visits in enumerate(summary.breakdowns):
            _add_to(totals := self._breakdowns[index], visits.items())
            if len(totals) > 2 * _WORKING_NAMES:
                self._breakdowns[index] = _top(totals, _WORKING_NAMES)

    def take_visitors_from(self, group: "Sums") -> None:
        """Replace the links' summed visitors with the group's own count, where that is valid.

        In a sum over links, a visitor of two links counts twice; in the group's counts, once. The
        group's count is used for each quarter in which both have the same visits.
        """
        for day in self._counts.keys() & group._counts.keys():
            own, theirs = self._counts[day], group._counts[day]
            for quarter, visits in enumerate(own[VISITS]):
                if visits and visits == theirs[VISITS][quarter]:
                    own[VISITORS][quarter] = theirs[VISITORS][quarter]
                    self._returns[day, quarter] = group._returns.get((day, quarter), {})

    def totals_and_series(self) -> tuple[dict[str, int], list[Bucket]]:
        series = [[0] * len(MEASURES) for _ in self._starts]
        # By the start of each local day, the buckets that have its visits, and its visitors.
        visited: dict[int, list[list[int]]] = defaultdict(list)
        visitors: Counter[int] = Counter()
        for day in sorted(self._counts):
            for quarters, index, since in self._pieces(day):
                counts = [sum(one[quarters.start : quarters.stop]) for one in self._counts[day]]
                if self._needs_returns:
                    counts[VISITORS] += self._returned(day, quarters, since)
                series[index][:] = map(add, series[index], counts)
                if counts[VISITS]:
                    visited[since].append(series[index])
                    visitors[since] += counts[VISITORS]
        for since, buckets in visited.items():
            # A day with visits has at least one visitor, though format 1 or an estimate may say 0.
            buckets[0][VISITORS] += not visitors[since]
        return _measures(map(sum, zip(*series, strict=True))), [
            Bucket(start=self.span.local(start), **_measures(counts))
            for start, counts in zip(self._starts, series, strict=True)
        ]

    def breakdowns(self) -> dict[str, list[Slice]]:
        return {
            breakdown: [Slice(name=name, visits=n) for name, n in _top(totals, MAX_NAMES).items()]
            for breakdown, totals in zip(BREAKDOWNS, self._breakdowns, strict=True)
        }

    def _pieces(self, day: int) -> Iterator[tuple[range, int, int]]:
        """Split a UTC day wherever a chart bucket or a local day starts.

        Yield each range of quarters, its bucket's index, and the start of its local day or of the
        span, whichever is later.
        """
        quarters, zone = quarters_in(self.span, day), self.span.zone
        first = quarters.start
        while first < quarters.stop:
            moment = day * DAY + first * QUARTER
            local_day, following = day_number(moment, zone), bisect_right(self._starts, moment)
            end = min([day_start(local_day + 1, zone), *self._starts[following : following + 1]])
            # Where clocks go back across midnight, the next day has started once already.
            last = min(max((end - day * DAY) // QUARTER, first + 1), quarters.stop)
            yield (
                range(first, last),
                following - 1,
                max(day_start(local_day, zone), self.span.start),
            )
            first = last

    def _returned(self, day: int, quarters: range, since: int) -> int:
        """Count the visitors in these quarters whose previous visit was before `since`."""
        first = since // QUARTER - day * QUARTERS
        return sum(
            count
            for quarter in quarters
            for gap, count in self._returns.get((day, quarter), {}).items()
            if quarter - gap < first
        )


def _add_to(totals: dict[K, int], counts: Iterable[tuple[K, int]]) -> None:
    for key, count in counts:
        totals[key] = totals.get(key, 0) + count


def _measures(counts: Iterable[int]) -> dict[str, int]:
    measures = dict(zip(MEASURES, counts, strict=True))
    # On a very busy day visitors are an estimate, which could come out above the visits.
    measures["visitors"] = min(measures["visitors"], measures["visits"])
    return measures


def _top(visits: dict[str, int], count: int) -> dict[str, int]:
    """Return the `count` most visited names in order, followed by the rest as OTHER."""
    named = sorted((name for name in visits if name != OTHER), key=lambda n: (-visits[n], n))
    top = Counter({name: visits[name] for name in named[:count]})
    top[OTHER] = sum(visits.values()) - top.total()
    return dict(+top)
