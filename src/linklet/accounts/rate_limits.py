"""Rate limits by client. They are kept in the store, so they hold across workers and nodes."""

import hashlib
import secrets
import zlib
from collections.abc import Mapping

from linklet.base.networks import network_of
from linklet.base.times import Clock
from linklet.settings.rate_limits import Limit, Rate, refusal
from linklet.store.protocols import Store

# Clients are hashed into this many buckets for each limit, which bounds the number of rows. The
# hash is keyed, so nobody can choose whose bucket they share.
BUCKETS = 1 << 20
# Tolerate this much difference between nodes' clocks, so that a refusal needs no write.
_SKEW_SECONDS = 5


class RateLimiter:
    def __init__(self, store: Store, rates: Mapping[Limit, Rate], clock: Clock) -> None:
        self._store = store
        self._rates = rates
        self._clock = clock
        self._secret: bytes | None = None

    def client(self, address: str) -> str:
        """A stable, keyed hash of a client's IP address. Unlike the address, it may be stored."""
        if self._secret is None:
            self._secret = self._store.secrets.settle("clients", secrets.token_bytes(32))
        return hashlib.blake2b(network_of(address), key=self._secret, digest_size=16).hexdigest()

    def rate(self, limit: Limit) -> Rate | None:
        """The configured rate of a limit, or None if the limit is off."""
        return self._rates.get(limit)

    def spend(self, limit: Limit, client: str) -> None:
        """Count one use, or raise TooManyRequests. A refusal costs the client nothing."""
        if rate := self._rates.get(limit):
            now = self._clock()
            bucket = bucket_of(limit, client)
            full_at = self._store.limits.spend(bucket, rate.cost, now, rate.latest(now))
            if full_at is not None:
                full_at = self._capped(bucket, full_at, now + rate.seconds)
                raise refusal(limit, rate.wait(full_at, now))

    def check(self, limit: Limit, client: str) -> None:
        """Raise TooManyRequests if no use is left. Pair it with `charge` to count only failures."""
        rate, bucket, now = self._rates.get(limit), bucket_of(limit, client), self._clock()
        if rate and (full_at := self._store.limits.full_at(bucket)):
            full_at = self._capped(bucket, full_at, rate.deepest(now))
            if (wait := rate.wait(full_at, now)) > 0:
                raise refusal(limit, wait)

    def charge(self, limit: Limit, client: str) -> None:
        """Count a use after the fact. Parallel uses that passed `check` lengthen the wait."""
        if rate := self._rates.get(limit):
            self._store.limits.charge({bucket_of(limit, client): rate.cost}, self._clock())

    def refund(self, limit: Limit, client: str) -> None:
        """Give back a use that was just spent."""
        if rate := self._rates.get(limit):
            self._store.limits.charge({bucket_of(limit, client): -rate.cost}, self._clock())

    def _capped(self, bucket: str, full_at: float, latest: float) -> float:
        """Cap `full_at` at `latest`, or setting the clock back would lock clients out that long."""
        if full_at > latest + _SKEW_SECONDS:
            self._store.limits.cap(bucket, latest)
            return latest
        return full_at


def bucket_of(limit: Limit, client: str) -> str:
    return f"{limit} {zlib.crc32(client.encode()) % BUCKETS}"
