"""Choose columns by their values, where a name such as "link" can mean several things."""

import re
from collections.abc import Callable, Mapping, Sequence

from linklet.base.errors import InvalidInput
from linklet.transfer.reading.columns import PROBLEM, VAGUE, Columns, ambiguous, key, match
from linklet.transfer.reading.values import looks_like_url

# Values can overrule only these column names. Under "Long URL", a bad value is just a bad row.
_DOUBTFUL = frozenset({*VAGUE, "destination", "target"})
_REDIRECT = re.compile(r"redirect|forward|dest|target|long|(go|points|leads)?to$")
_PICTURE = re.compile(r"image|img|icon|logo|thumb|photo|picture|avatar|qr")
_is_path = re.compile(r"/[^/\s]+/?").fullmatch
_is_word = re.compile(r"\S+").fullmatch


def inferred_columns(
    header: Sequence[str], rows: Sequence[Sequence[str]], chosen: Mapping[str, str]
) -> dict[str, int]:
    """Return the column of each field that the first `rows` identify better than the header.

    `chosen` is `Hints.columns`. Raises InvalidInput if two columns may hold the destinations.
    """
    try:
        named = match(header, chosen)
    except InvalidInput:
        return {}
    # Rejected rows are a misleading sample: their URLs may be why they were rejected.
    if named.maker.name or PROBLEM in header:
        return {}
    values = [
        [cell for row in rows if place < len(row) and (cell := row[place].strip())]
        for place in range(len(header))
    ]
    found, url = {}, named.places["url"]
    if "url" not in chosen and (better := _destinations(named, values)) is not None:
        found["url"] = better
    if {"code", "short_url"}.isdisjoint([*named.places, *chosen]):
        if found and key(header[url]) in VAGUE and _most(values[url], _is_word):
            found["short_url"] = url
        elif len(paths := [i for i in _unread(named) if _most(values[i], _is_path)]) == 1:
            found["short_url"] = paths[0]
    return found


def _destinations(named: Columns, values: Sequence[Sequence[str]]) -> int | None:
    """Return a better column for the destinations than the one found by name, or None."""
    url, keys = named.places["url"], [key(name) for name in named.header]
    if keys[url] not in _DOUBTFUL or not values[url]:
        return None
    vague = [place for place in named.places.values() if place != url and keys[place] in VAGUE]
    others = [
        place
        for place in (*_unread(named), *vague)
        if _most(values[place], lambda cell: "://" in cell and looks_like_url(cell))
        and not _PICTURE.search(keys[place])
    ]
    redirects = [place for place in others if _REDIRECT.match(keys[place])]
    if not others:
        return None
    if not _most(values[url], looks_like_url):
        if len(candidates := redirects or others) > 1:
            raise ambiguous("url", named.header, candidates)
        return candidates[0]
    # Short URLs differ only after their last slash.
    starts = {cell.split("://")[-1].rstrip("/").rpartition("/")[0] for cell in values[url]}
    if keys[url] not in VAGUE or len(starts) > 1:
        return None
    if len(redirects) == 1:
        return redirects[0]
    if len(values[url]) > 1 and starts != {""}:
        raise ambiguous("url", named.header, [others[0], url])
    return None


def _unread(named: Columns) -> list[int]:
    return [place for place in range(len(named.header)) if place not in named.places.values()]


def _most(cells: Sequence[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(1 for cell in cells if test(cell)) > len(cells)
