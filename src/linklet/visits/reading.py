"""Read stored visits, each exactly once. Stats, visit logs and `linklet check` all start here.

An event is first pending, in its VisitTotals. A roll-up then adds it to its day's Rollup and, for a
link, to an EventChunk, and only afterwards removes it from the pending events. So an event can be
in both places, and can move during a read. A reader therefore loads the pending events first, and
drops those that the roll-ups which it loads next turn out to hold.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import filterfalse, product
from typing import NamedTuple

from linklet.base.errors import InvalidInput
from linklet.base.paging import batched
from linklet.base.times import DAY
from linklet.models.visit_totals import EventChunk, Rollup, VisitTotals
from linklet.store.protocols import RollupStore
from linklet.visits.days import Summary
from linklet.visits.events import RETURN, STORED, PendingEvents, Return, StoredEvent, pending_of

Position = tuple[int, int]
"""A UTC day, and an event's number within that day. A roll-up does not change it."""

_DAYS_AT_ONCE = 400
_ROLLUPS_AT_ONCE = 2000
_CHUNKS_AT_ONCE = 8


class NewEvents(NamedTuple):
    """The pending events of one stats key that none of the roll-ups read has counted."""

    stats_key: int
    # Packed as STORED. They may lie on any day, so the caller filters them by time.
    events: bytes
    returns: list[Return]


def each_once(
    all_pending: Mapping[int, PendingEvents], rollups: Iterable[Rollup]
) -> Iterator[Rollup | NewEvents]:
    """Yield the roll-ups that are not deleted, and then each stats key's remaining events.

    Together they hold every event of the roll-ups' days once. `rollups` must be read from the
    store after `all_pending`.
    """
    # By stats key and day, the `upto` of each roll-up that has counted some pending events.
    overlaps: dict[int, dict[int, int]] = defaultdict(dict)
    for rollup in rollups:
        pending = all_pending[rollup.stats_key]
        if not pending.is_deleted(rollup):
            if rollup.upto > pending.rolled:
                overlaps[rollup.stats_key][rollup.day] = rollup.upto
            yield rollup
    for stats_key, pending in all_pending.items():
        events, returns = pending.events, list(RETURN.iter_unpack(pending.returns))
        if upto := overlaps.get(stats_key):
            numbered = enumerate(STORED.iter_unpack(events), pending.rolled)
            later = (event for number, event in numbered if number >= upto.get(event[0] // DAY, 0))
            events = b"".join([STORED.pack(*event) for event in later])
            returns = [one for one in returns if one[0] >= upto.get(one[1] // DAY, 0)]
        yield NewEvents(stats_key, events, returns)


class Budget:
    """Limits how many records one request may read."""

    def __init__(self, most: int, noun: str) -> None:
        self.left = most
        self._refusal = f"This list would read more than {most:,} {noun}. Ask for less at once."

    def spend(self, count: int) -> None:
        """Raise InvalidInput once the limit is passed."""
        self.left -= count
        if self.left < 0:
            raise InvalidInput(self._refusal)


class StoredVisits:
    """The visits of some links or groups. Their totals must be loaded `with_pending`."""

    def __init__(self, store: RollupStore, visit_totals: Iterable[VisitTotals]) -> None:
        self._store = store
        self._pending = {totals.stats_key: pending_of(totals) for totals in visit_totals}
        self._rolled_up = [key for key, pending in self._pending.items() if pending.has_rollups]

    def on(self, days: range, with_detail: Collection[int] = ()) -> Iterator[Rollup | NewEvents]:
        """Iterate as `each_once` does over these UTC days, a few thousand roll-ups at a time.

        Only the roll-ups of the days in `with_detail` have their `detail`.
        """
        return each_once(self._pending, self._rollups(days, with_detail))

    def within_budget(self, days: range, budget: Budget) -> Iterator[Rollup | NewEvents]:
        """As `on`, but in one query, which is refused if it finds too many roll-ups."""
        keys = self._rolled_up
        rollups = self._store.summaries_in(keys, days, budget.left + 1) if keys else []
        budget.spend(len(rollups))
        return each_once(self._pending, rollups)

    def chunks_of(self, rollups: Sequence[Rollup], budget: Budget) -> Iterator[EventChunk]:
        """Yield the chunks with the events that these roll-ups count, and no later ones."""
        if not rollups:
            return
        ends = {(one.stats_key, one.day): Summary.of(one).chunk_end for one in rollups}
        days = range(min(day for _, day in ends), max(day for _, day in ends) + 1)
        chunks = self._store.chunks_in({key for key, _ in ends}, days, budget.left * STORED.size)
        budget.spend(sum(len(chunk.events) for chunk in chunks) // STORED.size)
        for chunk in chunks:
            is_counted = chunk.start < ends.get((chunk.stats_key, chunk.day), 0)
            if is_counted and not self._pending[chunk.stats_key].is_deleted(chunk):
                yield chunk

    def latest_first(
        self, link_id: int, first_day: int, before: Position
    ) -> Iterator[tuple[Position, StoredEvent]]:
        """Yield one link's events backwards from `before`, loading chunks only as needed."""
        stored = self._chunks_before(link_id, first_day, before)
        live = filterfalse(self._pending[link_id].is_deleted, stored)
        for chunk in heapq.merge(self._future_chunks(link_id), live, key=_position, reverse=True):
            for index in reversed(range(len(chunk.events) // STORED.size)):
                # An event that is being rolled up comes twice, at the same position.
                if (position := (chunk.day, chunk.start + index)) < before:
                    before = position
                    yield position, STORED.unpack_from(chunk.events, index * STORED.size)

    def _rollups(self, days: range, with_detail: Collection[int]) -> Iterator[Rollup]:
        step = _ROLLUPS_AT_ONCE // min(len(days), _DAYS_AT_ONCE)
        for keys in batched(self._rolled_up, step):
            if with_detail:
                yield from self._store.rollups_at(list(product(keys, with_detail))).values()
            for start in range(0, len(days), _DAYS_AT_ONCE):
                some_days = days[start : start + _DAYS_AT_ONCE]
                found = self._store.summaries_in(keys, some_days, _ROLLUPS_AT_ONCE)
                yield from (rollup for rollup in found if rollup.day not in with_detail)

    def _future_chunks(self, link_id: int) -> list[EventChunk]:
        """Return the link's new events as the chunks that they will become, latest day first."""
        pending = self._pending[link_id]
        keys = {(link_id, event[0] // DAY) for event in STORED.iter_unpack(pending.events)}
        starts: dict[int, int] = defaultdict(lambda: pending.chunk_start)
        events: dict[int, bytearray] = defaultdict(bytearray)
        for part in each_once({link_id: pending}, self._store.rollups_at(keys).values()):
            if isinstance(part, Rollup):
                starts[part.day] = Summary.of(part).chunk_end
            else:
                for event in STORED.iter_unpack(part.events):
                    events[event[0] // DAY] += STORED.pack(*event)
        days = sorted(events, reverse=True)
        return [EventChunk(link_id, day, starts[day], bytes(events[day])) for day in days]

    def _chunks_before(
        self, link_id: int, first_day: int, before: Position
    ) -> Iterator[EventChunk]:
        while chunks := self._store.event_chunks(link_id, first_day, before, _CHUNKS_AT_ONCE):
            yield from chunks
            before = _position(chunks[-1])


def _position(chunk: EventChunk) -> Position:
    return chunk.day, chunk.start
