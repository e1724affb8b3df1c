"""The result type of every check."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """One result of a check. A problem is always a mistake; a warning may be intended."""

    level: Literal["ok", "warning", "problem"]
    what: str
    remedy: str = ""
