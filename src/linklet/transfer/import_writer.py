"""Give imported drafts their places: a new link, the one that is there already, or a refusal.

Nothing is remembered between runs but the links themselves. A link and its clicks are one write,
so whenever a run is cut short, the next finds each row either done or not begun. Only aliases come
in further writes, and a link that lacks some is given them.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from linklet.accounts.policy import may_manage
from linklet.base.codes import CodeKind, fold
from linklet.base.errors import CodesExhausted, Conflict, LinkletError, StoreError, quoted
from linklet.links.codes.aliases import with_alias
from linklet.links.codes.generators import CodeGenerator
from linklet.links.editor import Editor
from linklet.links.fields import LinkEdit
from linklet.links.links import Links
from linklet.links.lookup import Lookup
from linklet.links.loops import loop_error, looping_url
from linklet.models.account import Actor
from linklet.models.link import LinkCode, LinkOrTombstone, LinkRecord, Tombstone
from linklet.settings import Settings
from linklet.store.dry_run import ImportTarget
from linklet.store.protocols import Claim
from linklet.transfer.import_drafts import Draft
from linklet.transfer.overwriting import overwritten

NO_CODE = "/"
"""Starts what a dry run puts in place of a generated code. No real one has it."""

_MAX_ROUNDS = 100
_MAX_BESIDE = 10_000


class _Held:
    """Who has the codes that a round asks for, and their other spellings."""

    def __init__(self, holders: Iterable[LinkOrTombstone]) -> None:
        self.exact: dict[str, LinkOrTombstone] = {}
        self.folded: dict[str, tuple[str, LinkOrTombstone]] = {}
        for holder in holders:
            self.add(holder)

    def add(self, holder: LinkOrTombstone) -> None:
        names = holder.names if isinstance(holder, LinkRecord) else [holder]
        for name in names:
            self.exact[name.code] = holder
            if name.kind.ignores_case:
                self.folded[fold(name.code)] = name.code, holder


class _Ids:
    """A set of link ids at a bit each, since they lie close together."""

    def __init__(self) -> None:
        self._blocks: defaultdict[int, int] = defaultdict(int)

    def add(self, link_id: int) -> None:
        self._blocks[link_id >> 10] |= 1 << (link_id & 1023)

    def __contains__(self, link_id: int) -> bool:
        return bool(self._blocks.get(link_id >> 10, 0) >> (link_id & 1023) & 1)


class ImportWriter:
    """Serves one import. In a dry run, `links` is a rehearsal that changes nothing."""

    def __init__(
        self,
        describing: Links,
        lookup: Lookup,
        editor: Editor,
        generator: CodeGenerator,
        settings: Settings,
        links: ImportTarget,
        user: Actor,
        now: float,
        *,
        overwrite: bool,
        dry_run: bool,
    ) -> None:
        self._describe = describing.describe
        self._lookup = lookup
        self._editor = editor
        self._generator = generator
        self._code_length = settings.code_length
        self._address = settings.address()
        self._own_host = re.compile("|".join(map(re.escape, self._address.domain_names)))
        self._links = links
        self._user = user
        self._now = now
        self._overwrites = overwrite
        self._is_dry = dry_run
        # The links of earlier rows, which a later one must not overwrite.
        self._met = _Ids()
        # The new links that lead to this site, and that `lookup` cannot see yet.
        self._beside: dict[str, LinkRecord] = {}

    def place(self, drafts: Sequence[Draft]) -> None:
        """Give each its outcome, and its link as stored. Only a failure of the store is raised."""
        for waiting in _rounds([draft for draft in drafts if draft.codes]):
            self._place_coded(waiting)
        for attempt, waiting in enumerate(_rounds([draft for draft in drafts if not draft.codes])):
            self._place_codeless(waiting, attempt)
        if not self._is_dry or len(self._beside) > _MAX_BESIDE:
            self._beside.clear()

    def _place_coded(self, drafts: list[Draft]) -> None:
        held = _Held(self._links.find_alike([code for one in drafts for code in one.codes]))
        tried: list[tuple[Draft, Claim]] = []
        asked: set[str] = set()
        for draft in drafts:
            if not asked.isdisjoint(draft.codes):
                continue
            link = draft.link
            folded = fold(link.code)
            is_free = link.code not in held.exact and folded not in held.folded
            try:
                if is_free and len(draft.codes) == 1:
                    self._refuse_loop(link)
                    claim: Claim | None = Claim(link)
                else:
                    claim = self._claim(draft, held)
                if claim:
                    tried.append((draft, claim))
                    asked.update(draft.codes)
                    held.folded.setdefault(folded, (link.code, link))
                elif len(draft.codes) > 1 and draft.outcome != "deleted":
                    held.add(draft.link)
            except StoreError:
                raise
            except LinkletError as error:
                draft.fail(error)
        self._add(tried)

    def _claim(self, draft: Draft, held: _Held) -> Claim | None:
        """None for a row whose link is there already or was deleted, which is then dealt with."""
        link = held.exact.get(draft.codes[0])
        if isinstance(link, Tombstone) and self._stays_deleted(draft, link):
            draft.outcome = "deleted"
            return None
        if isinstance(link, LinkRecord) and may_manage(self._user, link.owner):
            missing = [code for code in draft.codes if code not in link.codes]
            for code in missing:
                self._name(code, held)
            self._meet(draft, link)
            self._add_aliases(draft, missing)
            return None
        names = [self._name(code, held) for code in draft.codes]
        name, replaces = names[0]
        new = draft.link if name.kind is draft.link.kind else replace(draft.link, kind=name.kind)
        self._refuse_loop(new, [alias for alias, _ in names[1:]])
        return Claim(new, replaces)

    def _stays_deleted(self, draft: Draft, left: Tombstone) -> bool:
        """An old export must not undo a deletion. A row that was made since is another link."""
        made = draft.row.created_at
        is_newer = made is not None and made > left.ended_at
        return not (self._overwrites or is_newer) and may_manage(self._user, left.owner)

    def _name(self, code: str, held: _Held) -> tuple[LinkCode, Tombstone | None]:
        """How the user can have a code, and what must make way. Raises Conflict."""
        holder = held.exact.get(code)
        if isinstance(holder, LinkRecord):
            is_met = holder.id in self._met
            raise _repeated(code) if is_met else Conflict(f"The code {quoted(code)} is taken.")
        if holder and not self._may_follow(holder):
            raise Conflict(f"The code {quoted(code)} was used by someone else's link.")
        twin, its_holder = held.folded.get(fold(code), (code, None))
        if its_holder is None or twin == code:
            return LinkCode(code, CodeKind.CUSTOM), holder
        # A twin takes the visitors who would have reached the other code by retyping it.
        if holder is None and not may_manage(self._user, its_holder.owner):
            raise Conflict(f"The code {quoted(code)} is taken by {quoted(twin)}.")
        return LinkCode(code, CodeKind.TWIN), holder

    def _may_follow(self, left: Tombstone) -> bool:
        return may_manage(self._user, left.owner) or self._lookup.is_free(left, self._now)

    def _place_codeless(self, drafts: list[Draft], attempt: int) -> None:
        keys = [draft.link.extras.import_key for draft in drafts]
        known = {link.extras.import_key: link for link in self._links.imported(keys)}
        first: dict[str, Draft] = {}
        for draft, key in zip(drafts, keys, strict=True):
            if key not in known:
                first.setdefault(key, draft)
                continue
            try:
                self._meet(draft, known[key])
            except StoreError:
                raise
            except LinkletError as error:
                draft.fail(error)
        links = [draft.link for draft in first.values()]
        if self._is_dry:
            # A counter must not move.
            claims = [Claim(replace(one, code=NO_CODE + one.extras.import_key)) for one in links]
        else:
            claims = self._generator.propose(links, attempt) if links else []
        tried = []
        for draft, claim in zip(first.values(), claims, strict=False):
            try:
                self._refuse_loop(claim.link)
            except StoreError:
                raise
            except LinkletError as error:
                draft.fail(error)
            else:
                if not self._address.hides(claim.link.code):
                    tried.append((draft, claim))
        for draft in list(first.values())[len(claims) :]:
            draft.fail(CodesExhausted.at(self._code_length))
        self._add(tried)
        if not self._is_dry and (lost := [claim for one, claim in tried if one.outcome is None]):
            self._generator.take_back(lost)

    def _add(self, tried: list[tuple[Draft, Claim]]) -> None:
        stored = self._links.add([claim for _, claim in tried]) if tried else []
        for (draft, _), link in zip(tried, stored, strict=True):
            if link is None:
                continue
            draft.link, draft.outcome = link, "created"
            self._met.add(link.id)
            if len(draft.codes) > 1:
                try:
                    self._add_aliases(draft, draft.codes[1:])
                except Conflict as error:
                    draft.fail(f"The link is in, but not all its aliases. {error}")

    def _meet(self, draft: Draft, link: LinkRecord) -> None:
        """Leave a link as it is, or overwrite it. Raises Conflict if the row is another link."""
        is_met, given = link.id in self._met, set()
        if self._overwrites and not is_met:
            given = self._to_overwrite(draft, link)
        elif draft.codes and link.url != draft.link.url:
            if is_met:
                raise _repeated(draft.codes[0])
            raise Conflict(
                f"The code {quoted(draft.codes[0])} is here already, with another destination. "
                "Change the code, or ask to overwrite."
            )
        new = link
        if given and (new := overwritten(link, draft.link, given)) != link:
            # The editor must know of these two to keep a title, and to rank the link.
            told = {name: getattr(new, name) for name in given & {"title", "public"}}
            source = draft.link
            self._editor.overwrite(
                self._user,
                link,
                LinkEdit.parse(told),
                lambda latest: overwritten(latest, source, given),
                dry_run=self._is_dry,
            )
            if self._is_dry:
                new = self._links.recode(link, new) or new
        self._met.add(new.id)
        draft.link, draft.outcome = new, "existing" if new == link else "overwritten"

    def _to_overwrite(self, draft: Draft, link: LinkRecord) -> set[str]:
        given = draft.given | {"url"}
        return given - {"imported_visits"} if self._has_counted(draft, link) else given

    def _has_counted(self, draft: Draft, link: LinkRecord) -> bool:
        """Whether a row's further clicks are visits that were counted here, as in an export."""
        row, imported = draft.row, link.extras.imported_visits
        return (
            row.clicks > imported
            and row.created_at is not None
            and abs(row.created_at - link.created_at) < 1
            and row.clicks <= self._describe([link])[0].visits
        )

    def _add_aliases(self, draft: Draft, codes: Sequence[str]) -> None:
        for code in codes:
            for _ in range(_MAX_ROUNDS):
                if self._add_alias(draft, code):
                    break

    def _add_alias(self, draft: Draft, code: str) -> bool:
        """False if it lost to a parallel change, and must be tried again."""
        held = _Held(self._links.find_alike([draft.link.code, code]))
        link = held.exact.get(draft.link.code)
        if not isinstance(link, LinkRecord) or link.id != draft.link.id:
            raise Conflict(f"The link {quoted(draft.link.code)} was deleted meanwhile.")
        if code in link.codes:
            return True
        name, replaces = self._name(code, held)
        # Someone has taken this alias off the link since an earlier run.
        if replaces and replaces.link_id == link.id and not self._overwrites:
            return True
        new = with_alias(link, code, name.kind)
        self._refuse_loop(new)
        if stored := self._links.recode(link, new, replaces=replaces):
            draft.link = stored
            self._met.add(stored.id)
        return stored is not None

    def _refuse_loop(self, link: LinkRecord, aliases: Sequence[LinkCode] = ()) -> None:
        urls = (
            " ".join(link.destinations)
            if link.extras.redirect_options or link.extras.restrictions
            else link.url
        )
        if not self._own_host.search(urls):
            return
        if aliases:
            link = replace(link, extras=replace(link.extras, aliases=tuple(aliases)))
        if url := looping_url(self._lookup, self._address, link, self._now, self._beside):
            raise loop_error(link, url)
        for code in link.codes:
            self._beside.setdefault(fold(code), link)


def _rounds(drafts: list[Draft]) -> Iterator[list[Draft]]:
    """A claim can lose to a parallel one, or wait for an earlier row. The next round sees why."""
    for _ in range(_MAX_ROUNDS):
        if not drafts:
            return
        yield drafts
        drafts = [draft for draft in drafts if draft.outcome is None]
    for draft in drafts:
        draft.fail("The code could not be claimed, as others kept changing it. Try again.")


def _repeated(code: str) -> Conflict:
    return Conflict(f"An earlier row has the code {quoted(code)} for another link.")
