"""Inside Linklet a moment is Unix seconds, from a clock that is passed in."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from linklet.base.errors import InvalidInput, quoted

Clock = Callable[[], float]

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
MAX_DURATION = 36_500 * DAY
_END = datetime(9999, 1, 1, tzinfo=UTC)
LAST_MOMENT = _END.timestamp()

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


def optional_datetime(moment: float | None) -> datetime | None:
    return None if moment is None else to_datetime(moment)


def to_millisecond(moment: float) -> float:
    """Round a moment that is stored, so that it reads back as it was shown."""
    return round(moment, 3)


def _written_time(value: object) -> object:
    # Pydantic would read a number, or "2027", as Unix time.
    if isinstance(value, datetime) or (isinstance(value, str) and value[4:5] == "-"):
        return value
    raise ValueError("expected an RFC 3339 time, such as 2030-01-31T18:00:00Z")


def _with_zone(value: datetime) -> datetime:
    if value.tzinfo is None:
        raise ValueError("the time needs a zone, as in 2030-01-31T18:00:00Z")
    if not datetime(1970, 1, 1, tzinfo=UTC) <= value < _END:
        raise ValueError("the year must be from 1970 to 9998")
    return value


Moment = Annotated[datetime, BeforeValidator(_written_time), AfterValidator(_with_zone)]
"""A time in a request: RFC 3339, with a zone."""
