"""When a message that failed is tried again, and how long its receiver is left alone."""

import random

from linklet.core.answer import Answer
from linklet.core.times import HOUR, MINUTE
from linklet.core.webhooks import Setback

DELAYS = (5, 5 * MINUTE, 30 * MINUTE, *(hours * HOUR for hours in (2, 5, 10, 14, 20, 24)))
"""The wait after each of a message's tries but the last."""
_JITTER = 0.1
_LONGEST_PAUSE = 5 * MINUTE
_LONGEST_ASKED_PAUSE = HOUR


def setback(outcome: Answer | str, tries: int, failures: int, now: float) -> Setback:
    """`outcome` is the receiver's refusal, or why there was no answer.

    `tries` are the message's, and `failures` the receiver's in a row, each with this one.
    """
    retry_at = None
    if tries <= len(DELAYS):
        retry_at = now + DELAYS[tries - 1] * random.uniform(1, 1 + _JITTER)
    # The pause keeps a full outbox from being hurled at a receiver that is down.
    pause = min(2 ** min(failures - 1, 16), _LONGEST_PAUSE)
    if isinstance(outcome, str):
        return Setback(outcome, retry_at, now + pause, disables=False)
    asked = outcome.headers.get("retry-after", "")
    if asked.isascii() and asked.isdigit():
        pause = max(pause, min(float(asked), _LONGEST_ASKED_PAUSE))
    error = f"The receiver answered {outcome.status}."
    return Setback(error, retry_at, now + pause, disables=outcome.status == 410)
