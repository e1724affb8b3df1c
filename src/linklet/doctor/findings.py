from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """A problem is wrong on any site. A warning may be what the operator wants."""

    level: Literal["ok", "warning", "problem"]
    what: str
    remedy: str = ""
