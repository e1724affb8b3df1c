"""Comments. They are sharded by link, so a panel reads from one shard."""

from collections.abc import Collection

from linklet.models.account import ANONYMOUS_ID
from linklet.models.posts import CommentRecord, Poster
from linklet.store.mongo.database import Database, Document, guarded
from linklet.store.mongo.records import to_document, to_record

_SHOWN = {"is_hidden": {"$ne": True}}


class MongoComments:
    def __init__(self, db: Database) -> None:
        self._comments = db.comments
        self._links = db.links

    @guarded
    def add(self, comment: CommentRecord) -> bool:
        self._comments.insert_one(to_document(comment))
        # Checked afterwards, so that either this or the link's removal sees the other.
        if self._links.find_one({"id": comment.link_id}, ["_id"]):
            return True
        self.remove(comment)
        return False

    @guarded
    def find(self, link_id: int, comment_id: int) -> CommentRecord | None:
        document = self._comments.find_one({"link_id": link_id, "_id": comment_id})
        return None if document is None else _comment(document)

    @guarded
    def page(self, link_id: int, before: int | None, limit: int) -> list[CommentRecord]:
        return self._page({"link_id": link_id, **_SHOWN}, before, limit)

    @guarded
    def discussed(self, link_ids: Collection[int]) -> set[int]:
        return set(self._comments.distinct("link_id", {"link_id": {"$in": list(link_ids)}}))

    @guarded
    def tags(self, link_id: int, but: int) -> set[str]:
        return set(
            self._comments.distinct("tags", {"link_id": link_id, "_id": {"$ne": but}, **_SHOWN})
        )

    @guarded
    def by_poster(self, poster: Poster, before: int | None, limit: int) -> list[CommentRecord]:
        client = {"client": poster.client} if poster.user_id == ANONYMOUS_ID else {}
        return self._page({"author": poster.user_id, **client}, before, limit)

    @guarded
    def set_hidden(self, comment: CommentRecord, is_hidden: bool) -> None:
        this = {"link_id": comment.link_id, "_id": comment.id}
        self._comments.update_one(this, {"$set": {"is_hidden": is_hidden}})

    @guarded
    def remove(self, comment: CommentRecord) -> None:
        self._comments.delete_one({"link_id": comment.link_id, "_id": comment.id})

    def _page(self, where: Document, before: int | None, limit: int) -> list[CommentRecord]:
        found = self._comments.find({**where, "_id": {"$lt": before or 2**63 - 1}})
        return [_comment(one) for one in found.sort("_id", -1).limit(limit)]


def _comment(document: Document) -> CommentRecord:
    return to_record(document, CommentRecord)
