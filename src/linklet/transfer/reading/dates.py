"""Dates, as programs, spreadsheets and people spell them."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache

from linklet.base.errors import InvalidInput, quoted
from linklet.base.times import LAST_MOMENT
from linklet.transfer.import_report import DateOrder
from linklet.transfer.reading.hints import Hints
from linklet.transfer.reading.values import is_nothing

_EPOCH = datetime.fromisoformat("1970-01-01")
_SPREADSHEET_EPOCH = datetime.fromisoformat("1899-12-30")
# The spreadsheet day numbers that are read as dates: the years 1970 to 2119.
_SPREADSHEET_DAYS = range(25_569, 80_000)
# Unix time by its number of digits: seconds, milliseconds and microseconds.
_PER_SECOND = {9: 1, 10: 1, 12: 1e3, 13: 1e3, 15: 1e6, 16: 1e6}
_MAX_LENGTH = 100
# Stop looking for the day and month order if this many dates at the start are all unambiguous.
_SEARCHED_DATES = 1000
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    spelling: number
    for number, month in enumerate(_MONTHS.split(), 1)
    for spelling in (month, month[:3], month[:4])
}
_ORDERS = {"dmy": "the day first", "mdy": "the month first"}
_CHOOSE = "Give --dates dmy or --dates mdy"
_UNREADABLE = "is not a date such as 2026-01-31 18:00"

_NUMBER = re.compile(r"(\d+)([.,]\d+)?")
_YEAR_LAST = re.compile(r"\s*(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|(?<!-)\d\d)(?!\d)")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)[日일]?")
_TIME = re.compile(
    r"""(?:t|\bat\ )? (?<!\d)(?P<hour>\d\d?) : (?P<minute>\d\d) (?: :(?P<second>\d\d([.,]\d+)?) )?
        (?: \ ?(?P<half>[ap])\.?m\b\.? )?
        (?: \ ?(?P<zone>[a-z]{1,5}\b) )?
        (?: \ ?(?P<sign>[-+]) (?P<hours>\d\d?) :? (?P<minutes>\d\d)? )?
        (?: \ \(.*\) | (?<=[-+]\d{4})\ [a-z]{3,5}\b )?""",
    re.VERBOSE,
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_DAY_THEN_MONTH = re.compile(
    r"(?P<d>\d\d?)(st|nd|rd|th)?[-. /]*(of )?(?P<m>[a-z]+)[-., /]+(?P<y>\d+)"
)
_MONTH_THEN_DAY = re.compile(r"(?P<m>[a-z]+)[-. /]+(?P<d>\d\d?)(st|nd|rd|th)?[-, /]+(?P<y>\d+)")


class Dates:
    """Reads the dates of one file."""

    def __init__(self, hints: Hints) -> None:
        self._zone = hints.tz
        self._order = hints.dates
        self.notes: list[str] = []

    @property
    def order(self) -> DateOrder | None:
        return self._order

    def settle(self, dates: Iterable[tuple[int, str]]) -> None:
        """Infer from a file's (line, date) pairs whether the day or the month comes first.

        Raises InvalidInput if the order matters and the dates do not show it.
        """
        shown: dict[DateOrder, tuple[int, str]] = {}
        doubtful, is_numbered = None, False
        for number, (line, text) in enumerate(dates):
            if not number and self._zone is UTC and self._lacks_zone(text):
                self.notes.append("Dates that name no zone are read as UTC. --tz names another.")
            if self._order or (number == _SEARCHED_DATES and not is_numbered):
                break
            if match := _YEAR_LAST.match(text):
                is_numbered, first, second = True, int(match[1]), int(match[3])
                if first > 12 >= second:
                    shown.setdefault("dmy", (line, text))
                elif second > 12 >= first:
                    shown.setdefault("mdy", (line, text))
                elif first != second and match[2] != "." and 0 < first <= 12:
                    doubtful = doubtful or (line, text)
        if len(shown) == 1:
            [(self._order, (line, text))] = shown.items()
            self.notes.append(f"Dates have {_ORDERS[self._order]}, as {quoted(text)} shows.")
        elif doubtful and shown:
            both = (f"{quoted(t)} on line {n} has {_ORDERS[o]}" for o, (n, t) in shown.items())
            raise InvalidInput(f"The date {', but '.join(both)}. {_CHOOSE}.", "dates")
        elif doubtful:
            raise InvalidInput(
                f"The date {quoted(doubtful[1])} on line {doubtful[0]} may have the day or the "
                f"month first, and no other row shows which. {_CHOOSE}.",
                "dates",
            )

    def read(self, text: str) -> float | None:
        """Return a cell's date as Unix time, or None if it means "no date". Raises InvalidInput."""
        try:
            # Require the dash, or `fromisoformat` would read some Unix times as dates.
            moment = datetime.fromisoformat(text) if text[4:5] == "-" else self._spelled(text)
        except InvalidInput:
            raise
        except ValueError:
            moment = self._spelled(text)
        if moment is None:
            return None
        if moment.tzinfo:
            seconds = moment.timestamp()
        elif offset := self._zone.utcoffset(moment):
            seconds = (moment - _EPOCH - offset).total_seconds()
        else:
            seconds = (moment - _EPOCH).total_seconds()
        if 0 < seconds < LAST_MOMENT:
            return seconds
        if seconds >= LAST_MOMENT or moment.year in (1, 1969, 1970):
            return None
        raise InvalidInput("is before 1970")

    def _lacks_zone(self, text: str) -> bool:
        try:
            return self.read(text) != Dates(Hints(tz=timezone(timedelta(hours=1)))).read(text)
        except InvalidInput:
            return bool(_YEAR_LAST.match(text))

    def _spelled(self, text: str) -> datetime | None:
        if len(text) > _MAX_LENGTH:
            raise InvalidInput(_UNREADABLE)
        text = " ".join(unicodedata.normalize("NFKC", text).lower().split())
        if is_nothing(text) or text.startswith("0000-00-00"):
            return None
        try:
            if number := _NUMBER.fullmatch(text):
                return _from_number(number[1], float(text.replace(",", ".")))
            if not (time := _TIME.search(text)):
                return _day(text, self._order)
            rest = f"{text[: time.start()]} {text[time.end() :].lstrip()}"
            return _at(_day(rest, self._order), time, self._zone)
        except InvalidInput:
            raise
        except (ValueError, KeyError, OverflowError):
            raise InvalidInput(_UNREADABLE) from None


