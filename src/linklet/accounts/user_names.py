"""What a user may be called, and when two names are the same."""

import unicodedata

import regex

from linklet.base.errors import InvalidInput, quoted
from linklet.base.text import parse_line

MAX_NAME_LENGTH = 32

_NAME = regex.compile(r"[\p{L}\p{Nd}](?:[\p{L}\p{M}\p{Nd}._-]*[\p{L}\p{M}\p{Nd}])?")
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cs}]")
_LOOK_ALIKES = [regex.compile(rf"\p{{{script}}}") for script in ("Latin", "Greek", "Cyrillic")]


def name_key(name: str) -> str:
    """The form in which names are compared: no case, Unicode variants or invisible marks."""
    plain = unicodedata.normalize("NFKC", _INVISIBLE.sub("", name))
    return unicodedata.normalize("NFKC", plain.casefold()).strip()


def parse_user_name(text: str) -> str:
    name = parse_line(text, "name", MAX_NAME_LENGTH)
    key = name_key(name)
    if not name:
        raise InvalidInput("The name is empty.", "name")
    if _INVISIBLE.search(name) or not (_NAME.fullmatch(name) and _NAME.fullmatch(key)):
        raise InvalidInput(
            f"{quoted(name)} cannot be a name. Use letters and digits, with - _ or . inside.",
            "name",
        )
    refuse_look_alike(name)
    if is_anonymous(name):
        raise InvalidInput(f"The name {quoted(name)} is reserved.", "name")
    return name


def refuse_look_alike(name: str) -> None:
    if sum(bool(script.search(name_key(name))) for script in _LOOK_ALIKES) > 1:
        raise InvalidInput("A name cannot mix Latin, Greek and Cyrillic letters.", "name")


def is_anonymous(name: str) -> bool:
    return name_key(name) == "anonymous"
