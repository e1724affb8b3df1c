"""Popularity that decays with no periodic job. The method is Mike Koss's TimeScore.

A score is log2 of the sum of weight * 2**(t / half_life) over all events. Time passing lowers every
link's popularity by the same factor, so the order of the scores is always the live ranking. A score
changes only on an event, and as a logarithm it never overflows.
"""

from collections.abc import Mapping
from math import log2
from typing import Literal, get_args

from linklet.base.times import DAY

Window = Literal["day", "week", "month", "year"]
Trend = Literal["up", "steady", "down"]
Scores = tuple[float, ...]
"""A popularity score for each window, in order. Empty before the first event."""

WINDOWS: tuple[Window, ...] = get_args(Window)
VIEW_WEIGHT = 1
COMMENT_WEIGHT = 2
SHARE_WEIGHT = 3

_HALF_LIVES = (DAY, 7 * DAY, 30 * DAY, 365 * DAY)
# A link with one visit each day swings between 0.73 and 1.32, and is steady.
_TREND_RATIO = 1.5
_QUIET = 0.5


def with_events(scores: Scores, weights: Mapping[int, int]) -> Scores:
    """The scores after some events, given as their total weight at each moment."""
    latest = max(weights)
    result = []
    for window, half_life in enumerate(_HALF_LIVES):
        # Measured from the larger of the two, so that no power overflows.
        base = latest / half_life
        total = 0.0
        if scores:
            base = max(base, scores[window])
            total = 2 ** (scores[window] - base)
        for moment, weight in weights.items():
            total += weight * 2 ** (moment / half_life - base)
        result.append(base + log2(total))
    return tuple(result)


def together(first: Scores, second: Scores) -> Scores:
    """Add up two sets of scores."""
    if not (first and second):
        return first or second
    return tuple(max(a, b) + log2(1 + 2 ** -abs(a - b)) for a, b in zip(first, second, strict=True))


def without(whole: Scores, part: Scores) -> Scores:
    """Subtract the events of `part` from the scores `whole`."""
    if not part:
        return whole
    rests = [1 - 2 ** min(b - a, 0) for a, b in zip(whole, part, strict=True)]
    return tuple(a + log2(rest) for a, rest in zip(whole, rests, strict=True)) if all(rests) else ()


def moved(scores: Scores, seconds: float) -> Scores:
    """The scores that the same events would have, had they come `seconds` later."""
    return tuple(score + seconds / life for score, life in zip(scores, _HALF_LIVES, strict=False))


def popularity(scores: Scores, window: Window, now: float) -> float:
    """The sum of the events' weights, as decayed by `now`."""
    index = WINDOWS.index(window)
    # A clock that was set years ahead leaves events in the future.
    return 2 ** min(scores[index] - now / _HALF_LIVES[index], 64) if scores else 0.0


def trend(scores: Scores, now: float) -> Trend:
    """Whether the last day or so was busier than the last week or so."""
    week = popularity(scores, "week", now)
    if week < _QUIET:
        return "steady"
    ratio = 7 * popularity(scores, "day", now) / week
    return "up" if ratio > _TREND_RATIO else "down" if ratio < 1 / _TREND_RATIO else "steady"
