"""Counts of links and tags, and pages by number."""

from typing import Any

from linklet.models.link_query import Selection, TagUse
from linklet.store.protocols import LinkFilter
from linklet.store.sqlite.database import IN_LIST, Database, as_list
from linklet.store.sqlite.schema import IMPORTED_VISITS
from linklet.store.sqlite.search import match_query
from linklet.store.url_parts import part_key, split_url

# With this many of an owner's links, walking all by age finds a page sooner than sorting theirs.
_MANY = 20_000
_TAGGED = f"SELECT link_id FROM link_tags WHERE tag_key IN {IN_LIST}"
_USED_UP = "extras ->> '$.gate.max_visits' <= coalesce(extras ->> '$.gate.used', 0)"


class SqliteLinkQuery:
    def __init__(self, database: Database) -> None:
        self._database = database

    def count(self, where: Selection, limit: int | None = None) -> int:
        clause, values = self._clause(where)
        links = f"links {clause}"
        if limit is not None:
            links, values = f"(SELECT 1 FROM {links} LIMIT ?)", [*values, limit]
        return int(self._database.read(f"SELECT count(*) FROM {links}", values)[0][0])

    def ids(self, where: Selection, limit: int) -> list[int]:
        clause, values = self._clause(where)
        rows = self._database.read(f"SELECT id FROM links {clause} LIMIT ?", [*values, limit])
        return [id_ for (id_,) in rows]

    def ids_by_age(self, where: Selection, places: range, *, newest_first: bool) -> list[int]:
        clause, values = self._clause(where)
        only_owner = where.owner is not None and not (where.words or where.tags)
        walks = only_owner and self.count(Selection(owner=where.owner), _MANY) == _MANY
        way = "DESC" if newest_first else "ASC"
        rows = self._database.read(
            f"""SELECT id FROM links {"INDEXED BY links_by_age" if walks else ""} {clause}
                ORDER BY created_at {way}, id {way} LIMIT ? OFFSET ?""",
            [*values, len(places), places.start],
        )
        return [id_ for (id_,) in rows]

    def imported_visits(self, owner: int | None) -> int:
        [(visits,)] = self._database.read(
            f"""SELECT total({IMPORTED_VISITS}) FROM links INDEXED BY imported_visits
                WHERE {IMPORTED_VISITS} IS NOT NULL {"" if owner is None else "AND owner = ?"}""",
            [] if owner is None else [owner],
        )
        return int(visits)

    def tags(self, owner: int | None, containing: str, limit: int) -> list[TagUse]:
        owned = "" if owner is None else "AND +link_id IN (SELECT id FROM links WHERE owner = ?3)"
        rows = self._database.read(
            f"""SELECT tag_key, count(*), max(link_id) FROM link_tags
                WHERE (?1 = '' OR instr(tag_key, ?1)) {owned}
                GROUP BY tag_key ORDER BY tag_key LIMIT ?2""",
            [containing, limit, *([] if owner is None else [owner])],
        )
        return [TagUse(*row) for row in rows]

    def _clause(self, where: Selection) -> tuple[str, list[Any]]:
        conditions: list[str] = []
        values: list[Any] = []

        def require(condition: str, *given: object) -> None:
            conditions.append(condition)
            values.extend(given)

        if where.words:
            words = match_query(self._database, LinkFilter(where.owner, words=where.words))
            require("id IN (SELECT rowid FROM link_words WHERE link_words MATCH ?)", words)
        for sign, keys, needs_all in (
            ("IN", where.tags, where.all_tags),
            ("NOT IN", where.excluded, where.all_excluded),
        ):
            if keys:
                each = f" GROUP BY link_id HAVING count(*) = {len(set(keys))}" if needs_all else ""
                require(f"id {sign} ({_TAGGED}{each})", as_list(keys))
        if where.url is not None:
            parts, layout = split_url(where.url)
            require(
                """iif(origin_key IS NULL, url = ?,
                       (url, origin_key, path_key, query_key) IS (?, ?, ?, ?))""",
                *(where.url, layout, *map(part_key, parts), None)[:5],
            )
        if where.not_used_up:
            require(f"({_USED_UP}) IS NOT TRUE")
        for condition, value in (
            ("owner = ?", where.owner),
            ("substr(code, instr(code || '@', '@') + 1) = ?", where.domain),
            ("created_at >= ?", where.created_from),
            ("created_at < ?", where.created_before),
            ("id NOT IN (SELECT id FROM links WHERE expires_at <= ?)", where.unexpired_at),
        ):
            if value is not None:
                require(condition, value)
        return f"WHERE {' AND '.join(conditions)}" if conditions else "", values
