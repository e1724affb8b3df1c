"""Edit links: every change of their fields and codes goes through one checked path."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from linklet.core import gate
from linklet.core.account import User
from linklet.core.aiming import aim_after, check_aim
from linklet.core.aliases import names_beyond, renamed, with_alias, without_alias
from linklet.core.codes import normalise
from linklet.core.errors import Conflict, blaming
from linklet.core.fetched import without_outdated
from linklet.core.fields import LinkEdit, NewLink
from linklet.core.ledger import Board, Ledger
from linklet.core.lending import after_edit
from linklet.core.link import Link, LinkRecord
from linklet.core.sharing import edited_by
from linklet.core.text import parse_tags, parse_title
from linklet.core.times import Clock, to_millisecond
from linklet.core.utm import with_utm
from linklet.services.claims import last_holder
from linklet.services.hashing import Hasher
from linklet.services.links import Links, require_as_seen
from linklet.services.lookup import Lookup, read_again
from linklet.services.loops import loop_error, looping_url
from linklet.services.versions import Versions
from linklet.settings import Settings
from linklet.store.protocols import Store

_Recode = Callable[[LinkRecord], LinkRecord]


class Editor:
    def __init__(
        self,
        store: Store,
        settings: Settings,
        links: Links,
        lookup: Lookup,
        versions: Versions,
        hasher: Hasher,
        clock: Clock,
    ) -> None:
        self._store = store
        self._default_mode = settings.default_mode
        self._address = settings.address()
        self._links = links
        self._lookup = lookup
        self._versions = versions
        self._hasher = hasher
        self._clock = clock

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

    def overwrite(
        self, user: User, link: LinkRecord, edit: LinkEdit, change: _Recode, *, dry_run: bool
    ) -> None:
        """An import's edit, of which no webhook is told. `change` sets what is checked already."""
        self._edit(user, link.code, edit, change, dry_run=dry_run, is_announced=False)

    def restore(self, user: User, code: str, number: int) -> Link:
        """Go back to a version. That is an edit like any other, and makes a new one."""
        link = self._links.record(user, code)
        return self.update(user, code, self._versions.way_back(link, number))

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

    def _giving(self, change: Callable[[LinkRecord, str], LinkRecord], text: str) -> _Recode:
        """A code that the link has already need not pass for a custom one: it may be generated."""
        known = self._address.code_or_short_url(text)
        return lambda link: change(
            link, known if known in link.codes else self._address.parse_code(known)
        )

    def _edit(
        self,
        user: User,
        code: str,
        edit: LinkEdit,
        recode: _Recode,
        seen: LinkRecord | None = None,
        dry_run: bool = False,
        is_announced: bool = True,
    ) -> Link:
        changes = self._changes(edit)
        if edit.password:
            # Before the hashing, which must not be had for someone else's link.
            self._links.record(user, code)
        gate_changes = self.gate_changes(edit)
        while True:
            old = self._links.record(user, code)
            require_as_seen(old, seen)
            new = self._aimed(user, replace(recode(old), **changes), edit)
            new = without_outdated(old, new, title_is_given="title" in changes)
            new = edited_by(user, old, after_edit(gate.with_gate(new, gate_changes)))
            gate.check_span(new)
            if "mode" in edit.model_fields_set:
                new = replace(new, extras=replace(new.extras, mode=edit.mode or self._default_mode))
            check_aim(new, self._address)
            could_loop = new.destinations != old.destinations or names_beyond(new, old)
            if could_loop and (url := looping_url(self._lookup, self._address, new, self._clock())):
                raise loop_error(new, url, old)
            if dry_run:
                return self._links.view(new, None)
            # An edit that changes nothing is written too: it may be the retry of one whose
            # entry in the change log was lost.
            if new != old:
                new = self._versions.stamped(user, old, replace(new, reuse_key=None))
            if stored := self._save(user, old, new):
                self._links.forget([old])
                self._links.announce(
                    "link.changed", [stored] if is_announced and new != old else []
                )
                if "public" in changes:
                    self._rank(stored)
                return self._links.describe([stored])[0]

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
            self._links.remove([holder], expired=True)
        return None

    def _aimed(self, user: User, link: LinkRecord, edit: LinkEdit) -> LinkRecord:
        url = with_utm(link.url, edit.utm_changes, self._links.destination)
        aim = aim_after(link.extras.aim, edit, user, self._links.destination, self._clock())
        return replace(link, url=url, extras=replace(link.extras, aim=aim))

    def _rank(self, link: LinkRecord) -> None:
        """A link's scores are always kept, so one that is made public enters at its true place."""

        def set_board(ledger: Ledger) -> None:
            ledger.board = Board.LINKS if link.public else Board.NONE

        self._store.ledgers.apply(None, [link.id], set_board)

    def _fallback(self, text: str | None) -> str | None:
        with blaming("fallback_url", "fallback_url"):
            return None if text is None else self._links.destination(text)

    def _changes(self, edit: LinkEdit) -> dict[str, Any]:
        given = edit.model_fields_set
        changes: dict[str, Any] = {}
        if "url" in given:
            changes["url"] = self._links.destination(edit.url or "")
        if "title" in given:
            changes["title"] = parse_title(edit.title)
        if "tags" in given:
            changes["tags"] = parse_tags(edit.tags or ())
        if "public" in given:
            changes["public"] = bool(edit.public)
        if given & {"ttl", "expires_at"}:
            changes["expires_at"] = edit.expiry(self._clock())
        return changes
