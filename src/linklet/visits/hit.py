"""A request that was answered, as one line of the spool."""

import re
from functools import lru_cache
from typing import Annotated
from urllib.parse import unquote_plus

from msgspec import Meta, Struct

MISSED = 0
"""In place of a link's id, for a code that was not found. `source` is then the code."""

# Checked as a line is read. Damage can leave valid JSON, with a number that no event can hold.
_Id = Annotated[int, Meta(ge=0, le=(1 << 63) - 1)]
_Unsigned = Annotated[int, Meta(ge=0, lt=1 << 32)]

_MAX_SOURCE_LENGTH = 64
_SOURCE = re.compile(r"(?:^|&)utm_source=([^&]{1,512})")


class Hit(Struct, array_like=True, gc=False):
    """Spools outlive an upgrade, so fields are only ever appended, with a default."""

    link_id: _Id
    at: _Unsigned
    # HEAD requests and prefetches, which no person sees.
    is_automatic: bool
    agent: str
    # 32 bits of a hash of address and agent, under a salt that lasts one day. None, with all
    # that follows, where only totals are counted.
    visitor: _Unsigned | None = None
    country: str | None = None
    referrer: str = ""
    language: str = ""
    source: str = ""
    is_scan: bool = False
    # The name of the side of a split that the visitor was sent to.
    side: str = ""


def printable(text: str) -> str:
    """For a hit's text that a visitor wrote, which will be shown on a terminal."""
    return "".join(filter(str.isprintable, text)).strip()


def source_in_query(query: str) -> str:
    """Empty if it has none."""
    match = _SOURCE.search(query)
    return _decoded(match[1]) if match else ""


def source_in_url(url: str) -> str:
    """Empty if it has none."""
    if "utm_source=" not in url:
        return ""
    return source_in_query(url.partition("#")[0].partition("?")[2])


# Cached links with the same source also share its string.
@lru_cache(maxsize=1024)
def _decoded(value: str) -> str:
    return printable(unquote_plus(value))[:_MAX_SOURCE_LENGTH]
