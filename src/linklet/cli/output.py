"""Print links for people and for programs."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import chain

import msgspec

from linklet.models.display import ARROWS
from linklet.models.link import Link

_STATS = ("visits", "bots", "shares")
_LEVELS = "▁▂▃▄▅▆▇█"


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def as_text(value: object) -> str:
    if isinstance(value, datetime):
        return value.strftime("%Y-%m-%dT%H:%M:%SZ")
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return "" if value is None else str(value)


def print_links(links: Iterable[Link]) -> None:
    print_table(
        ("short url", "visits", "bots", "url", "title", "trend", "flag"),
        (
            (one.short_url, _visits(one), one.bots, one.url, one.title, _trend(one), _flags(one))
            for one in links
        ),
    )


def _visits(link: Link) -> int | str:
    """In a pipe it stays a number."""
    is_marked = link.imported_visits and os.isatty(1)
    return f"{link.visits} ({link.imported_visits} imported)" if is_marked else link.visits


def _flags(link: Link) -> list[str]:
    return [flag for flag in ("blocked" if link.blocked else None, link.flag) if flag]


def _trend(link: Link) -> str:
    """Two days to a bar, which leaves room for the URL."""
    counts = [sum(pair) for pair in zip(link.recent[::2], link.recent[1::2], strict=True)]
    top = max(counts) or 1
    bars = (_LEVELS[math.ceil(count / top * (len(_LEVELS) - 1))] for count in counts)
    return "".join(bars) + ARROWS[link.trend]


def print_records(records: Iterable[Mapping[str, object]], json: bool) -> None:
    """A line of JSON for each, or a table with a column for each field."""
    remaining = iter(records)
    if json:
        for record in remaining:
            print(as_json(record))
    elif first := next(remaining, None):
        print_table(list(first), (list(one.values()) for one in chain([first], remaining)))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A table on a terminal. Elsewhere tab-separated lines with no header, for `cut` and `awk`."""
    if not os.isatty(1):
        for row in rows:
            print("\t".join(map(as_text, row)))
        return
    from rich.console import Console
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for column in columns:
        table.add_column(
            column,
            justify="right" if column in _STATS else "left",
            no_wrap=column not in ("url", "title", "value"),
        )
    for row in rows:
        table.add_row(*map(as_text, row))
    Console(markup=False, emoji=False, highlight=False).print(table)
