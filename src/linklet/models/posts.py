"""Comments, reports and bans as they are stored."""

import re
from typing import Self

from msgspec import Struct

from linklet.models.account import ANONYMOUS_ID
from linklet.models.link import LinkRecord


class CommentRecord(Struct, frozen=True, gc=False):
    link_id: int
    id: int
    created_at: float
    # The account that wrote it, whatever `name` it shows. A guest has `browser` and `client`.
    author: int
    browser: str
    client: str
    name: str | None
    # Whether `name` is that of the author's account.
    is_registered: bool
    text: str
    tags: tuple[str, ...]
    # Its author is banned.
    is_hidden: bool = False


class Poster(Struct, frozen=True):
    """Who made a link or comment: an account, or a guest known by the hash of their address."""

    user_id: int
    client: str = ""

    @classmethod
    def of(cls, post: LinkRecord | CommentRecord) -> Self:
        if isinstance(post, LinkRecord):
            user_id, client = post.owner, post.extras.client
        else:
            user_id, client = post.author, post.client
        return cls(user_id, client if user_id == ANONYMOUS_ID else "")

    @classmethod
    def from_id(cls, poster_id: str) -> Self:
        account = re.fullmatch(r"user-([0-9]{1,16})", poster_id)
        return cls(int(account[1])) if account else cls(ANONYMOUS_ID, poster_id)

    @property
    def id(self) -> str:
        """The id that bans and reports store. Empty for a guest whose client is unknown."""
        return self.client if self.user_id == ANONYMOUS_ID else f"user-{self.user_id}"


class Evidence(Struct, frozen=True):
    """A post as it was when it was reported."""

    destinations: list[str]
    comment: CommentRecord | None = None


class ReportRecord(Struct, frozen=True, gc=False):
    """One person's report of a link, or of one of its comments. It outlives the post."""

    id: str
    link_id: int
    comment_id: int
    created_at: float
    reason: str
    # A Poster's id.
    poster: str = ""
    code: str = ""
    # Evidence as JSON. Empty once the post is erased, and in a report of format 1.
    evidence: str = ""


class BanRecord(Struct, frozen=True, gc=False):
    """A banned poster. `cause` reminds an admin of the post, until that link is erased."""

    # A Poster's id.
    client: str
    created_at: float
    cause: str
    link_id: int = 0
    # False until the collector has also hidden any posts that raced with the ban.
    is_settled: bool = True
    # The account was disabled before the ban, so lifting the ban does not enable it.
    was_disabled: bool = False
