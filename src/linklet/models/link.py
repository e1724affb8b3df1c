"""A link as it is stored, and as callers see it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from msgspec import Struct, field

from linklet.base.choices import Mode
from linklet.base.codes import CodeKind, fold
from linklet.models.popularity import Trend
from linklet.models.redirect_options import Preview, RedirectOptions, Rule, Side, Status

State = Literal["live", "scheduled", "expired", "used_up", "disabled"]
FlagState = Literal["dead", "failing"]

# A deleted `shortest` key rests until no cache can still hold its last link.
_REST_SECONDS = 60


class UrlParts(Struct, frozen=True, gc=False):
    """A destination that is stored as parts: their keys, and the layout that joins them."""

    keys: tuple[int, ...]
    layout: str


class Restrictions(Struct, frozen=True, omit_defaults=True, gc=False):
    """A link's life and password. See `gate`."""

    starts_at: float | None = None
    max_visits: int | None = None
    # The visits that have passed since the link was given a limit.
    used: int = 0
    disabled: bool = False
    fallback_url: str | None = None
    password_hash: str | None = None
    # None leaves it to `needs_confirmation`.
    confirm: bool | None = None
    # Its poster is banned. Only the end of the ban clears this.
    banned: bool = False
    # When each of the latest forms that used a visit was sent, by a hash of its token.
    admitted: tuple[tuple[str, float], ...] = ()

    @property
    def needs_confirmation(self) -> bool:
        """Whether a visitor must press a button. A mail scanner would use up a one-time link."""
        return self.max_visits == 1 if self.confirm is None else self.confirm

    @property
    def visits_left(self) -> int | None:
        return None if self.max_visits is None else max(0, self.max_visits - self.used)

    @property
    def is_guarded(self) -> bool:
        """Whether the link is protected or limited."""
        return self.password_hash is not None or self.max_visits is not None


NO_RESTRICTIONS = Restrictions()


class Edit(Struct, frozen=True, array_like=True, gc=False):
    """Who made a link's latest version, and when. See `versions`."""

    number: int
    editor: int
    at: float


class LinkHealth(Struct, frozen=True, gc=False):
    """What the last check found wrong with a destination, and since when checks have failed."""

    state: FlagState
    reason: str
    since: float


class LinkCode(Struct, frozen=True, array_like=True, gc=False):
    """One of a link's codes."""

    code: str
    kind: CodeKind


class Extras(Struct, frozen=True, omit_defaults=True, gc=False):
    """What few links have and no index needs. It is stored by name, without the defaults."""

    # Whether the destination lets another site frame it. None until it has been fetched.
    can_be_framed: bool | None = None
    flag: LinkHealth | None = None
    mode: Mode = "redirect"
    restrictions: Restrictions | None = field(default=None, name="gate")
    redirect_options: RedirectOptions | None = field(default=None, name="aim")
    # Those of its tags that came from comments.
    comment_tags: tuple[str, ...] = field(default=(), name="lent_tags")
    # Of the guest who made it.
    browser: str = ""
    client: str = ""
    # See `sharing`.
    is_shared: bool = False
    is_joined: bool = False
    # A title that came from the destination goes when the destination changes.
    title_is_fetched: bool = False
    # None until it first has one, and never again: MongoDB keeps such a link in another place.
    aliases: tuple[LinkCode, ...] | None = None
    edit: Edit | None = None
    # Counted by the site that it was imported from. They are in no ledger.
    imported_visits: int = 0
    # Of the row without a code that it was imported from, by which that row finds it again.
    import_key: str = ""
    # Its expiry came from `default_ttl`, so the collector deletes it once it has expired.
    has_default_ttl: bool = False
    # It was restored after it had expired, so the collector leaves it.
    is_kept: bool = False
    # The removed user from whom an admin inherited it, by restoring it.
    former_owner: int | None = None
    # The visits that it had used when going back to an earlier version took its limit away.
    used_before: int = 0
    # The words of its comments, for search.
    comment_words: str = ""


NO_EXTRAS = Extras()


