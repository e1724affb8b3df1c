"""/api/v1/links"""

from typing import Annotated

from fastapi import Query, Request, Response
from pydantic import BaseModel, Field, SkipValidation
from starlette.concurrency import run_in_threadpool

from linklet.core.account import User
from linklet.core.errors import LinkletError
from linklet.core.fields import LinkEdit, NewLink
from linklet.core.link import Link, LinkPage
from linklet.core.model import Fields
from linklet.core.paging import DEFAULT_PAGE_SIZE
from linklet.services.shortener import MAX_BATCH, Shortened
from linklet.web.api.paging import Cursor, PageSize
from linklet.web.api.preconditions import IfMatch, with_etag
from linklet.web.api.routing import (
    caller,
    keyed_router,
    open_site_router,
    poster,
    problems,
    viewer,
    visitor,
)
from linklet.web.context import app_of
from linklet.web.guests import remember_guest
from linklet.web.pooling import Pool
from linklet.web.problems import Problem, problem_for

router = keyed_router("links")
guest_router = open_site_router("links")


class Batch(Fields):
    # Each is checked later and alone, so that one bad link does not refuse the others.
    links: list[SkipValidation[NewLink]] = Field(max_length=MAX_BATCH)


class BatchResult(BaseModel):
    items: list[Link | Problem]


@guest_router.post(
    "/links",
    status_code=201,
    responses={200: {"model": Link, "description": "Reused"}, **problems(409)},
)
async def create_link(request: Request, response: Response, fields: NewLink) -> Link:
    """Shorten a URL. With no other field, a URL that you have shortened gets the same link."""
    creates: Pool[User, NewLink, Shortened | LinkletError] = request.app.state.creates
    user = viewer(request) or await run_in_threadpool(poster, request)
    result = await creates.submit(user, fields)
    if isinstance(result, LinkletError):
        raise result
    remember_guest(request, response)
    response.status_code = 200 if result.reused else 201
    with_etag(response, result.record)
    return result.link


@router.post("/links/batch")
def create_links(request: Request, batch: Batch) -> BatchResult:
    """Shorten many URLs. The reply has a link or a problem for each, in order."""
    results = app_of(request).shortener.shorten_all(caller(request), batch.links)
    return BatchResult(
        items=[problem_for(one) if isinstance(one, LinkletError) else one.link for one in results]
    )


@router.get("/links")
def list_links(
    request: Request,
    q: Annotated[
        str, Query(description="Starts of words in a code, URL, title, tag or comment.")
    ] = "",
    tag: str = "",
    flagged: Annotated[bool, Query(description="True: only dead or failing links.")] = False,
    limit: PageSize = DEFAULT_PAGE_SIZE,
    cursor: Cursor = "",
) -> LinkPage:
    """List links, newest first."""
    return app_of(request).links.page(caller(request), q, tag, limit, cursor, flagged)


@router.get("/links/{code}", responses=problems(404))
def get_link(request: Request, response: Response, code: str) -> Link:
    links = app_of(request).links
    with_etag(response, record := links.record(caller(request), code))
    return links.describe([record])[0]


@router.patch("/links/{code}", responses=problems(404, 409, 412))
def edit_link(
    request: Request, response: Response, code: str, edit: LinkEdit, if_match: IfMatch
) -> Link:
    app = app_of(request)
    with_etag(response, record := app.editor.save(caller(request), code, edit, if_match=if_match))
    return app.links.describe([record])[0]


@guest_router.delete("/links/{code}", status_code=204, responses=problems(404, 412))
def delete_link(request: Request, code: str, if_match: IfMatch) -> None:
    """Move a link to the trash. Its code answers 410 from now on."""
    app_of(request).links.delete(visitor(request), code, if_match=if_match)
