"""What comments and moderation need from a store."""

from typing import Protocol

from linklet.core.social import BanRecord, CommentRecord, ReportRecord


class CommentStore(Protocol):
    """A link's comments go with it."""

    def add(self, comment: CommentRecord) -> bool:
        """False if the link is gone."""

    def find(self, link_id: int, comment_id: int) -> CommentRecord | None: ...

    def page(self, link_id: int, before: int | None, limit: int) -> list[CommentRecord]:
        """A link's comments with an id below `before`, highest id first."""

    def tags(self, link_id: int, but: int) -> set[str]:
        """The tags, as typed, of all of a link's comments but one."""

    def by_author(self, author: int, limit: int) -> list[CommentRecord]:
        """Some of an account's comments."""

    def remove(self, comment: CommentRecord) -> None: ...


class ModerationStore(Protocol):
    def add_report(self, report: ReportRecord) -> None:
        """It takes the place of one with the same id."""

    def reports(self, limit: int) -> list[ReportRecord]:
        """Oldest first."""

    def remove_reports(self, link_id: int, comment_id: int) -> None:
        """Remove the reports of one link or comment."""

    def is_reported(self, link_id: int, comment_id: int) -> bool: ...

    def add_ban(self, ban: BanRecord) -> None: ...

    def is_banned(self, client: str) -> bool: ...

    def bans(self, limit: int) -> list[BanRecord]:
        """Newest first."""

    def remove_ban(self, client: str) -> bool: ...
