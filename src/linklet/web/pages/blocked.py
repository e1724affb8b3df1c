"""The admins' page of blocked hosts."""

from functools import partial
from typing import Annotated

from fastapi import Query, Request
from starlette.responses import Response

from linklet.accounts.policy import require_admin
from linklet.base.errors import Conflict, InvalidInput, NotFound
from linklet.models.account import Actor
from linklet.web.context import app_of, signed_in_user
from linklet.web.forms import Flag, Text, ask_first, go_to, shown_again
from linklet.web.page_routes import page_router
from linklet.web.rendering import render

router = page_router()
_PAGE_SIZE = 100


@router.get("/-/blocked")
def blocked_hosts(request: Request, start: Annotated[int, Query(ge=0)] = 0) -> Response:
    return _page(request, signed_in_user(request), start=start)


@router.post("/-/blocked")
def block(request: Request, host: Text = "") -> Response:
    user = signed_in_user(request)
    try:
        app_of(request).blocklist.block(user, host)
    except (InvalidInput, Conflict) as error:
        return shown_again(error, partial(_page, request, user), host=host)
    return go_to(request, "/-/blocked")


@router.post("/-/blocked/remove")
def unblock(request: Request, host: Text = "", sure: Flag = False) -> Response:
    require_admin(user := signed_in_user(request))
    if not sure:
        question, consequence = f"Unblock {host}?", "Links to it redirect again at once."
        return ask_first(
            request, user, question, consequence, "Unblock", "/-/blocked", {"host": host}
        )
    try:
        app_of(request).blocklist.unblock(user, host)
    except NotFound as error:
        return shown_again(error, partial(_page, request, user))
    return go_to(request, "/-/blocked")


def _page(
    request: Request, user: Actor, start: int = 0, host: str = "", error: object = None
) -> Response:
    blocks, end = app_of(request).blocklist.list(user), start + _PAGE_SIZE
    return render(
        request,
        "blocked.html",
        user=user,
        blocks=blocks[start:end],
        total=len(blocks),
        older=end if end < len(blocks) else None,
        host=host,
        error=error,
    )
