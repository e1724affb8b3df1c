"""The limit on requests for links that do not exist.

A miss must stay cheap, so it is counted in memory, and the counts go to the store in batches. Each
batch brings back what the other workers have counted.
"""

import logging
import threading
from collections.abc import Callable

from linklet.accounts.rate_limits import bucket_of
from linklet.base.errors import StoreError
from linklet.base.times import Clock
from linklet.settings.rate_limits import Limit, Rate, refusal
from linklet.store.protocols import LimitStore

MAX_CLIENTS = 10_000
_SHARE_SECONDS = 0.25

log = logging.getLogger(__name__)


class NotFoundLimiter:
    def __init__(self, store: LimitStore, rate: Rate, clock: Clock) -> None:
        self._store = store
        self._rate = rate
        self._clock = clock
        # When each client's allowance is full again, least recently counted first.
        self._full_at: dict[str, float] = {}
        self._unshared: dict[str, float] = {}
        self._lock = threading.Lock()

    def count(self, client: str) -> None:
        """Count a miss, or raise TooManyRequests. It never waits for the store."""
        bucket, now, cost = bucket_of(Limit.GUESSES, client), self._clock(), self._rate.cost
        with self._lock:
            full_at = max(self._full_at.get(bucket, now), now)
            if full_at > self._rate.deepest(now):
                # The clock was set back. The next batch fetches the store's count.
                full_at = now
            if (wait := self._rate.wait(full_at, now)) > 0:
                raise refusal(Limit.GUESSES, wait)
            self._full_at.pop(bucket, None)
            self._full_at[bucket] = full_at + cost
            self._unshared[bucket] = self._unshared.get(bucket, 0) + cost
            # Bound the memory by dropping the oldest client. The store keeps its shared count.
            for known in (self._full_at, self._unshared):
                if len(known) > MAX_CLIENTS:
                    del known[next(iter(known))]

    def share(self) -> None:
        with self._lock:
            costs, self._unshared = self._unshared, {}
        now = self._clock()
        shared = self._store.charge(costs, now) if costs else {}
        for bucket in [one for one in shared if shared[one] > self._rate.deepest(now)]:
            shared[bucket] = now + self._rate.seconds
            self._store.cap(bucket, shared[bucket])
        with self._lock:
            for bucket in shared.keys() & self._full_at.keys():
                self._full_at[bucket] = shared[bucket] + self._unshared.get(bucket, 0)

    def run(self, stopped_within: Callable[[float], bool]) -> None:
        while not stopped_within(_SHARE_SECONDS):
            try:
                self.share()
            except StoreError as error:
                # The outage is reported elsewhere. Until it ends, each worker counts alone.
                log.debug("Guesses were not shared: %s", error)
