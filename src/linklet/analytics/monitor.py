"""This node's metrics and counting health, and who may read the metrics."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from heapq import nlargest
from pathlib import Path

from linklet.accounts.policy import may_administer
from linklet.accounts.tokens import is_short
from linklet.base.errors import Forbidden, StoreError, Unauthorized
from linklet.base.times import DAY, Clock
from linklet.models.account import Actor
from linklet.store.protocols import Store
from linklet.visits import metrics
from linklet.visits.backlog import STALLS, Backlog
from linklet.visits.meters import Meters, Numbers, shared_numbers

_KNOWN_SECONDS = DAY
_MAX_KNOWN_KEYS = 16


class Monitor:
    def __init__(
        self, store: Store, meters: Meters, backlog: Backlog, known_keys: Path, clock: Clock
    ) -> None:
        self._store = store
        self._meters = meters
        self._backlog = backlog
        self._known_keys = known_keys
        self._clock = clock

    def admit(self, key: str | None, caller: Callable[[], Actor | None]) -> None:
        """Raise unless the caller is an admin.

        Metrics matter most while the store is down, when no key can be checked. So the node
        remembers the hashes of the keys that it has accepted lately, and then accepts those.
        """
        try:
            if (user := caller()) is None:
                raise Unauthorized("Send an admin's key in the header Authorization: Bearer KEY.")
            if not may_administer(user):
                raise Forbidden("Metrics need an admin's key, with the scopes read and admin.")
        except StoreError:
            if not self._is_known(key):
                raise
        except (Unauthorized, Forbidden):
            self._remember(key, is_good=False)
            raise
        else:
            self._remember(key, is_good=True)

    def metrics(self) -> str:
        now, backlog = self._clock(), self._backlog
        values: Numbers = {
            metrics.BUILD: 1,
            metrics.STORE_UP: 0,
            metrics.SPOOL_BYTES: backlog.size(),
            metrics.SPOOL_LIMIT: backlog.max_bytes,
            metrics.SPOOL_AGE: abs(int(now - (backlog.oldest() or now))),
            metrics.DISK_FREE: backlog.free_disk(),
        }
        with suppress(StoreError):
            self._store.ping()
            webhooks = self._store.webhooks
            waiting = sum(webhooks.waiting(one.id) for one in webhooks.all())
            values |= {metrics.STORE_UP: 1, metrics.WEBHOOK_BACKLOG: waiting}
        # If the disk was full from the start, there is no file of counters. The gauges show why.
        with suppress(OSError):
            values = self._meters.read() | values
        return metrics.exposition(values)

    def counting_problem(self) -> str | None:
        """Return why visits are not being counted, or None. The text is safe to show to anyone."""
        stall = self._backlog.stall(self._clock())
        return stall and STALLS[stall]

    def _is_known(self, key: str | None) -> bool:
        with suppress(OSError), shared_numbers(self._known_keys) as known:
            return 0 < known.get(_digest(key or ""), 0) - self._clock() <= _KNOWN_SECONDS
        return False

    def _remember(self, key: str | None, *, is_good: bool) -> None:
        # A short key could be recovered from its SHA-256 by brute force.
        if not key or is_short(key):
            return
        with suppress(OSError), shared_numbers(self._known_keys) as known:
            known.pop(_digest(key), None)
            if is_good:
                known[_digest(key)] = self._clock() + _KNOWN_SECONDS
            for old in known.keys() - nlargest(_MAX_KNOWN_KEYS, known, key=known.__getitem__):
                del known[old]


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
