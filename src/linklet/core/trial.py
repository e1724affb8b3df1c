"""Try it: where a described visitor would land, and why."""

from dataclasses import dataclass
from urllib.parse import unquote

from pydantic import ConfigDict, Field, StrictStr

from linklet.core.course import Course, Visitor
from linklet.core.errors import InvalidInput, NotFound
from linklet.core.forwarding import parameters
from linklet.core.model import Fields
from linklet.core.rules import LISTS, conditions, parse_value
from linklet.core.times import Moment

_MAX_LENGTH = 8192


class Described(Fields):
    """A visitor. A trait left out meets no condition. `path` and `query` are as in a URL."""

    model_config = ConfigDict(defer_build=True)

    device: StrictStr = ""
    system: StrictStr = ""
    language: StrictStr = ""
    country: StrictStr = ""
    path: StrictStr = Field("", max_length=_MAX_LENGTH)
    query: StrictStr = Field("", max_length=_MAX_LENGTH)
    at: Moment | None = None


@dataclass(frozen=True, slots=True)
class Landing:
    """`share` is the part of such visitors that land here: 1, but for a `side` of a split."""

    url: str
    share: float = 1.0
    side: str | None = None


@dataclass(frozen=True, slots=True)
class Trial:
    """`landings` is empty if the visitor gets an error. `why` has a sentence for each step."""

    status: int
    landings: list[Landing]
    why: list[str]


def try_course(course: Course, url: str, described: Described, now: float) -> Trial:
    """`url` is where the link leads if nothing in its aim applies."""
    traits = {n: parse_value(n, text) for n in LISTS if (text := getattr(described, n).strip())}
    path, query = unquote(described.path), described.query.removeprefix("?")
    visitor = Visitor(
        described.at.timestamp() if described.at else now, parameters(query), **traits
    )
    why: list[str] = []
    try:
        landings = [
            Landing(course.forwarded(one.url, path, query), one.share, one.side)
            for one in _landings(course, url, visitor, path, why)
        ]
    except (NotFound, InvalidInput) as error:
        return Trial(404 if isinstance(error, NotFound) else 422, [], [*why, str(error)])
    if path.strip("/") and not course.aim.template:
        why.append("The path is forwarded.")
    if query:
        why.append(f"The query is {'' if course.aim.forward_query else 'not '}forwarded.")
    return Trial(course.aim.redirect_status, landings, why)


def _landings(
    course: Course, url: str, visitor: Visitor, path: str, why: list[str]
) -> list[Landing]:
    if filled := course.filled(path):
        why.append("The path fills the template.")
        return [Landing(filled)]
    for number, check in enumerate(course.checks, 1):
        clauses = conditions(check.rule)
        if (unmet := check.unmet(visitor)) is None:
            why.append(f"Rule {number} matches: {', and '.join(clauses.values())}.")
            return [Landing(check.rule.url)]
        why.append(f"Rule {number} does not match. It applies only if {clauses[unmet]}.")
    if split := course.aim.split:
        why.append("The split picks a side by the visitor's address and browser.")
        total = sum(side.weight for side in split)
        return [Landing(side.url, side.weight / total, side.name) for side in split]
    why.append("The link's own destination applies.")
    return [Landing(url)]
