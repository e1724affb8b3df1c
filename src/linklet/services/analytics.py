"""Figures for a link, a tag or the site, and who may see them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

from linklet.core.account import FIRST_ADMIN_ID, User
from linklet.core.errors import Forbidden, NotFound, Unauthorized, quoted
from linklet.core.figures import GroupStats, MissingCode, PublicStats, Stats, Visit, VisitPage
from linklet.core.ledger import NOT_FOUND, SITE, Ledger, group_scope
from linklet.core.link import Link, LinkRecord
from linklet.core.paging import MAX_PAGE_SIZE, all_items, bad_cursor, check_limit
from linklet.core.periods import PeriodQuery, day_number, parse_zone
from linklet.core.popularity import trend
from linklet.core.text import tag_filter, tag_key
from linklet.core.times import Clock
from linklet.services.links import Links
from linklet.settings import Settings
from linklet.store.protocols import LinkFilter, Store
from linklet.visits.events import journal_of
from linklet.visits.posting import drop_leaders
from linklet.visits.singles import Place, SingleVisits
from linklet.visits.stats import StatsReader

_SHOWN_LEADERS = 10
_SHOWN_MISSING = 20


class Analytics:
    """Admins see all figures, and others those of their own links."""

    def __init__(
        self,
        store: Store,
        settings: Settings,
        links: Links,
        stats: StatsReader,
        singles: SingleVisits,
        clock: Clock,
    ) -> None:
        self._store = store
        self._settings = settings
        self._links = links
        self._stats = stats
        self._singles = singles
        self._clock = clock

    def last_days(self, days: int, period: PeriodQuery) -> PeriodQuery:
        """The period, starting this many days back from the end of today if it has no range."""
        if period.start or period.end:
            return period
        zone = parse_zone(period.zone) if period.zone else self._settings.zone
        first = date.fromordinal(day_number(self._clock(), zone) - days + 1)
        return replace(period, start=first.isoformat())

    def for_link(self, user: User, code: str, period: PeriodQuery) -> Stats:
        link = self._links.record(user, code)
        ledger, imported = self._ledger(link.id), link.extras.imported_visits
        return Stats(**self._figures(ledger, period, link.created_at, imported))

    def for_viewer(self, user: User | None, code: str, period: PeriodQuery) -> Stats | PublicStats:
        """All of a link's figures for whoever manages it, and a public link's few for anyone."""
        link = self._links.public_record(code)
        if link is None or (user and user.manages(link.owner)):
            if user is None:
                raise Unauthorized("Only a public link's figures need no API key or sign-in.")
            return self.for_link(user, code, period)
        [shown] = self._links.describe([link])
        return PublicStats(visits=shown.visits, shares=shown.shares, trend=shown.trend)

    def for_group(self, user: User, tag: str | None, period: PeriodQuery) -> GroupStats:
        """A tag has the visits that links got while they carried it."""
        owner = user.owner_filter
        if owner == FIRST_ADMIN_ID:
            raise Forbidden("The first admin's figures are the site's, and need the scope admin.")
        key = tag_filter(tag)
        ledger = self._ledger(group_scope(owner, key))
        is_unused = tag and ledger.first_at is None
        if is_unused and not self._store.links.page(LinkFilter(owner, key), None, 1):
            raise NotFound(f"No link is tagged {quoted(tag or '')}.")
        figures = self._figures(ledger, period, self._clock())
        # The sides of different links have nothing in common but their names.
        figures["sides"] = []
        return GroupStats(
            **figures,
            leaders=self._leaders(ledger, key),
            not_found=self._missing_codes() if ledger.scope == SITE else [],
        )

    def visits(
        self, user: User, code: str, period: PeriodQuery, limit: int, cursor: str | None = None
    ) -> VisitPage:
        """A link's single visits, latest first, for as long as they are kept."""
        check_limit(limit)
        return self._visits(self._links.record(user, code), period, limit, cursor)

    def every_visit(self, user: User, code: str, period: PeriodQuery) -> Iterator[Visit]:
        """All the pages. The first is read at once, so that a refusal comes before any output."""
        page = partial(self._visits, self._links.record(user, code), period)
        return all_items(page(MAX_PAGE_SIZE, None), partial(page, 10 * MAX_PAGE_SIZE))

    def _visits(
        self, link: LinkRecord, period: PeriodQuery, limit: int, cursor: str | None
    ) -> VisitPage:
        ledger, now = self._ledger(link.id), self._clock()
        span = period.span(self._settings.zone, ledger.first_at or link.created_at, now)
        kept = replace(span, start=max(span.start, int(now) + 1 - self._settings.keep_visits))
        found = self._singles.read(ledger, kept, _parse_cursor(cursor), limit + 1)
        next_cursor = "{}-{}".format(*found[limit - 1][0]) if len(found) > limit else None
        return VisitPage(items=[visit for _, visit in found[:limit]], next_cursor=next_cursor)

    def _ledger(self, scope: int) -> Ledger:
        return self._store.ledgers.get([scope], with_journals=True).get(scope) or Ledger(scope)

    def _figures(
        self, ledger: Ledger, period: PeriodQuery, born_at: float, imported: int = 0
    ) -> dict[str, Any]:
        now = self._clock()
        first_at = min(born_at, ledger.first_at or born_at)
        span = period.span(self._settings.zone, first_at, now)
        unit = period.unit or span.natural_unit()
        sums = self._stats.read(ledger, span, unit)
        totals = sums.totals()
        if span.start <= (ledger.first_at or first_at) and now < span.end:
            # The whole life, which takes in any time when only totals were counted.
            for measure in ("visits", "bots", "shares"):
                totals[measure] = max(totals[measure], getattr(ledger, measure))
        # They have no dates, so only a range that has every possible one has them.
        imported = imported if span.start <= first_at and now < span.end else 0
        totals["visits"] += imported
        return {
            **totals,
            "imported_visits": imported,
            **sums.breakdowns(),
            "clicks": totals["visits"] - totals["scans"],
            "trend": trend(ledger.scores, now),
            "analytics": self._settings.analytics,
            "start": span.local(span.start),
            "end": span.local(span.end),
            "tz": span.zone.key,
            "by": unit,
            "series": sums.series(),
        }

    def _leaders(self, ledger: Ledger, key: str | None) -> list[Link]:
        def belongs(link: LinkRecord) -> bool:
            return key is None or key in map(tag_key, link.tags)

        links = list(filter(belongs, self._store.links.by_ids(ledger.leaders.keys())))
        if gone := ledger.leaders.keys() - {link.id for link in links}:
            # Deleted or untagged links would keep their few places from the rest for weeks.
            self._store.ledgers.apply(None, [ledger.scope], partial(drop_leaders, ids=gone))
        ranked = sorted(links, key=lambda link: -ledger.leaders[link.id])
        return self._links.describe(ranked[:_SHOWN_LEADERS])

    def _missing_codes(self) -> list[MissingCode]:
        asked = Counter(journal_of(self._ledger(NOT_FOUND)).missing)
        for holder in self._store.links.find_all(asked.keys()) if asked else []:
            if isinstance(holder, LinkRecord):
                for code in holder.codes:
                    del asked[code]
        return [MissingCode(code=c, requests=n) for c, n in asked.most_common(_SHOWN_MISSING)]


def _parse_cursor(cursor: str | None) -> Place | None:
    if not cursor:
        return None
    match = re.fullmatch(r"([0-9]{1,6})-([0-9]{1,15})", cursor)
    if match is None:
        raise bad_cursor()
    return int(match[1]), int(match[2])
