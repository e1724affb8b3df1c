"""Comments, abuse reports and bans."""

from collections.abc import Callable, Collection

from linklet.models.account import ANONYMOUS_ID
from linklet.models.posts import BanRecord, CommentRecord, Poster, ReportRecord
from linklet.store.entities.links import ExistingLinks
from linklet.store.record_types import BANS, COMMENTS, REPORTS
from linklet.store.records import Is, Tables, Where, below

# `!= True` and not `False`, because a MongoDB document of store format 1 lacks the field.
_SHOWN: Where = {"is_hidden": Is("!=", True)}


class CommentStore:
    """MongoDB shards comments by link, so each query names the link where it can."""

    def __init__(self, tables: Tables, existing_links: ExistingLinks) -> None:
        self._tables = tables
        self._comments = tables.of(COMMENTS)
        self._existing_links = existing_links

    def add(self, comment: CommentRecord) -> bool:
        """Store a comment. Return False if its link is gone."""

        def work() -> bool:
            self._comments.insert(comment)
            # Check after the insert, or a parallel removal of the link could miss the comment.
            if self._existing_links([comment.link_id]):
                return True
            self.remove(comment)
            return False

        return self._tables.atomically(work)

    def find(self, link_id: int, comment_id: int) -> CommentRecord | None:
        return self._comments.get({"link_id": link_id, "id": comment_id})

    def page(self, link_id: int, before: int | None, limit: int) -> list[CommentRecord]:
        """A link's comments that are not hidden, with an id below `before`, highest id first."""
        where = {"link_id": link_id, "id": below(before), **_SHOWN}
        return self._comments.page(where, ["-id"], limit)

    def discussed(self, link_ids: Collection[int]) -> set[int]:
        """Return the ids, among these, of the links that have a comment."""
        return self._comments.distinct("link_id", {"link_id": Is("in", link_ids)})

    def tags(self, link_id: int, but: int) -> set[str]:
        """The tags, as typed, of a link's shown comments other than the comment `but`."""
        return self._comments.distinct("tags", {"link_id": link_id, "id": Is("!=", but), **_SHOWN})

    def by_poster(self, poster: Poster, before: int | None, limit: int) -> list[CommentRecord]:
        """Like `page`, but one poster's comments on any link, hidden or not."""
        client = {"client": poster.client} if poster.user_id == ANONYMOUS_ID else {}
        where = {"author": poster.user_id, "id": below(before), **client}
        return self._comments.page(where, ["-id"], limit)

    def set_hidden(self, comment: CommentRecord, is_hidden: bool) -> None:
        self._comments.update({"link_id": comment.link_id, "id": comment.id}, is_hidden=is_hidden)

    def remove(self, comment: CommentRecord) -> None:
        self._comments.delete({"link_id": comment.link_id, "id": comment.id})


class ModerationStore:
    def __init__(self, tables: Tables, note_erasure: Callable[[], None]) -> None:
        self._tables = tables
        self._reports = tables.of(REPORTS)
        self._bans = tables.of(BANS)
        self._note_erasure = note_erasure

    def add_report(self, report: ReportRecord) -> None:
        """Store a report in place of any with the same id."""
        self._reports.write([report])

    def reports(self, limit: int) -> list[ReportRecord]:
        """Oldest first."""
        return self._reports.page({}, ["created_at"], limit)

    def reports_of(self, link_id: int, comment_id: int, limit: int) -> list[ReportRecord]:
        """The reports of one comment, or with comment 0 of the link itself. Oldest first."""
        where = {"link_id": link_id, "comment_id": comment_id}
        return self._reports.page(where, ["created_at"], limit)

    def remove_reports(self, link_id: int, comment_id: int) -> None:
        self._reports.delete({"link_id": link_id, "comment_id": comment_id})

    def erase_quotes_of(self, poster_id: str) -> None:
        """Remove what reports and a ban quote of someone's posts."""

        def work() -> None:
            self._reports.update({"poster": poster_id}, evidence="")
            self._bans.update({"client": poster_id}, cause="")
            self._note_erasure()

        self._tables.atomically(work)

    def add_ban(self, ban: BanRecord) -> None:
        self._bans.write([ban])

    def ban(self, poster_id: str) -> BanRecord | None:
        return self._bans.get({"client": poster_id})

    def unsettled_bans(self, before: float) -> list[BanRecord]:
        return self._bans.page({"is_settled": False, "created_at": Is("<=", before)})

    def settle_ban(self, poster_id: str) -> bool:
        """Record that all of a banned poster's posts are hidden. False if the ban was lifted."""
        return bool(self._bans.update({"client": poster_id}, is_settled=True))

    def bans(self, limit: int) -> list[BanRecord]:
        """Newest first."""
        return self._bans.page({}, ["-created_at"], limit)

    def remove_ban(self, poster_id: str) -> bool:
        return bool(self._bans.delete({"client": poster_id}))
