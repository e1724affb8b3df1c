"""Repair popularity scores after the clock has jumped ahead and then been corrected.

A jump looks like a gap in the site's visits, and so does a quiet week. So for a month after a gap,
each VisitTotals also keeps its scores from before the gap. If the clock returns into the gap, the
events since the gap are scored again as if they had just happened. A clock that goes back in any
other way changes nothing, because the new time may be the wrong one.
"""

import logging
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from zoneinfo import ZoneInfo

from linklet.base.periods import day_number
from linklet.base.times import DAY, HOUR
from linklet.models.popularity import WINDOWS, moved, together, with_events, without
from linklet.models.visit_totals import SITE, Timeline, VisitTotals, best_of
from linklet.store.protocols import TotalsStore
from linklet.visits.events import encode_pending, pending_of

_SHORTEST_GAP = DAY
_LONGEST_JUMP = 30 * DAY
_TOTALS_AT_ONCE = 1000
_WEEK = WINDOWS.index("week")

log = logging.getLogger(__name__)


def extended(timeline: Timeline, times: Iterable[int]) -> Timeline:
    """Return the site's timeline after events at these ascending times, noting any long gap."""
    latest, gap = timeline.latest, timeline.gap
    for at in times:
        if gap and at - gap[1] > _LONGEST_JUMP:
            gap = None
        if at - latest > (gap[1] - gap[0] if gap else _SHORTEST_GAP):
            gap = latest, at
        latest = max(latest, at)
    return Timeline(latest, gap)


def add_scores(totals: VisitTotals, weights: Mapping[int, int], gap_end: int | None) -> None:
    """Add events to the scores, and keep the scores from before the gap that ends at `gap_end`.

    `weights` has the events' total weight at each time.
    """
    if gap_end is None:
        totals.before_gap, totals.leaders_before_gap = None, ()
    else:
        if totals.before_gap is None or totals.before_gap[0] != gap_end:
            totals.leaders_before_gap = tuple(totals.leaders)
        before = totals.scores_before(gap_end)
        if earlier := {at: weight for at, weight in weights.items() if at < gap_end}:
            before = with_events(before, earlier)
        totals.before_gap = gap_end, before
    totals.scores = with_events(totals.scores, weights)


def undo_jump(visit_totals: TotalsStore, now: float, zone: ZoneInfo) -> bool:
    """Undo a jump if the clock is back in the gap, and return whether it was. Safe to rerun."""
    site = visit_totals.get([SITE]).get(SITE)
    if not (site and (timeline := site.timeline) and (gap := timeline.gap)):
        return False
    if not gap[0] - HOUR <= now < gap[1] - HOUR:
        return False
    log.warning("The clock ran ahead and is back. The visits since then now score as of today.")
    rescore = partial(_rescore, gap[1], now - timeline.latest, day_number(now, zone))
    for page in _pages(visit_totals):
        changed = [one for one in page if one.before_gap and one.before_gap[0] == gap[1]]
        for group in changed:
            if group.leaders:
                _rank_leaders_again(visit_totals, group)
        visit_totals.apply(None, [one.stats_key for one in changed], rescore)

    def close_gap(totals: VisitTotals) -> None:
        totals.timeline = Timeline(int(now))

    visit_totals.apply(None, [SITE], close_gap)
    return True


def _pages(visit_totals: TotalsStore) -> Iterator[list[VisitTotals]]:
    """Yield all totals, links before groups, since a group is ranked from its links' scores."""
    for read in (visit_totals.links, visit_totals.groups):
        last = 0
        while page := read(last, _TOTALS_AT_ONCE):
            yield page
            last = page[-1].stats_key


def _rescore(gap_end: int, seconds: float, today: int, totals: VisitTotals) -> None:
    before = totals.scores_before(gap_end)
    totals.scores = together(before, moved(without(totals.scores, before), seconds))
    totals.before_gap, totals.leaders_before_gap = None, ()
    pending = pending_of(totals)
    pending.seen = {day: seen for day, seen in pending.seen.items() if day <= today}
    totals.pending = encode_pending(pending)


def _rank_leaders_again(visit_totals: TotalsStore, group: VisitTotals) -> None:
    links = visit_totals.get({*group.leaders, *group.leaders_before_gap}).values()
    scores = {one.stats_key: one.scores[_WEEK] for one in links if one.scores}

    def change(totals: VisitTotals) -> None:
        totals.leaders = best_of(scores)

    visit_totals.apply(None, [group.stats_key], change)
