"""Links, their codes, and the indexes that list them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import apsw
import msgspec
from msgspec.structs import replace

from linklet.base.code_schemes import decode
from linklet.base.codes import CodeKind, fold, split_code
from linklet.base.text import tag_key
from linklet.models.account import ANONYMOUS_ID
from linklet.models.events import Event
from linklet.models.link import (
    NO_EXTRAS,
    Extras,
    LinkCode,
    LinkOrTombstone,
    LinkRecord,
    Tombstone,
    UrlParts,
    each_once,
    names_beyond,
)
from linklet.models.search import link_words
from linklet.models.trash import TrashRecord
from linklet.store.protocols import Claim, Expired, LinkFilter
from linklet.store.sqlite.changes import log_change
from linklet.store.sqlite.database import IN_LIST, Database, Row, as_list
from linklet.store.sqlite.events import add_event
from linklet.store.sqlite.link_rows import add_many, link_values
from linklet.store.sqlite.schema import HAS_IMPORT_KEY, IMPORT_KEY, NOTABLE
from linklet.store.sqlite.search import indexed_text, is_quick, match_query
from linklet.store.sqlite.trash import erase_dependents, put_in, take_out

_FEW = 16
_KINDS = tuple(CodeKind)
_COLUMNS = """l.id, l.version, l.owner, l.code, l.kind, l.url, l.created_at, l.expires_at,
              l.title, l.tags, l.public, l.reuse_key, l.origin_key, l.path_key, l.query_key,
              l.extras"""
_TOMBSTONE = "c.link_id, c.last_owner, c.code, c.last_kind, c.ended_at, c.expired, c.free_at"
HOLDERS = f"""
    SELECT {_COLUMNS}, {_TOMBSTONE}
    FROM codes c LEFT JOIN links l ON l.id = c.link_id AND c.ended_at IS NULL"""
_BY_IDS = f"SELECT {_COLUMNS} FROM links l WHERE id IN {IN_LIST}"
_FIND = f"{HOLDERS} WHERE c.code = ?"
_NEW_CODE = "INSERT INTO codes (code, link_id, folded) VALUES (?, ?, ?)"
_HAS_SHORTEST_KEY = f"""{int(CodeKind.SHORTEST)} IN (
    SELECT kind UNION ALL SELECT value ->> 1 FROM json_each(extras, '$.aliases'))"""
_DISCOVERABLE = """
    l.public = 1 AND (l.expires_at IS NULL OR l.expires_at > ?)
    AND coalesce(l.extras ->> '$.gate.starts_at', 0) <= ?
    AND coalesce(l.extras ->> '$.gate.disabled', l.extras ->> '$.gate.max_visits',
                 l.extras ->> '$.gate.password_hash', l.extras ->> '$.gate.banned') IS NULL"""


class SqliteLinks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, claims: Sequence[Claim]) -> list[LinkRecord | None]:
        if len(claims) > _FEW and not any(claim.replaces for claim in claims):
            return add_many(self._database, claims)
        # Words are cut here, so that it does not happen under the write lock.
        work = [(claim, link_words(claim.link)) for claim in claims]
        return self._database.write(lambda db: [_add(db, *item) for item in work])

    def find(self, code: str) -> LinkOrTombstone | None:
        rows = self._database.read(_FIND, (code,))
        return to_holder(rows[0]) if rows else None

    def find_all(self, codes: Collection[str]) -> list[LinkOrTombstone]:
        rows = self._database.read(f"{HOLDERS} WHERE c.code IN {IN_LIST}", (as_list(codes),))
        return each_once(map(to_holder, rows))

    def find_folded(self, folded: str) -> list[LinkOrTombstone]:
        rows = self._database.read(
            f"{HOLDERS} WHERE c.code IN (SELECT code FROM codes WHERE folded = ?)",
            (folded,),
        )
        return [to_holder(row) for row in rows]

    def find_alike(self, codes: Collection[str]) -> list[LinkOrTombstone]:
        rows = self._database.read(
            f"""{HOLDERS} WHERE c.code IN (
                    SELECT value FROM json_each(?) UNION ALL
                    SELECT code FROM codes WHERE folded IN {IN_LIST})""",
            (as_list(codes), as_list([fold(code) for code in codes])),
        )
        return each_once(map(to_holder, rows))

    def imported(self, keys: Collection[str]) -> list[LinkRecord]:
        sql = f"""SELECT {_COLUMNS} FROM links l INDEXED BY links_by_import_key
                  WHERE {IMPORT_KEY} IN {IN_LIST} AND {HAS_IMPORT_KEY}"""
        return [_link(row) for row in self._database.read(sql, (as_list(keys),))]

    def by_ids(self, ids: Collection[int]) -> list[LinkRecord]:
        return [_link(row) for row in self._database.read(_BY_IDS, (as_list(ids),))]

    def notable(self, ids: Collection[int]) -> list[LinkRecord]:
        sql = f"""SELECT {_COLUMNS} FROM links l INDEXED BY notable_links
                  WHERE id IN {IN_LIST} AND ({NOTABLE})"""
        return [_link(row) for row in self._database.read(sql, (as_list(ids),))]

    def reusable(self, keys: Collection[bytes]) -> dict[bytes, LinkRecord]:
        marks = ",".join("?" * len(keys))
        rows = self._database.read(
            f"SELECT {_COLUMNS} FROM links l WHERE reuse_key IN ({marks})", list(keys)
        )
        return {link.reuse_key: link for link in map(_link, rows) if link.reuse_key}

    def page(self, where: LinkFilter, before: int | None, limit: int) -> list[LinkRecord]:
        return self._page(where, before, limit, "<", "DESC")

    def page_after(self, where: LinkFilter, after: int, limit: int) -> list[LinkRecord]:
        return self._page(where, after, limit, ">", "ASC")

    def _page(
        self, where: LinkFilter, start: int | None, limit: int, beyond: str, direction: str
    ) -> list[LinkRecord]:
        # The first table yields ids in order, so a page costs the same however many links match.
        tables, conditions, order = ["links l"], ["TRUE"], "l.id"
        parameters: list[Any] = []
        if where.owner is not None:
            conditions.append("l.owner = ?")
            parameters.append(where.owner)
        if where.client is not None:
            tables[0] += " INDEXED BY links_by_client"
            conditions.append(f"l.owner = {ANONYMOUS_ID} AND l.extras ->> '$.client' = ?")
            parameters.append(where.client)
        is_public = where.public_at is not None
        if is_public:
            conditions.append(_DISCOVERABLE)
            parameters += [where.public_at] * 2
        if is_public and where.tag_key is None and not where.words:
            tables[0] += " INDEXED BY public_links" + ("" if where.owner is None else "_by_owner")
        if where.tag_key is not None:
            tables.insert(0, "link_tags t INDEXED BY public_tags" if is_public else "link_tags t")
            conditions += ["t.public"] if is_public else []
            conditions.append("t.link_id = l.id AND t.tag_key = ?")
            parameters.append(where.tag_key)
            order = "t.link_id"
        if where.words:
            tables.insert(0, "link_words w")
            conditions.append("w.rowid = l.id AND link_words MATCH ?")
            parameters.append(match_query(self._database, where))
            order = "w.rowid"
        if start is not None:
            conditions.append(f"{order} {beyond} ?")
            parameters.append(start)
        rows = self._database.read(
            f"""SELECT {_COLUMNS} FROM {" CROSS JOIN ".join(tables)}
                WHERE {" AND ".join(conditions)} ORDER BY {order} {direction} LIMIT ?""",
            [*parameters, limit],
        )
        return [_link(row) for row in rows]

    def expired(self, where: Expired, limit: int) -> list[LinkRecord]:
        only = ["extras ->> '$.has_default_ttl'"] * where.with_default_ttl
        only += [_HAS_SHORTEST_KEY] * where.with_shortest_key
        rows = self._database.read(
            f"""SELECT {_COLUMNS} FROM links l INDEXED BY links_by_expiry
                WHERE expires_at <= ? AND created_at >= ? AND ({" OR ".join(only) or "TRUE"})
                AND coalesce(extras ->> '$.gate.fallback_url', extras ->> '$.is_kept') IS NULL
                LIMIT ?""",
            (where.at, where.made_since, limit),
        )
        return [_link(row) for row in rows]

    def quick_words(self, words: Sequence[str]) -> list[str]:
        return [word for word in words if is_quick(self._database, word)]

    def free_keys(self, now: float, limit: int, domain: str = "") -> list[Tombstone]:
        while rested := self._database.read(
            """SELECT code, link_id FROM codes INDEXED BY resting_codes
               WHERE free_at <= ? AND free_rank IS NULL LIMIT 1000""",
            (now,),
        ):
            self._database.execute_many(
                "UPDATE codes SET free_rank = ? WHERE code = ? AND link_id = ? AND free_at NOTNULL",
                [(decode(split_code(row[0])[0], "shortest"), *row) for row in rested],
            )
        rows = self._database.read(
            f"""SELECT {_TOMBSTONE} FROM codes c
                WHERE domain = ? AND free_rank IS NOT NULL ORDER BY free_rank LIMIT ?""",
            (domain, limit),
        )
        return [_tombstone(row) for row in rows]

    def update(
        self, old: LinkRecord, new: LinkRecord, event: Event | None = None
    ) -> LinkRecord | None:
        return self.recode(old, new, event=event)

    def recode(
        self,
        old: LinkRecord,
        new: LinkRecord,
        *,
        replaces: Tombstone | None = None,
        leaves: Tombstone | None = None,
        event: Event | None = None,
    ) -> LinkRecord | None:
        new = replace(new, version=old.version + 1)

        def work(db: apsw.Connection) -> LinkRecord | None:
            if db.execute("SELECT version FROM links WHERE id = ?", (old.id,)).get != old.version:
                return None
            for name in names_beyond(new, old):
                if not _take_code(db, new, name, replaces):
                    return None
            if leaves:
                _end_code(db, leaves)
            delete_row(db, old)
            insert_row(db, new, link_words(new))
            for code in new.codes:
                log_change(db, code)
            add_event(db, event, new.id)
            return new

        return self._database.write(work)

    def reindex(self, changes: Sequence[tuple[LinkRecord, LinkRecord]]) -> None:
        def work(db: apsw.Connection) -> None:
            for old, new in changes:
                if delete_row(db, old):
                    insert_row(db, replace(new, version=old.version + 1), link_words(new))

        self._database.write(work)

    def remove(
        self,
        removals: Sequence[tuple[LinkRecord, Tombstone]],
        by: int | None = None,
        events: Sequence[Event] = (),
    ) -> list[bool]:
        by_link = {event.link_id: event for event in events}
        return self._database.write(
            lambda db: [
                _remove(db, link, left, by, by_link.get(link.id)) for link, left in removals
            ]
        )

    def restore(
        self,
        record: TrashRecord,
        link: LinkRecord,
        replaces: Mapping[str, Tombstone],
        event: Event | None = None,
    ) -> LinkRecord | None:
        link = replace(link, version=record.version + 1)

        def work(db: apsw.Connection) -> LinkRecord | None:
            db.execute("SAVEPOINT restoring")
            is_done = take_out(db, record) and all(
                _take_code(db, link, name, replaces.get(name.code)) for name in link.names
            )
            if is_done:
                insert_row(db, link, link_words(link))
                add_event(db, event, link.id)
            db.execute(f"{'' if is_done else 'ROLLBACK TO restoring;'} RELEASE restoring")
            return link if is_done else None

        return self._database.write(work)


def _remove(
    db: apsw.Connection, link: LinkRecord, tombstone: Tombstone, by: int | None, event: Event | None
) -> bool:
    if not delete_row(db, link):
        return False
    for left in link.tombstones(tombstone):
        _end_code(db, left)
    add_event(db, event, link.id)
    if by is None:
        erase_dependents(db, [link.id])
    else:
        put_in(db, TrashRecord.of(link, tombstone.ended_at, by))
    return True


def _take_code(
    db: apsw.Connection, link: LinkRecord, name: LinkCode, replaces: Tombstone | None
) -> bool:
    if is_free := _make_way(db, name, replaces):
        db.execute(_NEW_CODE, (name.code, link.id, _folded(name)))
    return is_free


def _end_code(db: apsw.Connection, left: Tombstone) -> None:
    db.execute(
        """UPDATE codes SET last_owner = ?, last_kind = ?, ended_at = ?, expired = ?, free_at = ?
           WHERE code = ?""",
        (left.owner, left.kind, left.ended_at, left.expired, left.free_at, left.code),
    )
    log_change(db, left.code)


def _add(db: apsw.Connection, claim: Claim, words: list[str]) -> LinkRecord | None:
    link, name = claim.link, claim.link.names[0]
    if not _make_way(db, name, claim.replaces, link.reuse_key):
        return None
    link = replace(link, id=insert_row(db, link, words))
    db.execute(_NEW_CODE, (link.code, link.id, _folded(name)))
    add_event(db, claim.event, link.id)
    return link


def _folded(name: LinkCode) -> str | None:
    return fold(name.code) if name.kind.is_folded else None


def _make_way(
    db: apsw.Connection,
    name: LinkCode,
    replaces: Tombstone | None,
    reuse_key: bytes | None = None,
) -> bool:
    """Whether the code can now be written. If not, nothing has changed."""
    # A code that is claimed again as it was keeps its place among its twins.
    is_as_before = replaces and replaces.code == name.code and replaces.kind.ignores_case
    folded = fold(name.code) if name.kind.ignores_case and not is_as_before else None
    is_held = db.execute(
        """SELECT EXISTS (SELECT 1 FROM codes WHERE code = ?1 AND code IS NOT ?4)
               OR EXISTS (SELECT 1 FROM codes INDEXED BY codes_by_folded
                          WHERE folded = ?2 AND code IS NOT ?4)
               OR EXISTS (SELECT 1 FROM links WHERE reuse_key = ?3)""",
        (name.code, folded, reuse_key, replaces and replaces.code),
    ).get
    if is_held or replaces is None:
        return not is_held
    db.execute(
        "DELETE FROM codes WHERE code = ? AND link_id = ? AND ended_at IS NOT NULL",
        (replaces.code, replaces.link_id),
    )
    return bool(db.changes())


def insert_row(db: apsw.Connection, link: LinkRecord, words: list[str]) -> int:
    db.execute(
        "INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (link.id or None, *link_values(link)),
    )
    link_id = db.last_insert_rowid()
    text = indexed_text(link, words)
    db.execute("INSERT INTO link_words (rowid, words) VALUES (?, ?)", (link_id, text))
    for tag in link.tags:
        db.execute("INSERT INTO link_tags VALUES (?, ?, ?)", (tag_key(tag), link_id, link.public))
    return link_id


def links_by_ids(db: apsw.Connection, ids: Collection[int]) -> list[LinkRecord]:
    return [_link(row) for row in db.execute(_BY_IDS, (as_list(ids),))]


def delete_row(db: apsw.Connection, link: LinkRecord) -> bool:
    db.execute("DELETE FROM links WHERE id = ? AND version = ?", (link.id, link.version))
    if not db.changes():
        return False
    db.execute("DELETE FROM link_words WHERE rowid = ?", (link.id,))
    for tag in link.tags:
        db.execute(
            "DELETE FROM link_tags WHERE tag_key = ? AND link_id = ?", (tag_key(tag), link.id)
        )
    return True


def _link(row: Row) -> LinkRecord:
    link_id, version, owner, code, kind, url, created_at, expires_at, title, tags = row[:10]
    split = None if row[12] is None else UrlParts(row[12 : 14 if row[14] is None else 15], url)
    return LinkRecord(
        link_id,
        version,
        owner,
        code,
        _KINDS[kind],
        "" if split else url,
        created_at,
        expires_at,
        title,
        tuple(tags.split("\n")) if tags else (),
        bool(row[10]),
        row[11],
        split,
        NO_EXTRAS if row[15] is None else msgspec.json.decode(row[15], type=Extras),
    )


def _tombstone(row: Row) -> Tombstone:
    link_id, owner, code, kind, ended_at, expired, free_at = row
    return Tombstone(link_id, owner, code, _KINDS[kind], ended_at, bool(expired), free_at)


def to_code(row: Row) -> str:
    return str(row[18])


def to_holder(row: Row) -> LinkOrTombstone:
    return _tombstone(row[16:]) if row[0] is None else _link(row)