# Cached, because many rows of a file share a day.
@lru_cache(maxsize=4096)
def _day(text: str, order: DateOrder | None) -> datetime:
    text = _WEEKDAY.sub("", text.strip(" ,."))
    if match := _YEAR_FIRST.fullmatch(text):
        return _date(match[1], int(match[2]), int(match[3]))
    if match := _YEAR_LAST.fullmatch(text):
        first, second = int(match[1]), int(match[3])
        order = order or _order_of(first, second, match[2])
        day, month = (first, second) if order == "dmy" else (second, first)
        if month > 12 >= day:
            raise InvalidInput(f"does not have {_ORDERS[order]}")
        return _date(match[4], month, day)
    if match := _DAY_THEN_MONTH.fullmatch(text) or _MONTH_THEN_DAY.fullmatch(text):
        return _date(match["y"], _MONTH_NUMBERS[match["m"]], int(match["d"]))
    raise InvalidInput(_UNREADABLE)


def _at(day: datetime, time: re.Match[str], zone: tzinfo) -> datetime:
    hour, minute, second = int(time["hour"]), int(time["minute"]), time["second"] or "0"
    if time["half"] and hour <= 12:
        hour = hour % 12 + 12 * (time["half"] == "p")
    if hour > 23 or minute > 59 or second >= "60":
        raise InvalidInput(_UNREADABLE)
    moment = day + timedelta(0, 3600 * hour + 60 * minute + float(second.replace(",", ".")))
    if time["sign"]:
        offset = timedelta(hours=int(time["hours"]), minutes=int(time["minutes"] or 0))
        return moment.replace(tzinfo=timezone(offset if time["sign"] == "+" else -offset))
    return _in_zone_named(moment, time["zone"].upper(), zone) if time["zone"] else moment


def _order_of(first: int, second: int, separator: str) -> DateOrder:
    if second > 12:
        return "mdy"
    # No country writes the month first with dots.
    if first > 12 or first == second or separator == ".":
        return "dmy"
    raise InvalidInput(f"may have the day or the month first. {_CHOOSE}")


def _date(year: str, month: int, day: int) -> datetime:
    if len(year) == 2:
        year = ("20" if int(year) < 70 else "19") + year
    return datetime.fromisoformat(f"{year}-{month:02}-{day:02}")


def _from_number(digits: str, number: float) -> datetime | None:
    if not number:
        return None
    if int(number) in _SPREADSHEET_DAYS:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if len(digits) in (8, 14):
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}")
    return datetime.fromtimestamp(number / _PER_SECOND[len(digits)], UTC)


def _in_zone_named(moment: datetime, name: str, zone: tzinfo) -> datetime:
    if name in ("Z", "UT", "UTC", "GMT"):
        return moment.replace(tzinfo=UTC)
    # A name such as CST can mean three zones, so accept only a name of the import's own zone.
    for fold in (0, 1):
        if (there := moment.replace(tzinfo=zone, fold=fold)).tzname() == name:
            return there
    raise InvalidInput(f"has the zone {name}. Say which that is, as in --tz America/Chicago")
