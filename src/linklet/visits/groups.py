"""The figures of a tag, a member or the site, with the visits of each of its links.

A tag is added up from the links that carry it now. A member and the site have a ledger of their
own, which also keeps the visits of deleted links.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from linklet.base.periods import PeriodQuery, Span, Unit, day_number
from linklet.models.link_query import Selection
from linklet.models.popularity import WINDOWS, together
from linklet.models.visit_totals import Ledger, best_of, group_scope
from linklet.store.protocols import Store
from linklet.visits.stats import ScopeVisits, StatsReader
from linklet.visits.sums import Sums

LARGE_GROUP = 10_000
"""A member or site with more links lists them all only on request."""

_LINKS_AT_ONCE = 500
_ALL = 2**31 - 1
_WEEK = WINDOWS.index("week")


@dataclass
class Group:
    # For a tag, the sum of its links' ledgers.
    ledger: Ledger
    sums: Sums
    links: ScopeVisits = field(default_factory=ScopeVisits)
    # False where `links` has only the leaders.
    has_all_links: bool = True
    # The visits that were counted while the links were being read.
    new_visits: int = 0


class GroupReader:
    def __init__(self, store: Store, stats: StatsReader, zone: ZoneInfo) -> None:
        self._store = store
        self._stats = stats
        self._zone = zone

    def of_tag(self, owner: int | None, key: str, period: PeriodQuery, now: float) -> Group | None:
        """None if no link carries it."""
        ledgers = self._store.ledgers
        if not (ids := self._store.catalog.ids(Selection(owner=owner, tags=[key]), _ALL)):
            return None
        scope = group_scope(owner, key)
        heads = (one for some in _chunks(ids) for one in ledgers.get(some).values())
        total, lifetime = _added_up(scope, heads)
        span, unit = self._span(total, period, now)
        group = Group(total, Sums(span, unit, self._zone))
        for some in _chunks(list(lifetime)):
            found = ledgers.get(some, with_journals=True).values()
            _include(group.links, self._stats.add_up(found, group.sums))
        if total.is_within(span, now):
            group.links.visits |= lifetime
        if len(lifetime) > 1:
            own = Sums(span, unit, self._zone)
            self._stats.add_up(ledgers.get([scope], with_journals=True).values(), own)
            group.sums.take_visitors_from(own)
        return group

    def of_owner(
        self, owner: int | None, period: PeriodQuery, now: float, *, needs_all_links: bool
    ) -> Group:
        """An owner of None is the site. Its ledger is read last, to include the links' visits."""
        ledgers, scope = self._store.ledgers, group_scope(owner, None)
        before = ledgers.get([scope]).get(scope) or Ledger(scope)
        span, unit = self._span(before, period, now)
        group = Group(before, Sums(span, unit, self._zone))
        if not needs_all_links:
            size = self._store.catalog.count(Selection(owner=owner), LARGE_GROUP + 1)
            group.has_all_links = size <= LARGE_GROUP
        is_whole = before.is_within(span, now)
        ids = None if group.has_all_links else list(before.leaders)
        for some in self._link_ledgers(owner, ids, with_journals=not is_whole):
            if is_whole:
                found = ScopeVisits(Counter({one.scope: one.visits for one in some}), len(some))
            else:
                visited = self._visited_since(span.start, some)
                found = self._stats.count_visits(visited, span)
                found.rows_read += len(some) - len(visited)
            _include(group.links, found)
        group.ledger = ledgers.get([scope], with_journals=True).get(scope) or before
        self._stats.add_up([group.ledger], group.sums)
        if span.start <= now < span.end:
            group.new_visits = group.ledger.visits - before.visits
        return group

    def _span(self, ledger: Ledger, period: PeriodQuery, now: float) -> tuple[Span, Unit]:
        span = period.span(self._zone, min(now, ledger.first_at or now), now)
        return span, period.unit or span.natural_unit()

    def _link_ledgers(
        self, owner: int | None, ids: list[int] | None, *, with_journals: bool
    ) -> Iterator[list[Ledger]]:
        """Of these links, or else of all the owner's. Those in the trash are left out."""
        ledgers = self._store.ledgers
        if ids is not None:
            ids = list(ledgers.existing_links(ids))
        elif owner is not None:
            ids = self._store.catalog.ids(Selection(owner=owner), _ALL)
        if ids is not None:
            for some in _chunks(ids):
                yield list(ledgers.get(some, with_journals=with_journals).values())
            return
        # Most links of a large site have no ledger, so the ledgers lead.
        after = 0
        while page := ledgers.links(after, _LINKS_AT_ONCE, with_journals=with_journals):
            existing = ledgers.existing_links([one.scope for one in page])
            yield [one for one in page if one.scope in existing]
            after = page[-1].scope

    def _visited_since(self, moment: int, ledgers: list[Ledger]) -> list[Ledger]:
        # The margin is for a site whose time zone has been changed.
        day = day_number(moment, self._zone) - 2
        return [one for one in ledgers if one.visits and max(one.recent, default=day) >= day]


def _added_up(scope: int, ledgers: Iterable[Ledger]) -> tuple[Ledger, Counter[int]]:
    """The ledgers as one, and the visits of each."""
    total, week_scores = Ledger(scope), {}
    visits: Counter[int] = Counter()
    for one in ledgers:
        visits[one.scope] = one.visits
        total.visits += one.visits
        total.bots += one.bots
        total.shares += one.shares
        if one.first_at is not None:
            total.first_at = min(one.first_at, total.first_at or one.first_at)
        if one.scores:
            total.scores = together(total.scores, one.scores)
            week_scores[one.scope] = one.scores[_WEEK]
    total.leaders = best_of(week_scores)
    return total, visits


def _include(whole: ScopeVisits, part: ScopeVisits) -> None:
    whole.visits.update(+part.visits)
    whole.rows_read += part.rows_read


def _chunks(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[start : start + _LINKS_AT_ONCE] for start in range(0, len(ids), _LINKS_AT_ONCE))
