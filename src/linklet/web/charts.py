"""The geometry of the charts. Templates draw them as SVG that stretches to any width."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

_HEIGHT = 100
# Thinner bars than these are drawn with no gap, and are too thin to point at.
_MAX_SEPARATE_BARS = 100


@dataclass(frozen=True, slots=True)
class Chart:
    """Bar number n stands between x = n and n + 1. `top` is the count at y = 0."""

    top: int
    height: int
    path: str
    has_separate_bars: bool


def chart(counts: Sequence[int]) -> Chart:
    top = _round_up(max(counts, default=0))
    is_separate = len(counts) <= _MAX_SEPARATE_BARS
    # Give every count above zero a visible height.
    heights = [max(count / top * _HEIGHT, 0.7) if count else 0 for count in counts]
    return Chart(top, _HEIGHT, _bars(heights) if is_separate else _outline(heights), is_separate)


def sparkline(counts: Sequence[int]) -> str:
    """The points of a line, one unit apart, between y = 9 for none and 0 for the most."""
    top = max(counts) or 1
    return " ".join(f"{n},{9 - 9 * count / top:.2g}" for n, count in enumerate(counts))


def _bars(heights: Sequence[float]) -> str:
    return "".join(
        f"M{n + 0.1:g} {_HEIGHT}v-{height:.3g}h0.8V{_HEIGHT}z"
        for n, height in enumerate(heights)
        if height
    )


def _outline(heights: Sequence[float]) -> str:
    """Bars that touch, as one shape, which takes a third of the bytes."""
    steps = (f"V{_HEIGHT - height:.3g}h{len(list(run))}" for height, run in groupby(heights))
    return f"M0 {_HEIGHT}{''.join(steps)}V{_HEIGHT}z"


def _round_up(count: int) -> int:
    """A round number with a round half."""
    unit: int = 10 ** max(len(str(count)) - 1, 0)
    steps = math.ceil(count / unit)
    return unit * max(steps + steps % 2 if unit == 1 or steps > 4 else steps, 1) if count else 2
