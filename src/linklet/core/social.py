"""Comments, reports and bans as stored, and the public side of a site as callers see it."""

import re
from datetime import datetime
from typing import Literal, Self

from msgspec import Struct
from pydantic import Field

from linklet.core.account import ANONYMOUS_ID
from linklet.core.box import Action
from linklet.core.figures import PublicLink
from linklet.core.link import Link, LinkRecord, Mode, State
from linklet.core.model import Model


class CommentRecord(Struct, frozen=True, gc=False):
    link_id: int
    id: int
    created_at: float
    # The account that wrote it, whatever name it is under; or else a guest's browser and client.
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
    """Who made a link or comment: an account, or else the client of a guest."""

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
        """Empty if nobody is known."""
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
    # False until the collector has stopped the posts that were on their way during the ban.
    is_settled: bool = True


class Comment(Model):
    id: int
    name: str | None = Field(description="Null for an anonymous comment.")
    registered: bool = Field(description="Whether the name is that of the writer's account.")
    text: str
    tags: list[str]
    created_at: datetime
    can_delete: bool


class CommentPage(Model):
    items: list[Comment]
    next_cursor: str | None


class PublicPage(Model):
    items: list[PublicLink]
    next_cursor: str | None


class PanelDetails(PublicLink):
    public: bool
    owner: str | None = Field(description="Null for a link that a guest made.")
    created_at: datetime
    expires_at: datetime | None
    state: State
    has_ended: bool
    can_comment: bool
    can_edit: bool
    can_delete: bool


class Panel(Model):
    code: str
    short_url: str
    url: str | None = Field(description="While `hidden`, a stranger gets null or the fallback.")
    destinations: list[str] = Field(description="Like `url`, with rules, sides and template.")
    hidden: bool = Field(description="Whether the link is protected, limited or not live.")
    mode: Mode
    can_be_framed: bool | None = Field(description="Null until the destination has been fetched.")
    can_report: bool
    details: PanelDetails | None = Field(
        description="Null for someone else's unlisted or hidden link."
    )


class BoxHint(Model):
    action: Action
    hint: str


class BoxResult(Model):
    """Each action fills the fields that it has something for."""

    action: Action
    code: str | None = Field(
        default=None, description="Of the link that was made, opened or commented on."
    )
    link: Link | None = None
    reused: bool = False
    comment: Comment | None = None
    panel: Panel | None = None
    tag: str | None = None
    query: str | None = None
    links: PublicPage | None = Field(
        default=None, description="The public links with the tag or words."
    )
    syntax: dict[str, str] | None = None

    @property
    def has_posted(self) -> bool:
        return bool(self.link or self.comment)


Verdict = Literal["dismiss", "remove", "ban", "block", "ban_and_block"]


class Report(Model):
    """All the reports of one link or comment."""

    id: str
    code: str
    url: str = Field(description="As it was when reported. Empty once the link is erased.")
    destinations: list[str]
    deleted: bool = Field(description="Whether the post has been deleted since.")
    poster: str | None = Field(description="The id under /posters of whoever posted it.")
    comment: Comment | None
    author: str | None = Field(description="The account that posted it. Null for a guest.")
    count: int
    reasons: list[str] = Field(description="The first few.")
    created_at: datetime


class Ban(Model):
    id: str = Field(description="Also the poster's id under /posters.")
    user: str | None = Field(description="The account's name. Null for a guest's address.")
    cause: str
    created_at: datetime


class PostedComment(Comment):
    code: str = Field(description="Of the link that it is on.")


class PostedComments(Model):
    items: list[PostedComment]
    next_cursor: str | None
