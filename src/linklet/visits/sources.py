"""A visit's source: the `utm_source` of the short URL, or else that of its destination."""

import re
from functools import lru_cache
from urllib.parse import unquote_plus

from linklet.visits.hit import printable

_MAX_LENGTH = 64
_SOURCE = re.compile(r"(?:^|&)utm_source=([^&]{1,512})")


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
    return printable(unquote_plus(value))[:_MAX_LENGTH]
