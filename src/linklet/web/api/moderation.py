"""Abuse reports, bans and blocked hosts."""

from fastapi import Request
from pydantic import BaseModel, Field, StrictInt, StrictStr

from linklet.base.paging import DEFAULT_PAGE_SIZE
from linklet.base.validation import Fields
from linklet.community.views import Ban, PostedComments, Report, Verdict
from linklet.links.blocklist import Block
from linklet.models.link import LinkPage
from linklet.web.api.parameters import Cursor, PageSize
from linklet.web.api.routing import (
    caller,
    keyed_router,
    open_router,
    poster,
    problems,
)
from linklet.web.context import app_of

router = keyed_router("moderation")
public_router = open_router("moderation")


class NewReport(Fields):
    reason: StrictStr = ""
    comment: StrictInt | None = Field(None, description="A comment's id, to report only that.")


class Decision(Fields):
    verdict: Verdict = Field(
        description="remove: delete it. ban: also ban its author. block: block the link's host. "
        "ban_and_block: all three."
    )


class Reports(BaseModel):
    items: list[Report]


class Bans(BaseModel):
    items: list[Ban]


@public_router.post("/links/{code}/reports", status_code=204, responses=problems(404, 410))
def report_link(request: Request, code: str, new: NewReport) -> None:
    """Report a link, or one of its comments, to the admins as abuse."""
    app_of(request).moderation.report(poster(request), code, new.comment, new.reason)


@router.get("/reports")
def list_reports(request: Request) -> Reports:
    """The 25 links and comments that have waited longest for an admin."""
    return Reports(items=app_of(request).moderation.queue(caller(request)))


@router.post("/reports/{report_id}", status_code=204, responses=problems(404))
def decide_report(request: Request, report_id: str, decision: Decision) -> None:
    app_of(request).moderation.decide(caller(request), report_id, decision.verdict)


@router.get("/bans")
def list_bans(request: Request) -> Bans:
    """The latest bans of accounts and addresses, newest first."""
    return Bans(items=app_of(request).bans.latest(caller(request)))


@router.delete("/bans/{ban_id}", status_code=204, responses=problems(404))
def lift_ban(request: Request, ban_id: str) -> None:
    """Lift a ban, which restores the poster's links and comments."""
    app_of(request).bans.lift(caller(request), ban_id)


@router.get("/posters/{poster_id}/links", responses=problems(404))
def list_poster_links(
    request: Request, poster_id: str, limit: PageSize = DEFAULT_PAGE_SIZE, cursor: Cursor = ""
) -> LinkPage:
    """The links of a report's poster, or of a ban, newest first."""
    return app_of(request).bans.links_of(caller(request), poster_id, limit, cursor)


@router.get("/posters/{poster_id}/comments", responses=problems(404))
def list_poster_comments(
    request: Request, poster_id: str, limit: PageSize = DEFAULT_PAGE_SIZE, cursor: Cursor = ""
) -> PostedComments:
    """The comments of a report's poster, or of a ban, newest first."""
    return app_of(request).bans.comments_of(caller(request), poster_id, limit, cursor)


class NewBlock(Fields):
    host: StrictStr = Field(description="A name, an IP address, or a URL on the host.")


class Blocks(BaseModel):
    items: list[Block]


@router.get("/blocked-hosts", responses=problems(403))
def list_blocked_hosts(request: Request) -> Blocks:
    """Every blocked host, newest first. For admins."""
    return Blocks(items=app_of(request).blocklist.list(caller(request)))


@router.post("/blocked-hosts", status_code=201, responses=problems(400, 403, 408, 409, 413))
def block_host(request: Request, block: NewBlock) -> Block:
    """Refuse new links to a host and its subdomains, and stop those that exist. For admins."""
    return app_of(request).blocklist.block(caller(request), block.host)


@router.delete("/blocked-hosts/{host}", status_code=204, responses=problems(403, 404))
def unblock_host(request: Request, host: str) -> None:
    """Unblock a host, so that links to it work again. For admins."""
    app_of(request).blocklist.unblock(caller(request), host)
