"""What comments and moderation need from a store."""

from collections.abc import Collection
from typing import Protocol

from linklet.models.posts import BanRecord, CommentRecord, Poster, ReportRecord


class CommentStore(Protocol):
    """A link's comments go with it."""

    def add(self, comment: CommentRecord) -> bool:
        """False if the link is gone."""

    def find(self, link_id: int, comment_id: int) -> CommentRecord | None: ...

    def page(self, link_id: int, before: int | None, limit: int) -> list[CommentRecord]:
        """A link's comments that are not hidden, with an id below `before`, highest id first."""

    def discussed(self, link_ids: Collection[int]) -> set[int]:
        """Those of the links that have a comment."""

    def tags(self, link_id: int, but: int) -> set[str]:
        """The tags, as typed, of a link's comments, but for one and those that are hidden."""

    def by_poster(self, poster: Poster, before: int | None, limit: int) -> list[CommentRecord]:
        """Like `page`, on any link and hidden or not."""

    def set_hidden(self, comment: CommentRecord, is_hidden: bool) -> None: ...

    def remove(self, comment: CommentRecord) -> None: ...


class ModerationStore(Protocol):
    def add_report(self, report: ReportRecord) -> None:
        """It takes the place of one with the same id."""

    def reports(self, limit: int) -> list[ReportRecord]:
        """Oldest first."""

    def remove_reports(self, link_id: int, comment_id: int) -> None:
        """Remove the reports of one link or comment."""

    def reports_of(self, link_id: int, comment_id: int, limit: int) -> list[ReportRecord]:
        """Those of one link or comment, oldest first."""

    def erase_quotes_of(self, poster_id: str) -> None:
        """Remove what reports and a ban quote of someone's posts."""

    def add_ban(self, ban: BanRecord) -> None: ...

    def ban(self, poster_id: str) -> BanRecord | None: ...

    def unsettled_bans(self, before: float) -> list[BanRecord]: ...

    def settle_ban(self, poster_id: str) -> bool:
        """False if it has been lifted."""

    def bans(self, limit: int) -> list[BanRecord]:
        """Newest first."""

    def remove_ban(self, client: str) -> bool: ...
