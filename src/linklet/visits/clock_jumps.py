"""Take a clock's jump ahead out of the rankings, once the clock has been corrected.

A jump looks like a gap in the site's visits, and so does a quiet week. For a month after a gap,
each ledger therefore also keeps the scores that it had before. If the clock returns into the gap,
what has scored since is scored again as of now. Any other clock that is set back changes nothing,
because that clock may be the wrong one.
"""

import logging
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from zoneinfo import ZoneInfo

from linklet.base.periods import day_number
from linklet.base.times import DAY, HOUR
from linklet.models.popularity import WINDOWS, moved, together, with_events, without
from linklet.models.visit_totals import SITE, Ledger, Timeline, best_of
from linklet.store.protocols import LedgerStore
from linklet.visits.events import encode_journal, journal_of

_SHORTEST_GAP = DAY
_LONGEST_JUMP = 30 * DAY
_LEDGERS_AT_ONCE = 1000
_WEEK = WINDOWS.index("week")

log = logging.getLogger(__name__)


def extended(timeline: Timeline, times: Iterable[int]) -> Timeline:
    """With events at these times, in order."""
    latest, gap = timeline.latest, timeline.gap
    for at in times:
        if gap and at - gap[1] > _LONGEST_JUMP:
            gap = None
        if at - latest > (gap[1] - gap[0] if gap else _SHORTEST_GAP):
            gap = latest, at
        latest = max(latest, at)
    return Timeline(latest, gap)


def add_scores(ledger: Ledger, weights: Mapping[int, int], gap_end: int | None) -> None:
    """Score events, given as their total weight at each moment."""
    if gap_end is None:
        ledger.before_gap, ledger.leaders_before_gap = None, ()
    else:
        if ledger.before_gap is None or ledger.before_gap[0] != gap_end:
            ledger.leaders_before_gap = tuple(ledger.leaders)
        before = ledger.scores_before(gap_end)
        if earlier := {at: weight for at, weight in weights.items() if at < gap_end}:
            before = with_events(before, earlier)
        ledger.before_gap = gap_end, before
    ledger.scores = with_events(ledger.scores, weights)


def undo_jump(ledgers: LedgerStore, now: float, zone: ZoneInfo) -> bool:
    """Return whether there was one to undo. It is safe to repeat, and to cut short."""
    site = ledgers.get([SITE]).get(SITE)
    if not (site and (timeline := site.timeline) and (gap := timeline.gap)):
        return False
    if not gap[0] - HOUR <= now < gap[1] - HOUR:
        return False
    log.warning("The clock ran ahead and is back. The visits since then now score as of today.")
    rescore = partial(_rescore, gap[1], now - timeline.latest, day_number(now, zone))
    for page in _pages(ledgers):
        changed = [one for one in page if one.before_gap and one.before_gap[0] == gap[1]]
        for group in changed:
            if group.leaders:
                _rank_leaders_again(ledgers, group)
        ledgers.apply(None, [one.scope for one in changed], rescore)

    def close_gap(ledger: Ledger) -> None:
        ledger.timeline = Timeline(int(now))

    ledgers.apply(None, [SITE], close_gap)
    return True


def _pages(ledgers: LedgerStore) -> Iterator[list[Ledger]]:
    """Links come first, because a group's leaders have their scores."""
    for read in (ledgers.links, ledgers.groups):
        last = 0
        while page := read(last, _LEDGERS_AT_ONCE):
            yield page
            last = page[-1].scope


def _rescore(gap_end: int, seconds: float, today: int, ledger: Ledger) -> None:
    before = ledger.scores_before(gap_end)
    ledger.scores = together(before, moved(without(ledger.scores, before), seconds))
    ledger.before_gap, ledger.leaders_before_gap = None, ()
    journal = journal_of(ledger)
    journal.seen = {day: seen for day, seen in journal.seen.items() if day <= today}
    ledger.journal = encode_journal(journal)


def _rank_leaders_again(ledgers: LedgerStore, group: Ledger) -> None:
    links = ledgers.get({*group.leaders, *group.leaders_before_gap}).values()
    scores = {one.scope: one.scores[_WEEK] for one in links if one.scores}

    def change(ledger: Ledger) -> None:
        ledger.leaders = best_of(scores)

    ledgers.apply(None, [group.scope], change)
