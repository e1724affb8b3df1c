"""How codes and stats are named for people, on a page and in a terminal."""

from datetime import datetime
from functools import cache
from importlib.resources import files

from linklet.base.codes import split_code
from linklet.base.periods import Unit
from linklet.models.stats import OTHER, Slice

ARROWS = {"up": "↑", "steady": "→", "down": "↓"}

_SHOWN_NAMES = 8
_BUCKET_FORMATS = {"hour": "%Y-%m-%d %H:%M", "day": "%Y-%m-%d", "month": "%Y-%m"}


def code_name(code: str) -> str:
    """`/menu`, or `go.example/menu` on another domain."""
    bare, domain = split_code(code)
    return f"{domain}/{bare}"


def bucket_name(start: datetime, unit: Unit) -> str:
    return start.strftime(_BUCKET_FORMATS[unit])


def shortlist(slices: list[Slice], breakdown: str) -> list[Slice]:
    """The first few entries of a breakdown, with the rest added up as "other"."""
    named = [one for one in slices if one.name != OTHER][:_SHOWN_NAMES]
    rest = sum(one.visits for one in slices) - sum(one.visits for one in named)
    if breakdown == "countries":
        named = [Slice(name=countries().get(n.name, n.name), visits=n.visits) for n in named]
    return named + ([Slice(name=OTHER, visits=rest)] if rest else [])


@cache
def countries() -> dict[str, str]:
    """Countries' names by ISO code."""
    table = (files("tzdata.zoneinfo") / "iso3166.tab").read_text(encoding="utf-8")
    return dict(line.split("\t") for line in table.splitlines() if not line.startswith("#"))


def state_name(state: str) -> str:
    return state.replace("_", " ")
