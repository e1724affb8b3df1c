"""Cut a destination into origin, path and query, and put it together again exactly."""

import hashlib
import re
from collections.abc import Sequence

_URL = re.compile(r"([^:]*:(?://[^/?#]*)?)([^?#]*)(\?[^#]*)?(.*)", re.DOTALL)


def split_url(url: str) -> tuple[list[str], str]:
    """The two or three parts, and a layout: the order of the parameters, then the fragment.

    The query is sorted by name, so that the same parameters in any order give the same part.
    """
    match = _URL.fullmatch(url)
    assert match, "a destination always has a scheme"
    origin, path, query, fragment = match.groups()
    if query is None:
        return [origin, path], fragment
    parameters = query[1:].split("&")
    places = list(range(len(parameters)))
    order = sorted(places, key=lambda place: parameters[place].partition("="))
    sorted_query = "?" + "&".join(parameters[place] for place in order)
    layout = "" if order == places else ",".join(map(str, order))
    return [origin, path, sorted_query], layout + fragment


def join_url(parts: Sequence[str], layout: str) -> str:
    order, mark, fragment = layout.partition("#")
    if order:
        places = map(int, order.split(","))
        parameters = sorted(zip(places, parts[2][1:].split("&"), strict=True))
        parts = [*parts[:2], "?", "&".join(text for _, text in parameters)]
    return "".join(parts) + mark + fragment


def part_key(part: str) -> int:
    """The same on every node, with no counter. The caller checks for a collision."""
    return int.from_bytes(hashlib.blake2b(part.encode(), digest_size=8).digest(), signed=True)
