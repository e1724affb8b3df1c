"""Move events from journals into day rollups and packs, and drop what is past `keep_visits`.

No step needs a transaction. The events to move are sealed in the journal first; a rollup records
the number of its last event, and a pack has a fixed key; only then does the journal let them go.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection
from itertools import accumulate

from msgspec import Struct

from linklet.base.times import DAY
from linklet.models.visit_totals import EventChunk, Rollup, VisitTotals
from linklet.store.protocols import Store
from linklet.visits.days import Day, event_count
from linklet.visits.dimensions import DimensionValues
from linklet.visits.events import (
    HEADS,
    KEPT,
    RETURN,
    Kept,
    PendingEvents,
    Return,
    encode_pending,
    pending_of,
)

_KEYS_AT_ONCE = 50
# A round unpacks about this much. Journals past it wait for the next.
_BYTES_AT_ONCE = 8192 * KEPT.size
# Enough for the largest journal. Other nodes could otherwise keep one full for ever.
_MAX_ROUNDS = 256


class _DayEvents(Struct):
    """The sealed events of one UTC day, with their numbers."""

    numbers: list[int] = []
    events: list[Kept] = []
    returns: list[Return] = []


class Rollups:
    def __init__(self, store: Store, labels: DimensionValues, keep_seconds: int) -> None:
        self._visit_totals = store.visit_totals
        self._history = store.rollups
        self._labels = labels
        self._keep_seconds = keep_seconds

    def roll_up(self, stats_keys: Collection[int]) -> None:
        """Roll up what is sealed in these scopes' journals."""
        ordered = sorted(stats_keys)
        for start in range(0, len(ordered), _KEYS_AT_ONCE):
            full: Collection[int] = ordered[start : start + _KEYS_AT_ONCE]
            for _ in range(_MAX_ROUNDS):
                if not (full := self._roll_up(full)):
                    break

    def forget_old_visits(self, now: float) -> None:
        """Single visits go a UTC day at a time, once that whole day is past `keep_visits`."""
        first_day = int(now - self._keep_seconds) // DAY
        while stats_keys := self._visit_totals.with_events_before(first_day * DAY, _KEYS_AT_ONCE):
            self._visit_totals.apply(None, stats_keys, _seal)
            self._roll_up(stats_keys)
        # Labels last a little longer, for events that reach a journal late.
        self._history.forget(chunks_before=first_day, labels_before=first_day - 2)

    def _roll_up(self, stats_keys: Collection[int]) -> set[int]:
        """Return the scopes whose journals are still full."""
        visit_totals = self._visit_totals.get(stats_keys, with_pending=True).values()
        all_pending = {totals.stats_key: pending_of(totals) for totals in visit_totals}
        sealed = [stats_key for stats_key, pending in all_pending.items() if pending.sealed]
        if not sealed:
            return set()
        before = accumulate((all_pending[stats_key].sealed for stats_key in sealed), initial=0)
        taken = [s for s, size in zip(sealed, before, strict=False) if size < _BYTES_AT_ONCE]
        all_pending = {stats_key: all_pending[stats_key] for stats_key in taken}
        runs = {
            (stats_key, day): run
            for stats_key, pending in all_pending.items()
            for day, run in _sealed_by_day(pending).items()
        }
        names = self._labels.names(event for run in runs.values() for event in run.events)
        stored = self._history.rollups_at(runs.keys())
        rollups: list[Rollup] = []
        event_chunks: list[EventChunk] = []
        for (stats_key, number), run in runs.items():
            pending = all_pending[stats_key]
            old = stored.get((stats_key, number))
            if old and pending.is_deleted(old):
                old = None
            # An earlier try may have stored some of the events already.
            upto = old.upto if old else 0
            if events := run.events[bisect_left(run.numbers, upto) :]:
                day, first_chunk = Day(old), pending.chunk_start
                if stats_key > 0:
                    data = b"".join([KEPT.pack(*event) for event in events])
                    start = first_chunk + event_count(day.counts)
                    event_chunks.append(EventChunk(stats_key, number, start, data))
                day.add(events, [one for one in run.returns if one[0] >= upto], names)
                rollups.append(day.rollup(stats_key, number, run.numbers[-1] + 1, first_chunk))
        self._history.add(event_chunks, rollups)
        full = set(sealed[len(taken) :])
        deleted_meanwhile: dict[int, int] = {}

        def let_go(totals: VisitTotals) -> None:
            pending = pending_of(totals)
            if pending.deleted != all_pending[totals.stats_key].deleted:
                deleted_meanwhile[totals.stats_key] = pending.deleted
            if pending.sealed and pending.rolled == all_pending[totals.stats_key].rolled:
                pending.release_sealed()
                if pending.seal():
                    full.add(totals.stats_key)
                totals.oldest = min(HEADS.iter_unpack(pending.events), default=[None])[0]
                totals.pending = encode_pending(pending)

        self._visit_totals.apply(None, all_pending.keys(), let_go)
        for stats_key, deleted in deleted_meanwhile.items():
            self._history.remove(stats_key, deleted)
        return full


def _sealed_by_day(pending: PendingEvents) -> dict[int, _DayEvents]:
    by_day: dict[int, _DayEvents] = defaultdict(_DayEvents)
    sealed = KEPT.iter_unpack(pending.events[: pending.sealed])
    for number, event in enumerate(sealed, pending.rolled):
        day = by_day[event[0] // DAY]
        day.numbers.append(number)
        day.events.append(event)
    for one in RETURN.iter_unpack(pending.returns):
        if (same_day := by_day.get(one[1] // DAY)) and one[0] <= same_day.numbers[-1]:
            same_day.returns.append(one)
    return by_day


def _seal(totals: VisitTotals) -> None:
    pending = pending_of(totals)
    pending.seal(if_full=False)
    totals.pending = encode_pending(pending)
