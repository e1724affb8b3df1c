"""Live with a wall clock that jumps."""

import math
import time

from linklet.core.times import HOUR, Clock

# NTP's ordinary steps are far smaller.
_SETBACK_SECONDS = 10
DOUBT_SECONDS = HOUR


class Setbacks:
    """Tells when a clock that is read often has been set back."""

    def __init__(self) -> None:
        self._last = -math.inf

    def noticed(self, now: float) -> bool:
        last, self._last = self._last, now
        return now < last - _SETBACK_SECONDS


class WaryClock:
    """For work that cannot be undone. It believes a leap ahead once that has lasted an hour."""

    def __init__(self, clock: Clock, steady: Clock = time.monotonic) -> None:
        self._clock = clock
        self._steady = steady
        self._offset = clock() - steady()
        self.doubts_since: float | None = None

    def __call__(self) -> float:
        now, ticks = self._clock(), self._steady()
        if now - ticks > self._offset + DOUBT_SECONDS:
            if self.doubts_since is None:
                self.doubts_since = ticks
            if ticks - self.doubts_since < DOUBT_SECONDS:
                return ticks + self._offset
        self._offset, self.doubts_since = now - ticks, None
        return now