class LinkRecord(Struct, frozen=True, gc=False):
    """A stored link. `id` is given by the store and never reused; an update raises `version`."""

    id: int
    version: int
    owner: int
    code: str
    kind: CodeKind
    url: str
    created_at: float
    expires_at: float | None = None
    title: str | None = None
    tags: tuple[str, ...] = ()
    public: bool = False
    # Held only by a link that was made with no options and has not been edited.
    reuse_key: bytes | None = None
    split: UrlParts | None = None
    extras: Extras = NO_EXTRAS

    @property
    def names(self) -> tuple[LinkCode, ...]:
        """Its own code, and then its aliases."""
        return LinkCode(self.code, self.kind), *(self.extras.aliases or ())

    @property
    def codes(self) -> tuple[str, ...]:
        aliases = self.extras.aliases
        return (self.code, *(alias.code for alias in aliases)) if aliases else (self.code,)

    def spelling_of(self, code: str) -> str | None:
        """The one of its codes that is `code`, or that `code` finds in another case."""
        if code in self.codes:
            return code
        folding = (name.code for name in self.names if name.kind.ignores_case)
        return next((own for own in folding if fold(own) == fold(code)), None)

    @property
    def restrictions(self) -> Restrictions:
        return self.extras.restrictions or NO_RESTRICTIONS

    @property
    def destinations(self) -> tuple[str, ...]:
        """Every URL that it can lead to. A template has the scheme and host of all it gives."""
        urls = (
            tuple(dict.fromkeys([self.url, *self.landings()]))
            if self.extras.redirect_options
            else (self.url,)
        )
        fallback_url = self.restrictions.fallback_url
        return (*urls, fallback_url) if fallback_url else urls

    @property
    def lapses_at(self) -> float | None:
        """From when it leads nowhere, and may be collected. With a fallback that is never."""
        return None if self.restrictions.fallback_url else self.expires_at

    @property
    def can_fall_back(self) -> bool:
        return self.restrictions.fallback_url is not None and not self.restrictions.banned

    def has_lapsed(self, now: float) -> bool:
        return self.lapses_at is not None and now >= self.lapses_at

    def has_ended(self, now: float) -> bool:
        """Whether it has expired. `gate.state` knows the other ways to end."""
        return self.expires_at is not None and now >= self.expires_at

    @property
    def opens_in_panel(self) -> bool:
        """A guarded link's panel would not show the destination to one who has passed the gate."""
        return self.extras.mode == "panel" and not self.restrictions.is_guarded

    @property
    def is_conditional(self) -> bool:
        """Whether its redirect is more than a plain 302."""
        return self.extras.restrictions is not None or self.extras.redirect_options is not None

    def landings(self, at: float | None = None) -> list[str]:
        """Where those who pass its gate can land: at one moment, or at any."""
        return (
            self.extras.redirect_options.landings(self.url, at)
            if self.extras.redirect_options
            else [self.url]
        )

    def tombstone(self, now: float, *, expired: bool, of: LinkCode | None = None) -> "Tombstone":
        """That of its own code, unless it is `of` an alias."""
        name, free_at = of or self.names[0], None
        if name.kind is CodeKind.SHORTEST:
            free_at = now if expired else now + _REST_SECONDS
        return Tombstone(self.id, self.owner, name.code, name.kind, now, expired, free_at)

    def tombstones(self, own: "Tombstone") -> list["Tombstone"]:
        """That of its own code, and one like it for each alias."""
        aliases = self.extras.aliases or ()
        return [own, *(self.tombstone(own.ended_at, expired=own.expired, of=a) for a in aliases)]


class Tombstone(Struct, frozen=True, gc=False):
    """What is left of a removed link or alias, so that a printed code never goes to a stranger."""

    link_id: int
    owner: int
    code: str
    kind: CodeKind
    ended_at: float
    expired: bool
    # From when `shortest` may hand out the code again. None is never.
    free_at: float | None = None

    @property
    def codes(self) -> tuple[str, ...]:
        return (self.code,)


LinkOrTombstone = LinkRecord | Tombstone
"""Whatever has a code."""


def is_twin(holder: LinkOrTombstone, code: str) -> bool:
    names = holder.names if isinstance(holder, LinkRecord) else [LinkCode(holder.code, holder.kind)]
    return LinkCode(code, CodeKind.TWIN) in names


def each_once(holders: Iterable[LinkOrTombstone]) -> list[LinkOrTombstone]:
    """Several codes can lead to one link."""
    return list(
        {one.id if isinstance(one, LinkRecord) else one.code: one for one in holders}.values()
    )


def reuse_key(owner: int | str, url: str, domain: str = "") -> bytes:
    return hashlib.blake2b(f"{owner} {url} {domain}".encode(), digest_size=16).digest()


@dataclass(frozen=True, slots=True, kw_only=True)
class Link:
    """A short link. `ttl` is the seconds left until `expires_at`.

    On any domain but the default one, `code` ends with the domain: `menu@go.example`.
    `aliases` are its other codes.
    `visits` counts people, and `recent` has them for each of the last 14 days, today last.
    Of those, `imported_visits` were counted by the site that the link was imported from.
    A `blocked` link leads to a host that an admin has blocked, and does not redirect.
    A `protected` one has a password, which is never given out.
    With `confirm`, a visitor must press "Open the link". A `banned` link's poster is banned.
    `flag` is what the last check for dead destinations found. A flagged link still redirects.
    """

    code: str
    short_url: str
    aliases: list[str]
    url: str
    title: str | None
    tags: list[str]
    public: bool
    blocked: bool
    flag: FlagState | None
    flag_reason: str | None
    mode: Mode
    created_at: datetime
    expires_at: datetime | None
    ttl: int | None
    state: State
    starts_at: datetime | None
    max_visits: int | None
    visits_left: int | None
    disabled: bool
    fallback_url: str | None
    protected: bool
    confirm: bool
    banned: bool
    visits: int
    imported_visits: int
    bots: int
    shares: int
    trend: Trend
    recent: list[int]
    forward_query: bool
    forward_path: bool
    template: str | None
    redirect_status: Status
    preview: Preview | None
    rules: list[Rule]
    split: list[Side]


@dataclass(frozen=True, slots=True)
class LinkPage:
    """One page of links, newest first. `next_cursor` is None on the last page."""

    items: list[Link]
    next_cursor: str | None


class VersionRecord(Struct, frozen=True, gc=False):
    """`fields` is JSON."""

    link_id: int
    number: int
    editor: int
    at: float
    fields: str


def names_beyond(link: LinkRecord, other: LinkRecord) -> list[LinkCode]:
    return [name for name in link.names if name.code not in other.codes]
