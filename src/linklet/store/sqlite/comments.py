"""Comments."""

from collections.abc import Collection

import msgspec
from msgspec.structs import astuple

from linklet.models.account import ANONYMOUS_ID
from linklet.models.posts import CommentRecord, Poster
from linklet.store.sqlite.database import IN_LIST, Database, Row, as_list


class SqliteComments:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, comment: CommentRecord) -> bool:
        sql = """INSERT INTO comments SELECT ?1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?
                 WHERE EXISTS (SELECT 1 FROM links WHERE id = ?1) RETURNING 1"""
        row = (*astuple(comment)[:-2], as_list(comment.tags), comment.is_hidden)
        return bool(self._database.execute(sql, row))

    def find(self, link_id: int, comment_id: int) -> CommentRecord | None:
        return next(iter(self._select("link_id = ? AND id = ?", link_id, comment_id)), None)

    def page(self, link_id: int, before: int | None, limit: int) -> list[CommentRecord]:
        where = "link_id = ? AND id < ? AND NOT is_hidden ORDER BY id DESC LIMIT ?"
        return self._select(where, link_id, before or 2**63 - 1, limit)

    def tags(self, link_id: int, but: int) -> set[str]:
        sql = """SELECT DISTINCT value FROM comments c, json_each(tags)
                 WHERE link_id = ? AND c.id != ? AND NOT is_hidden"""
        return {tag for (tag,) in self._database.read(sql, (link_id, but))}

    def discussed(self, link_ids: Collection[int]) -> set[int]:
        sql = f"SELECT DISTINCT link_id FROM comments WHERE link_id IN {IN_LIST}"
        return {link_id for (link_id,) in self._database.read(sql, (as_list(link_ids),))}

    def by_poster(self, poster: Poster, before: int | None, limit: int) -> list[CommentRecord]:
        is_guest = poster.user_id == ANONYMOUS_ID
        whose = f"author = {ANONYMOUS_ID} AND client = ?" if is_guest else "author = ?"
        return self._select(
            f"{whose} AND id < ? ORDER BY id DESC LIMIT ?",
            *(poster.client if is_guest else poster.user_id, before or 2**63 - 1, limit),
        )

    def set_hidden(self, comment: CommentRecord, is_hidden: bool) -> None:
        sql = "UPDATE comments SET is_hidden = ? WHERE id = ?"
        self._database.execute(sql, (is_hidden, comment.id))

    def remove(self, comment: CommentRecord) -> None:
        sql = "DELETE FROM comments WHERE link_id = ? AND id = ?"
        self._database.execute(sql, (comment.link_id, comment.id))

    def _select(self, where: str, *parameters: object) -> list[CommentRecord]:
        rows = self._database.read(f"SELECT * FROM comments WHERE {where}", parameters)
        return [_comment(row) for row in rows]


def _comment(row: Row) -> CommentRecord:
    fields = dict(zip(CommentRecord.__struct_fields__, row, strict=True))
    fields["tags"] = msgspec.json.decode(fields["tags"])
    return msgspec.convert(fields, CommentRecord, strict=False)
