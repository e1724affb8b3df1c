"""Count a batch of events, exactly once, for their links and for the groups that those are in."""

import hashlib
import secrets
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import starmap
from operator import itemgetter
from zoneinfo import ZoneInfo

from linklet.base.choices import Analytics
from linklet.base.errors import StoreError
from linklet.base.periods import day_number, day_start
from linklet.base.text import tag_key
from linklet.base.times import Clock
from linklet.models.account import ANONYMOUS_ID, FIRST_ADMIN_ID, Actor, identity
from linklet.models.link import LinkRecord
from linklet.models.popularity import WINDOWS
from linklet.models.visit_totals import (
    NOT_FOUND,
    SITE,
    Leaderboard,
    Timeline,
    VisitTotals,
    group_key,
    public_tag_key,
)
from linklet.store.protocols import LinkFilter, Store
from linklet.visits.apply_events import post, post_leaders, post_missing
from linklet.visits.classify import Classified, classify
from linklet.visits.clock_jumps import extended, undo_jump
from linklet.visits.dimensions import DimensionValues
from linklet.visits.events import COMMENT, EVENT, NO_TRAITS, NOBODY, SHARE, Event
from linklet.visits.hit import Hit
from linklet.visits.rollups import Rollups

_WEEK = WINDOWS.index("week")
_time = itemgetter(0)


class Counting:
    def __init__(
        self,
        store: Store,
        labels: DimensionValues,
        rollups: Rollups,
        analytics: Analytics,
        zone: ZoneInfo,
        clock: Clock,
    ) -> None:
        self._store = store
        self._labels = labels
        self.clock = clock
        self._rollups = rollups
        self._analytics = analytics
        self._zone = zone
        self.on_visits: Callable[[str, Mapping[int, bytearray]], None] = lambda batch, events: None
        """Told each batch of visits once it is counted, by link. If it fails, it is told again."""

    def count_hits(self, batch: str, hits: Iterable[Hit]) -> int:
        """Return how many were visits. Safe to repeat until the store is told that it is done."""
        full, visits = self._count_visits(batch, classify(hits, self._zone))
        self._rollups.roll_up(full)
        return visits

    def count_shares(self, links: Sequence[LinkRecord], user: Actor, now: float) -> None:
        """A share: someone shortened a URL again, and was given the link that it already had."""
        self._count_now(SHARE, links, user, now)

    def count_comment(self, link: LinkRecord, user: Actor, now: float) -> None:
        if self._analytics == "full":
            self._count_now(COMMENT, [link], user, now)

    def undo_clock_jump(self) -> bool:
        """Return whether the clock has come back from a jump ahead that had left scores behind."""
        return undo_jump(self._store.visit_totals, self.clock(), self._zone)

    def _timeline(self, times: list[int]) -> Timeline:
        """The site's, with events at these times."""
        site = self._store.visit_totals.get([SITE]).get(SITE) or VisitTotals(SITE)
        if site.timeline:
            return extended(site.timeline, times)
        if site.recent:
            return extended(Timeline(day_start(max(site.recent), self._zone)), times)
        first = self._store.links.page_after(LinkFilter(), 0, 1)
        return extended(Timeline(int(first[0].created_at) if first else times[0]), times)

    def _count_visits(self, batch: str, classified: Classified) -> tuple[set[int], int]:
        full = self._count(batch, classified)
        self.on_visits(batch, classified.events)
        return full, sum(map(len, classified.events.values())) // EVENT.size

    def _count_now(self, kind: int, links: Sequence[LinkRecord], user: Actor, now: float) -> None:
        if self._analytics == "off":
            return
        doer = NOBODY
        if self._analytics == "full":
            digest = hashlib.blake2b(f"{kind} {identity(user)}".encode(), digest_size=4).digest()
            doer = int.from_bytes(digest)
        done = Classified()
        event = EVENT.pack(int(now), day_number(now, self._zone), kind, doer, NO_TRAITS)
        done.add(int(now), [link.id for link in links], event * len(links))
        batch = secrets.token_hex(8)
        self._rollups.roll_up(self._count(batch, done))
        self._store.visit_totals.finish(batch)

    def _count(self, batch: str, classified: Classified) -> set[int]:
        """Return the scopes that may need a roll-up. By then the events' memory is free."""
        self._labels.save(classified.labels, classified.latest)
        events, now = classified.events, self.clock()
        links = self._store.links.notable(events.keys()) if events else []
        timeline = self._timeline(classified.times) if events else Timeline(0)
        gap_end = timeline.gap[1] if timeline.gap else None
        groups, tags, ranked = _groups(list(events), links)
        public = {link.id for link in links if link.public}
        stats_keys = [*events, *groups, *([NOT_FOUND] if classified.missing else [])]
        # What is left in these was counted by an earlier try at this batch, or has been deleted.
        passed_links, passed_groups = set(events), set(groups)
        week_scores: dict[int, float] = {}
        full: set[int] = set()

        def recall_scores() -> None:
            visit_totals = self._store.visit_totals.get(passed_links).values()
            week_scores.update(
                {one.stats_key: one.scores[_WEEK] for one in visit_totals if one.scores}
            )
            full.update(passed_links)
            passed_links.clear()

        def change(totals: VisitTotals) -> None:
            stats_key = totals.stats_key
            (passed_links if stats_key > 0 else passed_groups).discard(stats_key)
            is_full = False
            if stats_key > 0:
                is_full = post(totals, events[stats_key], now, gap_end)
                totals.leaderboard = Leaderboard.LINKS if stats_key in public else Leaderboard.NONE
                if totals.scores:
                    week_scores[stats_key] = totals.scores[_WEEK]
            elif stats_key == NOT_FOUND:
                post_missing(totals, classified.missing, now)
            elif stats_key in ranked:
                totals.leaderboard, totals.tag = Leaderboard.TAGS, tags[stats_key]
                post(totals, _apart_by_link(events, groups[stats_key]), now, gap_end, keep=False)
            else:
                ids, totals.tag = groups[stats_key], tags.get(stats_key, "")
                is_all = len(ids) == len(events)
                together = classified.together if is_all else _merged(events, ids)
                is_full = post(totals, together, now, gap_end)
                if stats_key == SITE:
                    totals.timeline = extended(totals.timeline or timeline, classified.times)
                # A tag's leaders are read from the links that carry it at that time.
                if not totals.tag:
                    if passed_links:
                        recall_scores()
                    post_leaders(totals, {i: week_scores[i] for i in ids if i in week_scores})
            if is_full:
                full.add(stats_key)

        try:
            self._store.visit_totals.apply(batch, stats_keys, change)
        except StoreError:
            # A journal that other nodes have filled may have no room until it is rolled up.
            self._rollups.roll_up(full)
            raise
        return full.union(passed_links, passed_groups)


