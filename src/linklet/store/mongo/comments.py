"""Comments. They are sharded by link, so a panel reads from one shard."""

from linklet.core.social import CommentRecord
from linklet.store.mongo.database import Database, Document, guarded
from linklet.store.mongo.records import to_document, to_record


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
        found = self._comments.find({"link_id": link_id, "_id": {"$lt": before or 2**63 - 1}})
        return [_comment(one) for one in found.sort("_id", -1).limit(limit)]

    @guarded
    def tags(self, link_id: int, but: int) -> set[str]:
        return set(self._comments.distinct("tags", {"link_id": link_id, "_id": {"$ne": but}}))

    @guarded
    def by_author(self, author: int, limit: int) -> list[CommentRecord]:
        return [_comment(one) for one in self._comments.find({"author": author}).limit(limit)]

    @guarded
    def remove(self, comment: CommentRecord) -> None:
        self._comments.delete_one({"link_id": comment.link_id, "_id": comment.id})


def _comment(document: Document) -> CommentRecord:
    return to_record(document, CommentRecord)
