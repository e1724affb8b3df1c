"""The geometry of the charts. Templates draw them as SVG that stretches to any width."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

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
    gap = 0.1 if is_separate else 0
    # The least count still shows.
    bars = (
        f"M{n + gap:g} {_HEIGHT}v-{max(count / top * _HEIGHT, 0.7):.3g}h{1 - 2 * gap:g}V{_HEIGHT}z"
        for n, count in enumerate(counts)
        if count
    )
    return Chart(top, _HEIGHT, "".join(bars), is_separate)


def sparkline(counts: Sequence[int]) -> str:
    """The points of a line, one unit apart, between y = 9 for none and 0 for the most."""
    top = max(counts) or 1
    return " ".join(f"{n},{9 - 9 * count / top:.2g}" for n, count in enumerate(counts))


def _round_up(count: int) -> int:
    """A round number with a round half."""
    unit: int = 10 ** max(len(str(count)) - 1, 0)
    steps = math.ceil(count / unit)
    return unit * max(steps + steps % 2 if unit == 1 or steps > 4 else steps, 1) if count else 2
