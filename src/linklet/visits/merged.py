"""The single visits of any number of links as one list, latest first, by page number."""

import struct
from collections import Counter
from collections.abc import Iterator, Sequence
from operator import itemgetter

from linklet.core.catalog import Numbered, PageNumber
from linklet.core.errors import InvalidInput
from linklet.core.figures import Visit
from linklet.core.ledger import Ledger, Pack
from linklet.core.periods import Span
from linklet.core.times import DAY, MINUTE
from linklet.store.protocols import Store
from linklet.visits.days import runs_by_day
from linklet.visits.events import BOT, HEAD, KEPT, KIND_MASK, PERSON, journal_of
from linklet.visits.labels import Labels
from linklet.visits.singles import as_pack, to_visit

MAX_SCANNED_VISITS = 500_000
MAX_VISITS_A_PAGE = 10_000
_LINKS_AT_ONCE = 500
_HEADS = struct.Struct(f"{HEAD.format}{KEPT.size - HEAD.size}x")


class MergedVisits:
    def __init__(self, store: Store, labels: Labels) -> None:
        self._ledgers = store.ledgers
        self._history = store.history
        self._labels = labels

    def read(
        self, link_ids: Sequence[int], span: Span, page: PageNumber, *, with_bots: bool
    ) -> Numbered[tuple[int, Visit]]:
        """Each visit with its link's id. The span is exact to the second."""
        start, end, kinds = span.start, span.end, (PERSON, BOT) if with_bots else (PERSON,)
        packs = self._packs(link_ids, range(start // DAY, (end - 1) // DAY + 1))
        # Only the page's minutes are unpacked and sorted, which would take ten times the memory.
        minutes = Counter(
            at // MINUTE
            for pack in packs
            for at, flags in _HEADS.iter_unpack(pack.events)
            if start <= at < end and flags & KIND_MASK in kinds
        )
        places = page.places(minutes.total(), MAX_VISITS_A_PAGE)
        if not places:
            return Numbered([], minutes.total())
        first, last, passed = _minutes_of(places, minutes)
        start, end = max(start, first * MINUTE), min(end, (last + 1) * MINUTE)
        events = [
            ((event[0], pack.scope, number), event)
            for pack in packs
            if start // DAY <= pack.day <= (end - 1) // DAY
            for number, event in enumerate(KEPT.iter_unpack(pack.events), pack.start)
            if start <= event[0] < end and event[1] & KIND_MASK in kinds
        ]
        events.sort(key=itemgetter(0), reverse=True)
        events = events[places.start - passed : places.stop - passed]
        names = self._labels.names(event for _, event in events)
        visits = [(place[1], to_visit(event, names, span)) for place, event in events]
        return Numbered(visits, minutes.total())

    def _packs(self, link_ids: Sequence[int], days: range) -> list[Pack]:
        packs: list[Pack] = []
        room = MAX_SCANNED_VISITS * KEPT.size
        for start in range(0, len(link_ids) if days else 0, _LINKS_AT_ONCE):
            some = link_ids[start : start + _LINKS_AT_ONCE]
            ledgers = list(self._ledgers.get(some, with_journals=True).values())
            for pack in self._packs_of(ledgers, days, room):
                packs.append(pack)
                if (room := room - len(pack.events)) < 0:
                    raise InvalidInput(
                        f"Visits are listed only where the days of the range have at most "
                        f"{MAX_SCANNED_VISITS:,}, and these have more. Ask for fewer days."
                    )
        return packs

    def _packs_of(self, ledgers: list[Ledger], days: range, room: int) -> Iterator[Pack]:
        """Journals are read first, so events that are rolled up meanwhile come exactly once."""
        rolled, runs = set(), {}
        for ledger in ledgers:
            journal = journal_of(ledger)
            for day, run in runs_by_day(journal).items():
                if day in days and journal.rolled:
                    runs[ledger.scope, day] = run
                elif day in days:
                    yield as_pack(ledger.scope, day, run, None)
            if journal.rolled:
                rolled.add(ledger.scope)
        if not rolled:
            return
        rollups = self._history.rollups_at(runs.keys())
        latest = {place: as_pack(*place, run, rollups.get(place)) for place, run in runs.items()}
        yield from latest.values()
        for pack in self._history.packs_in(rolled, days, room):
            if (own := latest.get((pack.scope, pack.day))) is None or pack.start < own.start:
                yield pack


def _minutes_of(places: range, minutes: Counter[int]) -> tuple[int, int, int]:
    """The first and last minute that have visits at these places, and how many are later."""
    wanted, passed, seen = [], 0, 0
    for minute in sorted(minutes, reverse=True):
        seen += minutes[minute]
        if seen <= places.start:
            passed = seen
            continue
        wanted.append(minute)
        if seen >= places.stop:
            break
    return wanted[-1], wanted[0], passed
