"""Judge a destination by its HTTP response, and flag the links whose destinations are dead."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from msgspec.structs import replace

from linklet.base.errors import quoted
from linklet.base.times import DAY, to_millisecond
from linklet.links.restrictions import hides_destination
from linklet.models.link import LinkHealth, LinkRecord
from linklet.models.redirect_options import NO_OPTIONS

Verdict = Literal["alive", "dead", "failing", "unknown"]

_DEAD_AFTER = DAY
_WORST_FIRST = ("dead", "failing", "unknown", "alive")


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Verdict
    reason: str
    # The host gave no clear answer, so the link keeps its earlier flag.
    is_put_off: bool = False


PUT_OFF = Finding("unknown", "Its host answered 429, and is left alone for this check.", True)


@dataclass(frozen=True, slots=True, kw_only=True)
class Checked:
    """The result of checking one link. `unknown` means that the destination could not be judged.

    For a link with rules or a split, `url` is the destination with the worst result.
    """

    code: str
    short_url: str
    url: str
    verdict: Verdict
    reason: str


@dataclass(frozen=True, slots=True)
class CheckStatus:
    """`finished_at` is when a check of every link last ended."""

    state: Literal["idle", "waiting", "running"]
    finished_at: datetime | None


def targets_of(link: LinkRecord, now: float) -> dict[str, str]:
    """The web pages that visitors can land on now: each URL to request, and its stored form."""
    if hides_destination(link, now):
        return {}
    redirect_options = replace(link.extras.redirect_options or NO_OPTIONS, template=None)
    urls = redirect_options.landings(link.url, now)
    return {url.partition("#")[0]: url for url in urls if url.startswith(("http://", "https://"))}


def worst(link: LinkRecord, findings: Mapping[str, Finding]) -> tuple[str, Finding]:
    """Return the worst (URL, finding). Its reason quotes the URL, unless that is `link.url`."""
    url, found = min(
        findings.items(),
        key=lambda one: (_WORST_FIRST.index(one[1].verdict), not one[1].is_put_off),
    )
    if url == link.url:
        return url, found
    return url, Finding(found.verdict, f"{quoted(url)}: {found.reason}", found.is_put_off)


def judge(status: int) -> Finding:
    """The finding for a final HTTP status, after any redirects."""
    answered = f"It answered {status}"
    if 200 <= status < 300:
        return Finding("alive", f"{answered}.")
    if status in (404, 410):
        return Finding("dead", f"{answered}.")
    if status == 429:
        return PUT_OFF
    if 500 <= status < 600:
        return Finding("failing", f"{answered}.")
    return Finding("unknown", f"{answered}, which does not say that the page is gone.")


def flag_after(old: LinkHealth | None, finding: Finding, now: float) -> LinkHealth | None:
    if finding.is_put_off:
        return old
    if finding.verdict in ("alive", "unknown"):
        return None
    since = old.since if old else to_millisecond(now)
    if finding.verdict == "dead":
        return LinkHealth("dead", finding.reason, since)
    if now - since >= _DEAD_AFTER:
        return LinkHealth(
            "dead", f"{finding.reason} Every check for a day or more has failed.", since
        )
    return LinkHealth(old.state if old else "failing", finding.reason, since)


def with_flag(link: LinkRecord, flag: LinkHealth | None) -> LinkRecord:
    return replace(link, extras=replace(link.extras, flag=flag))


def with_fetched(link: LinkRecord, title: str | None, can_be_framed: bool) -> LinkRecord:
    link = replace(link, extras=replace(link.extras, can_be_framed=can_be_framed))
    if link.title or not title:
        return link
    return replace(link, title=title, extras=replace(link.extras, title_is_fetched=True))


def without_outdated(old: LinkRecord, new: LinkRecord, *, title_is_given: bool) -> LinkRecord:
    """If an edit changed the destination, remove what was fetched from the old one."""
    if set(new.landings()) != set(old.landings()):
        new = with_flag(new, None)
    if new.url != old.url:
        title = None if old.extras.title_is_fetched and not title_is_given else new.title
        extras = replace(new.extras, can_be_framed=None, title_is_fetched=False)
        return replace(new, title=title, extras=extras)
    if new.title != old.title:
        return replace(new, extras=replace(new.extras, title_is_fetched=False))
    return new
