"""Try it: where a described visitor would land, and why."""

import secrets
from dataclasses import dataclass, replace
from urllib.parse import unquote

from pydantic import ConfigDict, Field, StrictStr

from linklet.base.errors import Gone, InvalidInput, NotFound
from linklet.base.times import Clock, Moment
from linklet.base.validation import Fields
from linklet.links.links import Links
from linklet.links.lookup import Lookup
from linklet.links.restrictions import fallback, refusal
from linklet.links.targeting.forwarding import parameters
from linklet.links.targeting.rules import LISTS, conditions, parse_value
from linklet.models.account import User
from linklet.models.link import LinkRecord
from linklet.models.redirect_options import NO_AIM
from linklet.redirects.compiled_rules import Course, Visitor
from linklet.settings import Settings
from linklet.store.protocols import Store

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


class Courses:
    def __init__(
        self, store: Store, settings: Settings, links: Links, lookup: Lookup, clock: Clock
    ) -> None:
        self._secrets = store.secrets
        self._max_url_bytes = settings.max_url_bytes
        self._links = links
        self._lookup = lookup
        self._clock = clock
        self._split_key = b""

    def of(self, link: LinkRecord) -> Course:
        """The first link with a split waits for the store, which holds the site's one key."""
        aim = link.extras.aim or NO_AIM
        if aim.split and not self._split_key:
            self._split_key = self._secrets.settle("splits", secrets.token_bytes(32))
        return Course(link.id, aim, self._max_url_bytes, self._split_key)

    def trial(self, user: User, code: str, described: Described) -> Trial:
        link, now = self._links.record(user, code), self._clock()
        course = Course(link.id, link.extras.aim or NO_AIM, self._max_url_bytes)
        trial = try_course(course, link.url, described, now)
        now = described.at.timestamp() if described.at else now
        if self._lookup.is_blocked(link):
            return Trial(410, [], ["The link leads to a host that is blocked here."])
        if reason := refusal(link, now):
            if url := fallback(link, now):
                return Trial(302, [Landing(url)], [str(reason), "Its fallback applies."])
            return Trial(410 if isinstance(reason, Gone) else 404, [], [str(reason)])
        if link.gate.password_hash and trial.landings:
            return Trial(303, trial.landings, ["The visitor gives the password.", *trial.why])
        if link.gate.needs_confirmation and trial.landings:
            return Trial(303, trial.landings, ['The visitor presses "Open the link".', *trial.why])
        if link.opens_in_panel:
            return replace(trial, why=[*trial.why, "It opens in the link's panel."])
        return trial
