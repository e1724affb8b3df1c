"""Move events from journals into day rollups and packs, and drop what is past `keep_visits`.

No step needs a transaction. The events to move are sealed in the journal first; a rollup records
the number of its last event, and a pack has a fixed key; only then does the journal let them go.
"""

import struct
from collections.abc import Collection
from itertools import accumulate

from linklet.base.times import DAY
from linklet.models.visit_totals import EventChunk, Rollup, VisitTotals
from linklet.store.protocols import Store
from linklet.visits.days import Day, event_count, runs_by_day
from linklet.visits.dimensions import DimensionValues
from linklet.visits.events import KEPT, encode_pending, pending_of

_KEYS_AT_ONCE = 50
# A round unpacks about this much. Journals past it wait for the next.
_BYTES_AT_ONCE = 8192 * KEPT.size
# Enough for the largest journal. Other nodes could otherwise keep one full for ever.
_MAX_ROUNDS = 256
_TIMES = struct.Struct(f"<I{KEPT.size - 4}x")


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
            for day, run in runs_by_day(pending, pending.sealed).items()
        }
        names = self._labels.names(event for run in runs.values() for event in run.events)
        stored = self._history.rollups_at(runs.keys())
        rollups: list[Rollup] = []
        event_chunks: list[EventChunk] = []
        for (stats_key, number), run in runs.items():
            pending = all_pending[stats_key]
            old = pending.unless_deleted(stored.get((stats_key, number)))
            if events := run.missing_from(old):
                day = Day(old)
                if stats_key > 0:
                    data = b"".join([KEPT.pack(*event) for event in events])
                    start = pending.chunk_start + event_count(day.counts)
                    event_chunks.append(EventChunk(stats_key, number, start, data))
                day.add(events, run.returns_missing_from(old), names)
                rollups.append(
                    day.rollup(stats_key, number, run.numbers[-1] + 1, pending.chunk_start)
                )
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
                totals.oldest = min(_TIMES.iter_unpack(pending.events), default=[None])[0]
                totals.pending = encode_pending(pending)

        self._visit_totals.apply(None, all_pending.keys(), let_go)
        for stats_key, deleted in deleted_meanwhile.items():
            self._history.remove(stats_key, deleted)
        return full


def _seal(totals: VisitTotals) -> None:
    pending = pending_of(totals)
    pending.seal(if_full=False)
    totals.pending = encode_pending(pending)
