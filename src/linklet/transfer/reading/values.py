"""Parse the values in cells. An error's message continues a sentence that quotes the cell."""

import re
import unicodedata
from contextlib import suppress
from decimal import Decimal
from typing import Any

import msgspec

from linklet.base.errors import InvalidInput

MAX_COUNT = 10**12
MAX_NESTING = 16
# A spreadsheet keeps only this many digits of a number.
_EXACT_DIGITS = 15
_NESTED = (dict, list)

# What databases and people write for no value.
_NOTHING = frozenset({"", "-", "–", "—", "\\n", "n/a", "nan", "nat", "never", "none", "null"})
_YES = frozenset({"1", "1.0", "on", "t", "true", "x", "y", "yes"})
_NO = frozenset({"0", "0.0", "f", "false", "n", "no", "off"})
_OFF_STATUSES = frozenset(
    {"deleted", "removed", "trashed", "disabled", "deactivated", "inactive", "off", "paused"}
    | {"blocked", "banned", "suspended", "expired"}
)
# A count is whole, so 1.234 can only have a thousands separator.
_GROUPED = re.compile(r"([1-9]\d{0,2}(?:([,. '’])(?:\d\d\2)*\d{3})(?:\2\d{3})*)(?:(?!\2)[.,]0+)?")
_DECIMAL = re.compile(r"\d{1,20}([.,]\d{1,20})?(e[-+]?\d{1,2})?", re.IGNORECASE)
_URL = re.compile(
    r"([a-z][a-z0-9+.-]*://|mailto:|tel:|sms:|magnet:)\S"
    r"|([\w-]+\.)+[^\W\d_]{2,}(:\d+)?($|[/?#])",
    re.IGNORECASE,
)
_decode_names = msgspec.json.Decoder(list[str]).decode


def is_nothing(text: str) -> bool:
    return text.strip().lower() in _NOTHING


def looks_like_url(text: str) -> bool:
    """A rough test, enough to tell data from a header. The import validates the URL later."""
    return _URL.match(text.strip()[:300]) is not None


def count(text: str) -> int:
    plain = unicodedata.normalize("NFKC", text[:64]).strip()
    if is_nothing(plain):
        return 0
    if grouped := _GROUPED.fullmatch(plain):
        plain = grouped[1].replace(grouped[2], "")
    number = Decimal(plain.replace(",", ".")) if _DECIMAL.fullmatch(plain) else None
    if number is None or number != int(number):
        raise InvalidInput("is not a whole number of 0 or more")
    if number > MAX_COUNT:
        raise InvalidInput(f"is over the limit of {MAX_COUNT:,}")
    return int(number)


def number_cell(number: float) -> str:
    """Format a number as a cell, so that its decimal point is not read as a thousands separator."""
    if not abs(number) < 10**_EXACT_DIGITS:
        return f"{number:.{_EXACT_DIGITS}E}"
    return str(int(number)) if number == int(number) else _fraction(number)


def _fraction(number: float) -> str:
    text = str(number)
    return f"{text}0" if _GROUPED.fullmatch(text) else text


def flag(text: str) -> bool:
    word = text.strip().lower()
    if word not in _YES and word not in _NO and word not in _NOTHING:
        raise InvalidInput("is not true or false")
    return word in _YES


def is_set(text: str) -> bool:
    """Whether a password cell, which holds either the password or a yes/no, says there is one."""
    return text.strip().lower() not in ("", "0", "false", "no", "null", "\\n")


def is_off_status(text: str) -> bool:
    """Whether a status means that the link is off. Other words, such as "archived", do not."""
    return text.strip().lower() in _OFF_STATUSES


def is_marked(text: str) -> bool:
    """Whether a cell that holds either a date or a yes/no says that something has happened."""
    word = text.strip().lower()
    return word not in _NO and word not in _NOTHING and not word.startswith("0000-00-00")


def structure(text: str) -> Any:
    try:
        value = msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise InvalidInput("is not valid JSON") from None
    if is_too_deep(value):
        raise InvalidInput(f"is nested more than {MAX_NESTING} deep")
    return value


def is_too_deep(value: object, room: int = MAX_NESTING) -> bool:
    if not isinstance(value, _NESTED):
        return False
    for member in value.values() if isinstance(value, dict) else value:
        if not room or (isinstance(member, _NESTED) and is_too_deep(member, room - 1)):
            return True
    return False


def names(text: str, separators: str) -> tuple[str, ...]:
    """Parse tags or codes: a JSON list, or text split at the first of `separators` that it has."""
    if text[0] == "[" and text[-1] == "]" and ('"' in text or text.count("]") == 1):
        return _listed(text)
    for separator in separators:
        if separator in text:
            return tuple(filter(None, map(str.strip, text.split(separator))))
    return (text,)


def _listed(text: str) -> tuple[str, ...]:
    if '"' not in text:
        # As Python prints a list, or as people type one.
        return tuple(filter(None, (one.strip(" '") for one in text[1:-1].split(","))))
    with suppress(msgspec.DecodeError, UnicodeError):
        return tuple(filter(None, map(str.strip, _decode_names(text))))
    found = [one.get("name") if isinstance(one, dict) else one for one in structure(text)]
    if not all(isinstance(one, str | int) for one in found):
        raise InvalidInput("is not a list of names")
    return tuple(filter(None, (str(one).strip() for one in found)))
