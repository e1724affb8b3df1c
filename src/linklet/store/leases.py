"""Take numbers from a shared counter, a block at a time when demand is high."""

import math
import threading
import time
from collections.abc import Iterable, Sequence

from linklet.base.errors import StoreError
from linklet.store.protocols import CounterStore

_BURST_SECONDS = 1


class Lease:
    """One process's supply of numbers from a shared counter.

    A quiet process takes only what it needs, so no numbers are skipped. In a burst it takes ever
    more in advance, up to `max_ahead`, so the counter is no hot spot. Numbers that were held for
    `max_seconds` are dropped, which keeps all nodes' numbers in time order.
    """

    def __init__(
        self,
        counters: CounterStore,
        name: str,
        numbers: range,
        max_ahead: int = 1000,
        max_seconds: float = math.inf,
    ) -> None:
        self._counters = counters
        self._name = name
        self._numbers = numbers
        self._max_ahead = max_ahead
        self._max_seconds = max_seconds
        self._held: list[int] = []
        self._taken_at = -math.inf
        self._burst = 0
        self._failure: StoreError | None = None
        self._lock = threading.Lock()

    def take(self, count: int) -> list[int]:
        """Take the next `count` numbers. Return fewer only if the counter has run out."""
        earlier_failure = self._failure
        with self._lock:
            age = time.monotonic() - self._taken_at
            if age > self._max_seconds:
                self._held.clear()
            if len(self._held) < count:
                # In an outage, threads that queued here must not wait out one timeout each.
                if self._failure is not earlier_failure:
                    raise StoreError(str(self._failure))
                self._burst = self._burst if age < _BURST_SECONDS else 0
                wanted = count - len(self._held) + min(self._burst // 8, self._max_ahead)
                try:
                    block = self._counters.take(self._name, wanted, self._numbers)
                except StoreError as error:
                    self._failure = error
                    raise
                self._held += block
                self._burst += len(block)
                self._taken_at = time.monotonic()
            taken, self._held = self._held[:count], self._held[count:]
            return taken

    def put_back(self, numbers: Iterable[int]) -> None:
        with self._lock:
            self._held = sorted({*self._held, *numbers})

    def release(self) -> None:
        """Return the unused end of the block to the counter, if nobody has taken more since."""
        with self._lock:
            # Clear `_held` first: if the reply is lost, another process may own the numbers.
            held, self._held = self._held, []
            self._held = rewind(self._counters, self._name, held)


def rewind(counters: CounterStore, name: str, unused: Sequence[int]) -> list[int]:
    """Give the last consecutive run of these numbers back to the counter. Return the rest."""
    numbers = sorted(unused)
    start = len(numbers) - 1
    while start > 0 and numbers[start - 1] == numbers[start] - 1:
        start -= 1
    if numbers and counters.give_back(name, range(numbers[start], numbers[-1] + 1)):
        return numbers[:start]
    return numbers
