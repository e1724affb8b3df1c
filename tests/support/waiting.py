"""Time in tests: a clock that is moved by hand, and waiting for another process."""

import time

NOON = 1_798_200_000.0  # 2026-12-25T12:00:00Z


class FakeClock:
    def __init__(self, now=NOON):
        self.now = now

    def __call__(self):
        return self.now


def eventually(check, seconds=20):
    """Return the first true result of `check`. The deadline is for hangs, and measures no speed."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"still {result!r} after {seconds} s"
        time.sleep(0.05)
    return result
