"""The admins' page of blocked hosts."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request
from starlette.responses import RedirectResponse, Response

from linklet.core.account import User
from linklet.core.errors import Conflict, InvalidInput, NotFound
from linklet.web.context import app_of, form_user, signed_in_user
from linklet.web.failures import problem_for
from linklet.web.rendering import render, site_path

router = APIRouter(include_in_schema=False)
_PAGE_SIZE = 100


@router.get("/-/blocked")
def blocked_hosts(request: Request, start: Annotated[int, Query(ge=0)] = 0) -> Response:
    return _page(request, signed_in_user(request), start=start)


@router.post("/-/blocked")
def block(
    request: Request, host: Annotated[str, Form()] = "", csrf: Annotated[str, Form()] = ""
) -> Response:
    user = form_user(request, csrf)
    try:
        app_of(request).blocklist.block(user, host)
    except (InvalidInput, Conflict) as error:
        return _page(request, user, problem_for(error).status, host=host, error=str(error))
    return RedirectResponse(site_path(request, "/-/blocked"), 303)


@router.post("/-/blocked/remove")
def unblock(
    request: Request, host: Annotated[str, Form()] = "", csrf: Annotated[str, Form()] = ""
) -> Response:
    user = form_user(request, csrf)
    try:
        app_of(request).blocklist.unblock(user, host)
    except NotFound as error:
        return _page(request, user, 404, error=str(error))
    return RedirectResponse(site_path(request, "/-/blocked"), 303)


def _page(
    request: Request, user: User, status: int = 200, start: int = 0, host: str = "", error: str = ""
) -> Response:
    blocks, end = app_of(request).blocklist.list(user), start + _PAGE_SIZE
    return render(
        request,
        "blocked.html",
        status,
        user=user,
        blocks=blocks[start:end],
        total=len(blocks),
        older=end if end < len(blocks) else None,
        zone=app_of(request).settings.zone,
        host=host,
        error=error,
    )
