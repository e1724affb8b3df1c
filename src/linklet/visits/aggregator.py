"""Move visits from the spool (the local files that redirects append to) into the store."""

import logging
import time
from collections.abc import Callable
from itertools import chain

from linklet.base.errors import StoreError
from linklet.models.clock_skew import BackwardJumps
from linklet.store.protocols import TotalsStore
from linklet.visits.batches import SpoolReader, is_full
from linklet.visits.counting import Counting
from linklet.visits.cursor import Batch

# Under load the aggregator waits longer, because a larger batch costs less for each visit.
_SHORTEST_PAUSE = 0.25
_LONGEST_PAUSE = 2.5
_BYTES_PER_SECOND_OF_PAUSE = 500_000
# Undoing a clock jump reads all totals, and another node's wrong clock could cause one per batch.
_SECONDS_BETWEEN_UNDOS = 60

log = logging.getLogger(__name__)


class Aggregator:
    def __init__(self, spool: SpoolReader, counting: Counting, visit_totals: TotalsStore) -> None:
        self._counting = counting
        self._visit_totals = visit_totals
        self._spool = spool
        self._backward_jumps = BackwardJumps()
        self._may_have_jumped = True
        self._next_undo_at = 0.0
        self.on_counted: Callable[[int], None] = lambda visits: None

    def run(self, stopped_within: Callable[[float], bool]) -> None:
        """Aggregate until stopped. `stopped_within(seconds)` sleeps, or returns True to stop."""
        pause, is_failing = 0.0, False
        while not stopped_within(pause):
            try:
                pause, is_failing = _pause_after(self._aggregate_next()), False
            except (StoreError, OSError) as error:
                if not is_failing:
                    log.error("Visits wait in the spool: %s", error)
                pause, is_failing = _LONGEST_PAUSE, True

    def drain(self) -> None:
        """Aggregate all that the spool holds now. If the store fails, the rest stays spooled."""
        try:
            # The first batch may be one that an earlier run left unfinished.
            self._aggregate_next()
            while (batch := self._aggregate_next()) and is_full(batch):
                pass
        except (StoreError, OSError) as error:
            log.error("Visits wait in the spool: %s", error)

    def _aggregate_next(self) -> Batch | None:
        with self._spool.exclusive():
            if batch := self._spool.next_batch():
                hits = chain.from_iterable(self._spool.hits(batch))
                visits = self._counting.count_hits(batch.id, hits)
                self._spool.mark_done(batch)
                self.on_counted(visits)
                self._visit_totals.finish(batch.id)
                self._may_have_jumped = True
            self._undo_any_clock_jump()
            return batch

    def _undo_any_clock_jump(self) -> None:
        self._may_have_jumped |= self._backward_jumps.noticed(self._counting.clock())
        if self._may_have_jumped and time.monotonic() >= self._next_undo_at:
            if self._counting.undo_clock_jump():
                self._next_undo_at = time.monotonic() + _SECONDS_BETWEEN_UNDOS
            self._may_have_jumped = False


def _pause_after(batch: Batch | None) -> float:
    if batch is None:
        return _SHORTEST_PAUSE
    if is_full(batch):
        return 0
    return min(_SHORTEST_PAUSE + batch.size / _BYTES_PER_SECOND_OF_PAUSE, _LONGEST_PAUSE)
