"""Live with a wall clock that jumps."""

import math

from msgspec import Struct

from linklet.base.times import DAY

# NTP's ordinary steps are far smaller.
_BACKWARD_JUMP_SECONDS = 10
# How long a clock that has jumped ahead must run before anything is deleted by it.
MAX_DOUBT_SECONDS = 7 * DAY


class BackwardJumps:
    """Tells when a clock that is read often has been set back."""

    def __init__(self) -> None:
        self._last = -math.inf

    def noticed(self, now: float) -> bool:
        last, self._last = self._last, now
        return now < last - _BACKWARD_JUMP_SECONDS


class ClockRecord(Struct, frozen=True):
    """The time by which the collector deletes. It is stored, so a restart cannot hide a jump.

    A site that was stopped for a while looks like a jump too, and only has its clean-up delayed.
    """

    trusted: float
    # The wall clock at the last run.
    seen: float
    # The wall clock when it was first found ahead, and how long it has run since.
    jumped_at: float | None = None
    doubted: float = 0

    def advanced(self, now: float, max_step: float) -> "ClockRecord":
        """After a step of over `max_step`, the trusted time goes on at the usual rate from where
        it was. The jump is believed once it has lasted as long as it was far, or a week."""
        step = min(max(now - self.seen, 0), max_step)
        is_new = self.jumped_at is None
        doubted = 0 if is_new else self.doubted + step
        if now <= self.trusted + max_step or doubted >= min(now - self.trusted, MAX_DOUBT_SECONDS):
            return ClockRecord(now, now)
        trusted = self.trusted if is_new else self.trusted + step
        return ClockRecord(trusted, now, self.jumped_at or now, doubted)
