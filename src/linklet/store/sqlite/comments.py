"""Comments."""

from typing import Any

import msgspec
from msgspec.structs import astuple

from linklet.core.social import CommentRecord
from linklet.store.sqlite.database import Database, Row, as_list


class SqliteComments:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, comment: CommentRecord) -> bool:
        sql = """INSERT INTO comments SELECT ?1, ?, ?, ?, ?, ?, ?, ?, ?, ?
                 WHERE EXISTS (SELECT 1 FROM links WHERE id = ?1) RETURNING 1"""
        return bool(self._database.execute(sql, (*astuple(comment)[:-1], as_list(comment.tags))))

    def find(self, link_id: int, comment_id: int) -> CommentRecord | None:
        return next(iter(self._select("link_id = ? AND id = ?", link_id, comment_id)), None)

    def page(self, link_id: int, before: int | None, limit: int) -> list[CommentRecord]:
        where = "link_id = ? AND id < ? ORDER BY id DESC LIMIT ?"
        return self._select(where, link_id, before or 2**63 - 1, limit)

    def tags(self, link_id: int, but: int) -> set[str]:
        sql = """SELECT DISTINCT value FROM comments c, json_each(tags)
                 WHERE link_id = ? AND c.id != ?"""
        return {tag for (tag,) in self._database.read(sql, (link_id, but))}

    def by_author(self, author: int, limit: int) -> list[CommentRecord]:
        return self._select("author = ? LIMIT ?", author, limit)

    def remove(self, comment: CommentRecord) -> None:
        sql = "DELETE FROM comments WHERE link_id = ? AND id = ?"
        self._database.execute(sql, (comment.link_id, comment.id))

    def _select(self, where: str, *parameters: object) -> list[CommentRecord]:
        rows = self._database.read(f"SELECT * FROM comments WHERE {where}", parameters)
        return [_comment(row) for row in rows]


def _comment(row: Row) -> CommentRecord:
    *fields, is_registered, text, tags = row
    values: list[Any] = [*fields, bool(is_registered), text, tuple(msgspec.json.decode(tags))]
    return CommentRecord(*values)
