"""Detect jumps of the wall clock, so that a wrong date deletes nothing and stalls nothing."""

import math

from msgspec import Struct

from linklet.base.times import DAY

# NTP's ordinary steps are far smaller.
_BACKWARD_JUMP_SECONDS = 10
# How long a clock that has jumped ahead must run before the collector trusts it.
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
    # The wall clock when a jump ahead was first noticed, and the seconds that have passed since.
    jumped_at: float | None = None
    doubted: float = 0

    def advanced(self, now: float, max_step: float) -> "ClockRecord":
        """Return the record for a run at `now`.

        A step of over `max_step` counts as a jump, and the trusted time then goes on at the usual
        rate from where it was. The new time is trusted once the clock has run for as long as the
        jump was, or for a week.
        """
        step = min(max(now - self.seen, 0), max_step)
        is_new = self.jumped_at is None
        doubted = 0 if is_new else self.doubted + step
        if now <= self.trusted + max_step or doubted >= min(now - self.trusted, MAX_DOUBT_SECONDS):
            return ClockRecord(now, now)
        trusted = self.trusted if is_new else self.trusted + step
        return ClockRecord(trusted, now, self.jumped_at or now, doubted)
