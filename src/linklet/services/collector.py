"""The collector: remove expired links, and whatever else has outlived its use."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from linklet.core.errors import StoreError
from linklet.core.jumps import WaryClock
from linklet.core.periods import day_number
from linklet.core.times import Clock
from linklet.services.links import Links
from linklet.settings import Settings
from linklet.store.protocols import Store
from linklet.store.splitting import collect_parts
from linklet.visits.rollups import Rollups

_BATCH = 500

log = logging.getLogger(__name__)


@dataclass
class Collected:
    links: int = 0
    parts: int = 0


class Collector:
    """Any number may run at once: each step acts only on what is unchanged since it was read."""

    def __init__(
        self, store: Store, links: Links, rollups: Rollups, settings: Settings, clock: Clock
    ) -> None:
        self._store = store
        self._links = links
        self._rollups = rollups
        self._zone = settings.zone
        self._keep_expired = settings.seconds_to_keep_expired()
        self._interval = settings.gc_interval
        self._clock = clock
        self.chores: list[Callable[[], None]] = []
        """What other services need done in each run."""

    def run(
        self,
        stopped_within: Callable[[float], bool],
        report: Callable[[Collected], None] = lambda collected: None,
    ) -> None:
        """Collect now, and then every `gc_interval` until `stopped_within(seconds)` is true."""
        clock = WaryClock(self._clock)
        while True:
            was_sure, now = clock.doubts_since is None, clock()
            if was_sure and clock.doubts_since is not None:
                log.warning("The clock has leapt ahead. For an hour, nothing is removed by it.")
            try:
                report(self.collect(lambda: stopped_within(0), now))
            except StoreError as error:
                log.error("The collector will try again: %s", error)
            if stopped_within(self._interval):
                return

    def collect(
        self, is_stopped: Callable[[], bool] = lambda: False, now: float | None = None
    ) -> Collected:
        """Remove all that is due. `is_stopped` is asked after each batch."""
        now = self._clock() if now is None else now
        collected = Collected()
        if self._keep_expired is not None:
            while expired := self._store.links.expired(now - self._keep_expired, _BATCH):
                collected.links += len(self._links.remove(expired, expired=True))
                if is_stopped():
                    return collected
        while True:
            seen, removed = collect_parts(self._store.parts, now, _BATCH)
            collected.parts += removed
            if not seen:
                break
            if is_stopped():
                return collected
        self._rollups.forget_old_visits(now)
        self._store.salts.keep_only(day_number(self._clock(), self._zone))
        self._store.accounts.remove_ended_tokens(now)
        self._store.limits.remove_full(now)
        self._store.tidy()
        for chore in self.chores:
            chore()
        return collected
