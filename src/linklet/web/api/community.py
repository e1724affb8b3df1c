"""Panels, comments and the lists of public links."""

from typing import Annotated

from fastapi import Query, Request, Response
from pydantic import BaseModel, Field, StrictStr

from linklet.base.paging import DEFAULT_PAGE_SIZE
from linklet.base.validation import Fields
from linklet.community.box_syntax import parse_remark
from linklet.community.views import Comment, CommentPage, Panel, PublicPage
from linklet.models.lists import LinkList
from linklet.web.api.parameters import PageSize
from linklet.web.api.routing import open_router, poster, problems, visitor
from linklet.web.context import app_of, remember_guest

router = open_router("community")
_LINK = (404, 410, 429)


class NewComment(Fields):
    text: StrictStr = Field(description="name: text [tag, tag], each part optional.")


class Member(BaseModel):
    name: str
    lists: list[LinkList] = Field(description="Those that are published.")


@router.get("/members/{name}", responses=problems(404))
def get_member(request: Request, name: str) -> Member:
    """A member's name and published lists."""
    app = app_of(request)
    member = app.community.member(visitor(request), name)
    return Member(name=member.name, lists=app.lists.published_by(member.id))


@router.get("/public", responses=problems(404))
def public_links(
    request: Request,
    q: str = "",
    tag: str = "",
    user: Annotated[str, Query(description="The name of the links' owner.")] = "",
    limit: PageSize = DEFAULT_PAGE_SIZE,
    cursor: str = "",
) -> PublicPage:
    """Live public links, newest first."""
    community = app_of(request).community
    owner = community.member(visitor(request), user) if user else None
    return community.links(q, tag, owner, limit, cursor)


@router.get("/links/{code}/panel", responses=problems(*_LINK))
def link_panel(request: Request, code: str) -> Panel:
    """What a link's info panel shows the caller."""
    return app_of(request).community.panel(visitor(request), code)


@router.get("/links/{code}/comments", responses=problems(*_LINK))
def list_comments(
    request: Request, code: str, limit: PageSize = DEFAULT_PAGE_SIZE, cursor: str = ""
) -> CommentPage:
    """A link's comments, newest first."""
    return app_of(request).comments.page(visitor(request), code, limit, cursor)


@router.post("/links/{code}/comments", status_code=201, responses=problems(*_LINK))
def add_comment(request: Request, response: Response, code: str, new: NewComment) -> Comment:
    """Comment on a link, and tag it. A guest gets a cookie with which to delete the comment."""
    comment = app_of(request).comments.post(poster(request), code, parse_remark(new.text))
    remember_guest(request, response)
    return comment


@router.delete("/links/{code}/comments/{comment_id}", status_code=204, responses=problems(*_LINK))
def delete_comment(request: Request, code: str, comment_id: int) -> None:
    """Delete a comment, and the tags that only it gave the link."""
    app_of(request).comments.delete(visitor(request), code, comment_id)