def _groups(
    ids: list[int], notable: Sequence[LinkRecord]
) -> tuple[dict[int, list[int]], dict[int, str], set[int]]:
    """The ids of these links in each group, the tag of each that has one, and those ranked."""
    members: dict[tuple[int | None, str | None], list[int]] = defaultdict(list)
    public: dict[str, list[int]] = defaultdict(list)
    for link in notable:
        tags = [tag_key(tag) for tag in link.tags]
        for tag in tags:
            members[None, tag].append(link.id)
            if link.public:
                public[tag].append(link.id)
        # The first admin always sees the whole site, and guests have no dashboard.
        if link.owner not in (FIRST_ADMIN_ID, ANONYMOUS_ID):
            for own_tag in (None, *tags):
                members[link.owner, own_tag].append(link.id)
    groups = {group_key(*group): ids for group, ids in members.items()}
    groups |= {public_tag_key(tag): ids for tag, ids in public.items()}
    ranked = {public_tag_key(tag): tag for tag in public}
    tagged = {group_key(owner, tag): tag for owner, tag in members if tag}
    return groups | ({SITE: ids} if ids else {}), tagged | ranked, set(ranked)


def _merged(events: dict[int, bytearray], ids: list[int]) -> bytes:
    """In time order, so that a visitor is new at the first link that they open."""
    return _in_order(event for id_ in ids for event in EVENT.iter_unpack(events[id_]))


def _apart_by_link(events: dict[int, bytearray], ids: list[int]) -> bytes:
    """The events, with one visitor at two links as two: each scores for the links' tag."""
    return _in_order(
        (at, day, flags, zlib.crc32(b"%d" % id_, who) if who != NOBODY else who, traits)
        for id_ in ids
        for at, day, flags, who, traits in EVENT.iter_unpack(events[id_])
    )


def _in_order(events: Iterable[Event]) -> bytes:
    ordered: list[Event] = sorted(events, key=_time)
    return b"".join(starmap(EVENT.pack, ordered))
