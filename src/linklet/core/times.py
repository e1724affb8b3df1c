"""Inside Linklet a moment is Unix seconds, from a clock that is passed in."""

import re
from collections.abc import Callable
from datetime import UTC, datetime

from linklet.core.errors import InvalidInput, quoted

Clock = Callable[[], float]

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
MAX_DURATION = 36_500 * DAY

_UNITS = {"": 1, "s": 1, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
_DURATION = re.compile(r"([0-9]{1,12}) ?([smhdw]?)")


def parse_duration(text: str) -> int:
    """Seconds, from text such as 90s, 12h or 30d. A bare number is seconds."""
    match = _DURATION.fullmatch(text.strip().lower())
    if not match:
        raise InvalidInput(f"{quoted(text)} is not a duration such as 90s, 15m, 12h, 30d or 2w.")
    return int(match[1]) * _UNITS[match[2]]


def to_datetime(moment: float) -> datetime:
    return datetime.fromtimestamp(moment, UTC)


def to_millisecond(moment: float) -> float:
    """Round a moment that is stored, so that it reads back as it was shown."""
    return round(moment, 3)
