"""The most popular links and tags. Only live public links, and their tags, are ever shown."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeVar

from linklet.base.errors import InvalidInput
from linklet.base.paging import MAX_PAGE_SIZE
from linklet.base.text import tag_key
from linklet.base.times import Clock
from linklet.links.links import Links
from linklet.links.lookup import Lookup
from linklet.links.restrictions import is_discoverable
from linklet.models.link import LinkRecord
from linklet.models.popularity import WINDOWS, Scores, Window, popularity, together, trend
from linklet.models.stats import PopularLink, PopularTag
from linklet.models.visit_totals import SITE, Leaderboard, VisitTotals, public_tag_key
from linklet.store.protocols import LinkFilter, Store

MAX_RANKED = 100
# How far down the ranking to look when the top links have ended or are no longer public.
_DEEPEST = 2000
# How many of a tag's links to look through when its newest is blocked.
_DEEPEST_IN_TAG = 200

T = TypeVar("T")


class Ranking:
    def __init__(self, store: Store, links: Links, lookup: Lookup, clock: Clock) -> None:
        self._store = store
        self._links = links
        self._is_blocked = lookup.is_blocked
        self._clock = clock

    def links(self, window: Window, limit: int) -> list[PopularLink]:
        now = self._clock()

        def shown(visit_totals: list[VisitTotals]) -> Iterator[PopularLink]:
            records = {
                one.id: one for one in self._store.links.by_ids([g.stats_key for g in visit_totals])
            }
            for totals in visit_totals:
                record = records.get(totals.stats_key)
                if record and is_discoverable(record, now) and not self._is_blocked(record):
                    link = self._links.view(record, totals)
                    fields = PopularLink.fields_of(link)
                    yield PopularLink(**fields, score=popularity(totals.scores, window, now))

        return self._top(Leaderboard.LINKS, window, limit, shown)

    def tags(self, window: Window, limit: int) -> list[PopularTag]:
        now = self._clock()

        def shown(visit_totals: list[VisitTotals]) -> Iterator[PopularTag]:
            for totals in visit_totals:
                where = LinkFilter(tag_key=totals.tag, public_at=now)
                if link := self._first_unblocked(where):
                    yield PopularTag(
                        name=next(tag for tag in link.tags if tag_key(tag) == totals.tag),
                        score=popularity(totals.scores, window, now),
                        trend=trend(totals.scores, now),
                    )

        return self._top(Leaderboard.TAGS, window, limit, shown)

    def rescore_tag(self, key: str) -> None:
        """Score a tag as the sum of the public links that carry it now. It is safe to repeat."""
        where, before = LinkFilter(tag_key=key, public_at=self._clock()), None
        site = self._store.visit_totals.get([SITE]).get(SITE)
        gap = site.timeline.gap if site and site.timeline else None
        scores: Scores = ()
        earlier: Scores = ()
        while links := self._store.links.page(where, before, MAX_PAGE_SIZE):
            for one in self._store.visit_totals.get([link.id for link in links]).values():
                scores = together(scores, one.scores)
                earlier = together(earlier, one.scores_before(gap[1])) if gap else ()
            before = links[-1].id

        def set_scores(totals: VisitTotals) -> None:
            totals.scores, totals.tag = scores, key
            totals.before_gap = (gap[1], earlier) if gap else None
            totals.leaderboard = Leaderboard.TAGS if scores else Leaderboard.NONE

        stats_key = public_tag_key(key)
        if scores or self._store.visit_totals.get([stats_key]):
            self._store.visit_totals.apply(None, [stats_key], set_scores)

    def _first_unblocked(self, where: LinkFilter) -> LinkRecord | None:
        links = self._store.links.page(where, None, 1)
        if links and self._is_blocked(links[0]):
            links = self._store.links.page(where, links[0].id, _DEEPEST_IN_TAG)
        return next((link for link in links if not self._is_blocked(link)), None)

    def _top(
        self,
        leaderboard: Leaderboard,
        window: Window,
        limit: int,
        shown: Callable[[list[VisitTotals]], Iterator[T]],
    ) -> list[T]:
        if window not in WINDOWS:
            raise InvalidInput(f"window: expected one of {', '.join(WINDOWS)}.", "window")
        if not 1 <= limit <= MAX_RANKED:
            raise InvalidInput(f"limit: expected 1 to {MAX_RANKED}.", "limit")
        depth = limit
        while True:
            visit_totals = self._store.visit_totals.top(leaderboard, window, depth)
            items = list(islice(shown(visit_totals), limit))
            if len(items) == limit or len(visit_totals) < depth or depth >= _DEEPEST:
                return items
            depth = min(4 * depth, _DEEPEST)
