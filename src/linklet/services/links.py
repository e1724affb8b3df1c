"""Read, edit and delete links."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import Any

from msgspec.structs import replace

from linklet.core import gate
from linklet.core.account import ANONYMOUS_ID, User
from linklet.core.address import SiteAddress
from linklet.core.aim import NO_AIM
from linklet.core.aiming import aim_after, check_aim
from linklet.core.aliases import names_beyond, renamed, with_alias, without_alias
from linklet.core.codes import could_be_code, normalise
from linklet.core.destination import DEFAULT_SCHEMES, parse_destination
from linklet.core.errors import Conflict, Gone, InvalidInput, NotFound, Unauthorized, quoted
from linklet.core.fetched import without_outdated
from linklet.core.fields import LinkEdit, NewLink
from linklet.core.guest import Guest
from linklet.core.ledger import Board, Ledger, group_scope
from linklet.core.lending import after_edit
from linklet.core.link import Link, LinkPage, LinkRecord, Tombstone
from linklet.core.paging import (
    DEFAULT_PAGE_SIZE,
    MAX_PAGE_SIZE,
    check_limit,
    cut_page,
    parse_cursor,
)
from linklet.core.periods import day_number
from linklet.core.popularity import trend
from linklet.core.search import FLAGGED, query_words
from linklet.core.sharing import edited_by, is_poster, require_withdrawable
from linklet.core.text import parse_tag, parse_tags, parse_title, tag_key
from linklet.core.times import Clock, to_datetime, to_millisecond
from linklet.core.utm import with_utm
from linklet.core.webhooks import Change
from linklet.services.claims import last_holder
from linklet.services.hashing import Hasher
from linklet.services.lookup import Lookup, read_again
from linklet.settings import Settings
from linklet.store.protocols import LinkFilter, Store

_Recode = Callable[[LinkRecord], LinkRecord]


def loop_error() -> InvalidInput:
    return InvalidInput("The link would loop: its destination leads back to itself.", "url")


class Links:
    """Admins manage every link, and others their own. Someone else's link is NotFound."""

    def __init__(
        self,
        store: Store,
        settings: Settings,
        address: SiteAddress,
        lookup: Lookup,
        hasher: Hasher,
        clock: Clock,
    ) -> None:
        self._store = store
        self._schemes = DEFAULT_SCHEMES.union(settings.allowed_schemes)
        self._max_url_bytes = settings.max_url_bytes
        self._zone = settings.zone
        self._default_mode = settings.default_mode
        self._address = address
        self._lookup = lookup
        self._hasher = hasher
        self._clock = clock
        self.on_change: Callable[[str], None] = lambda code: None
        """Told the code of each changed link, so that this process's cache need not poll for it."""
        self.announce: Callable[[Change, Sequence[LinkRecord]], None] = lambda change, links: None
        """Told of each create, edit and removal once it is stored, for the webhooks."""
        self.stamp: Callable[[User, LinkRecord, LinkRecord], LinkRecord] = lambda _, old, new: new
        """Given each edit just before it is stored, for the history."""

    def destination(self, text: str) -> str:
        url = parse_destination(text, self._schemes, self._max_url_bytes)
        self._lookup.blocklist.refuse(url)
        return url

    def gate_changes(self, fields: NewLink | LinkEdit) -> dict[str, Any]:
        """What was given of the gate's fields, for `with_gate`. A password is slow to hash."""
        given = fields.model_fields_set
        changes: dict[str, Any] = {}
        if "starts_at" in given:
            changes["starts_at"] = fields.starts_at and to_millisecond(fields.starts_at.timestamp())
        if "max_visits" in given:
            changes["max_visits"] = fields.max_visits
        if "disabled" in given:
            changes["disabled"] = bool(fields.disabled)
        if "fallback_url" in given:
            changes["fallback_url"] = self._fallback(fields.fallback_url)
        if "password" in given:
            changes["password_hash"] = fields.password and self._hasher.hash(fields.password)
        return changes

    def expand(self, code_or_short_url: str) -> str:
        code = self._address.code_or_short_url(code_or_short_url)
        return self._lookup.live(code, self._clock()).url

    def record(self, user: User, code: str) -> LinkRecord:
        """The link with exactly this code, expired or not."""
        code = normalise(self._address.code_or_short_url(code))
        holder = self._store.links.find(code) if could_be_code(code) else None
        if isinstance(user, Guest):
            if isinstance(holder, LinkRecord) and is_poster(user, holder):
                return holder
            raise Unauthorized("Sign in, or use the browser in which this link was made.")
        if holder is None or not user.manages(holder.owner):
            raise NotFound(f"There is no link {quoted(code)}.")
        if isinstance(holder, Tombstone):
            raise NotFound(f"The link {quoted(code)} was deleted.")
        return holder

    def visible(self, user: User, typed: str) -> LinkRecord:
        """The link that a redirect finds. Whoever manages it also finds one that has ended."""
        try:
            return self._lookup.leading(typed, self._clock())
        except Gone:
            holder = self._lookup.find(typed)
            if isinstance(holder, LinkRecord) and user.manages(holder.owner):
                return holder
            raise

    def public_record(self, code: str) -> LinkRecord | None:
        """The link with exactly this code, if strangers may discover it."""
        now = self._clock()
        links = self._lookup.all_live([normalise(code)], now)
        return next((link for link in links if gate.is_discoverable(link, now)), None)

    def get(self, user: User, code: str) -> Link:
        return self.describe([self.record(user, code)])[0]

    def filter_for(self, user: User, query: str, tag: str | None, flagged: bool) -> LinkFilter:
        return LinkFilter(
            owner=None if user.admin else user.id,
            tag_key=tag_key(parse_tag(tag)) if tag else None,
            words=query_words(self._address.code_or_short_url(query)) + [FLAGGED] * flagged,
        )

    def page(
        self,
        user: User,
        query: str = "",
        tag: str | None = None,
        limit: int = DEFAULT_PAGE_SIZE,
        cursor: str | None = None,
        flagged: bool = False,
    ) -> LinkPage:
        check_limit(limit)
        where = self.filter_for(user, query, tag, flagged)
        records = self._store.links.page(where, parse_cursor(cursor), limit + 1)
        shown, next_cursor = cut_page(records, limit)
        return LinkPage(self.describe(shown), next_cursor)

    def every(
        self, user: User, query: str = "", tag: str | None = None, flagged: bool = False
    ) -> Iterator[Link]:
        """All the pages, read as the iterator advances."""
        page = self.page(user, query, tag, flagged=flagged)
        yield from page.items
        while page.next_cursor:
            page = self.page(user, query, tag, MAX_PAGE_SIZE, page.next_cursor, flagged)
            yield from page.items

    def update(
        self,
        user: User,
        code: str,
        edit: LinkEdit,
        *,
        seen: LinkRecord | None = None,
        dry_run: bool = False,
    ) -> Link:
        """Raises Conflict if the link is no longer as `seen`. A dry run's link has no figures."""
        is_rename = "code" in edit.model_fields_set
        recode = self._giving(renamed, edit.code or "") if is_rename else lambda link: link
        return self._edit(user, code, edit, recode, seen, dry_run)

    def add_alias(self, user: User, code: str, alias: str) -> Link:
        return self._edit(user, code, LinkEdit.parse({}), self._giving(with_alias, alias))

    def remove_alias(self, user: User, code: str, alias: str) -> Link:
        """It leaves a tombstone."""
        alias = normalise(self._address.code_or_short_url(alias))
        return self._edit(user, code, LinkEdit.parse({}), lambda link: without_alias(link, alias))

    def _giving(self, change: Callable[[LinkRecord, str], LinkRecord], text: str) -> _Recode:
        """A code that the link has already need not pass for a custom one: it may be generated."""
        known = self._address.code_or_short_url(text)
        return lambda link: change(
            link, known if known in link.codes else self._address.parse_code(text)
        )

    def _edit(
        self,
        user: User,
        code: str,
        edit: LinkEdit,
        recode: _Recode,
        seen: LinkRecord | None = None,
        dry_run: bool = False,
    ) -> Link:
        changes = self._changes(edit)
        if edit.password:
            # Before the hashing, which must not be had for someone else's link.
            self.record(user, code)
        gate_changes = self.gate_changes(edit)
        while True:
            old = self.record(user, code)
            _require_as_seen(old, seen)
            new = self._aimed(user, replace(recode(old), **changes), edit)
            new = without_outdated(old, new, title_is_given="title" in changes)
            new = edited_by(user, old, after_edit(gate.with_gate(new, gate_changes)))
            gate.check_span(new)
            if "mode" in edit.model_fields_set:
                new = replace(new, extras=replace(new.extras, mode=edit.mode or self._default_mode))
            check_aim(new, self._address)
            could_loop = new.destinations != old.destinations or names_beyond(new, old)
            if could_loop and self._lookup.would_loop(new, self._clock()):
                raise loop_error()
            if dry_run:
                return self.view(new, None)
            # An edit that changes nothing is written too: it may be the retry of one whose
            # entry in the change log was lost.
            if new != old:
                new = self.stamp(user, old, replace(new, reuse_key=None))
            if stored := self._save(user, old, new):
                self._forget([old])
                self.announce("link.changed", [stored] if new != old else [])
                if "public" in changes:
                    self._rank(stored)
                return self.describe([stored])[0]

    def _save(self, user: User, old: LinkRecord, new: LinkRecord) -> LinkRecord | None:
        """None if the edit must start again."""
        links, now = self._store.links, self._clock()
        if new.codes == old.codes:
            return links.update(old, new)
        if lost := names_beyond(old, new):
            return links.recode(old, new, leaves=old.tombstone(now, expired=False, of=lost[0]))
        if not (gained := names_beyond(new, old)):
            return links.recode(old, new)
        try:
            holder = last_holder(links, self._lookup, user, gained[0].code, now)
        except Conflict:
            # A parallel edit may have given the code to this very link.
            latest = read_again(links, old.code, old.id)
            if latest and gained[0].code in latest.codes:
                return None
            raise
        if not isinstance(holder, LinkRecord):
            return links.recode(old, new, replaces=holder)
        if holder.id != old.id:
            self.remove([holder], expired=True)
        return None

    def _forget(self, links: Sequence[LinkRecord]) -> None:
        for link in links:
            for code in link.codes:
                self.on_change(code)

    def delete(
        self, user: User, code: str, *, seen: LinkRecord | None = None, dry_run: bool = False
    ) -> str:
        """Return the code of the link that was deleted. The options are those of `update`."""
        while True:
            link = self.record(user, code)
            _require_as_seen(link, seen)
            require_withdrawable(user, link)
            if dry_run or self.remove([link], expired=False):
                return link.code

    def amend(
        self, link: LinkRecord, change: Callable[[LinkRecord], LinkRecord], *, always: bool = False
    ) -> LinkRecord | None:
        """Make a change that is nobody's edit, and that no redirect sees. None if the link is gone.

        With `always` it is written even if it changes nothing.
        """
        while True:
            new = change(link)
            if new == link and not always:
                return link
            if stored := self._store.links.update(link, new):
                return stored
            if (holder := read_again(self._store.links, link.code, link.id)) is None:
                return None
            link = holder

    def remove(self, links: Sequence[LinkRecord], *, expired: bool) -> list[Tombstone]:
        """Replace links with their tombstones, but for those that changed since they were read."""
        tombstones = [link.tombstone(self._clock(), expired=expired) for link in links]
        done = self._store.links.remove(list(zip(links, tombstones, strict=True)))
        self._forget(links)
        self.announce("link.deleted", list(compress(links, done)))
        return list(compress(tombstones, done))

    def remove_all_of(self, owner: int) -> None:
        """Delete a user's links, and the figures that were kept of them as a group."""
        while links := self._store.links.page(LinkFilter(owner), None, MAX_PAGE_SIZE):
            # These go first, because only the links know their tags.
            tags = {tag_key(tag) for link in links for tag in link.tags}
            self._store.ledgers.remove([group_scope(owner, tag) for tag in tags])
            for link in links:
                # It is as much the others' as theirs.
                if link.extras.is_joined:
                    self.amend(link, lambda old: replace(old, owner=ANONYMOUS_ID))
            self.remove([link for link in links if not link.extras.is_joined], expired=False)
        self._store.ledgers.remove([group_scope(owner, None)])

    def describe(self, records: Sequence[LinkRecord]) -> list[Link]:
        """The links with their figures."""
        ledgers = self._store.ledgers.get([record.id for record in records]) if records else {}
        return [self.view(record, ledgers.get(record.id)) for record in records]

    def view(self, record: LinkRecord, ledger: Ledger | None) -> Link:
        ledger = ledger or Ledger(record.id)
        expires_at, its_gate, now = record.expires_at, record.gate, self._clock()
        aim = record.extras.aim or NO_AIM
        return Link(
            code=record.code,
            short_url=self._address.short_url(record.code),
            aliases=list(record.codes[1:]),
            url=record.url,
            title=record.title,
            tags=list(record.tags),
            public=record.public,
            blocked=self._lookup.is_blocked(record),
            flag=record.extras.flag.state if record.extras.flag else None,
            flag_reason=record.extras.flag.reason if record.extras.flag else None,
            mode=record.extras.mode,
            created_at=to_datetime(record.created_at),
            expires_at=None if expires_at is None else to_datetime(expires_at),
            ttl=None if expires_at is None else _seconds_left(expires_at, now),
            state=gate.state(record, now),
            starts_at=None if its_gate.starts_at is None else to_datetime(its_gate.starts_at),
            max_visits=its_gate.max_visits,
            visits_left=its_gate.visits_left,
            disabled=its_gate.disabled,
            fallback_url=its_gate.fallback_url,
            protected=its_gate.password_hash is not None,
            visits=ledger.visits,
            bots=ledger.bots,
            shares=ledger.shares,
            trend=trend(ledger.scores, now),
            recent=ledger.recent_visits(day_number(now, self._zone)),
            forward_query=aim.forward_query,
            forward_path=aim.forward_path,
            template=aim.template,
            redirect_status=aim.redirect_status,
            preview=aim.preview,
            rules=list(aim.rules),
            split=list(aim.split),
        )

    def _aimed(self, user: User, link: LinkRecord, edit: LinkEdit) -> LinkRecord:
        url = with_utm(link.url, edit.utm_changes, self.destination)
        aim = aim_after(link.extras.aim, edit, user, self.destination, self._clock())
        return replace(link, url=url, extras=replace(link.extras, aim=aim))

    def _rank(self, link: LinkRecord) -> None:
        """A link's scores are always kept, so one that is made public enters at its true place."""

        def set_board(ledger: Ledger) -> None:
            ledger.board = Board.LINKS if link.public else Board.NONE

        self._store.ledgers.apply(None, [link.id], set_board)

    def _fallback(self, text: str | None) -> str | None:
        try:
            return None if text is None else self.destination(text)
        except InvalidInput as error:
            raise InvalidInput(f"fallback_url: {error}", "fallback_url") from None

    def _changes(self, edit: LinkEdit) -> dict[str, Any]:
        given = edit.model_fields_set
        changes: dict[str, Any] = {}
        if "url" in given:
            changes["url"] = self.destination(edit.url or "")
        if "title" in given:
            changes["title"] = parse_title(edit.title)
        if "tags" in given:
            changes["tags"] = parse_tags(edit.tags or ())
        if "public" in given:
            changes["public"] = bool(edit.public)
        if given & {"ttl", "expires_at"}:
            changes["expires_at"] = edit.expiry(self._clock())
        return changes


def _require_as_seen(link: LinkRecord, seen: LinkRecord | None) -> None:
    if seen and (link.id, link.version) != (seen.id, seen.version):
        raise Conflict(f"The link {quoted(link.code)} was changed meanwhile.")


def _seconds_left(expires_at: float, now: float) -> int:
    # Stored moments are rounded to the millisecond, which must not add a second here.
    return max(1, math.ceil(expires_at - now - 0.001)) if now < expires_at else 0
