"""The home page: one box to shorten a URL, and your links."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Form, Request
from starlette.responses import RedirectResponse, Response

from linklet.core.account import User
from linklet.core.errors import Conflict, InvalidInput, NotFound
from linklet.web.context import app_of, form_user, session_user
from linklet.web.failures import problem_for
from linklet.web.rendering import render, site_path

router = APIRouter(include_in_schema=False)
_PAGE_SIZE = 25


@router.api_route("/", methods=["GET", "HEAD"])
def home(
    request: Request, link: str = "", reused: bool = False, tag: str = "", cursor: str = ""
) -> Response:
    user = session_user(request)
    if user is None:
        return render(request, "welcome.html")
    made = None
    if link:
        with suppress(NotFound):
            made = app_of(request).links.get(user, link)
    return _home(request, user, tag=tag, cursor=cursor, made=made, reused=reused)


@router.post("/")
def shorten(
    request: Request,
    text: Annotated[str, Form()] = "",
    separate: Annotated[bool, Form()] = False,
    csrf: Annotated[str, Form()] = "",
) -> Response:
    user = form_user(request, csrf)
    try:
        result = app_of(request).shortener.shorten(user, {"url": text, "reuse": not separate})
    except (InvalidInput, Conflict) as error:
        return _home(request, user, problem_for(error).status, text=text, error=str(error))
    target = site_path(request, "/", link=result.link.code, reused=int(result.reused))
    return RedirectResponse(target, 303)


def _home(
    request: Request,
    user: User,
    status: int = 200,
    tag: str = "",
    cursor: str = "",
    **values: object,
) -> Response:
    page = app_of(request).links.page(user, tag=tag, limit=_PAGE_SIZE, cursor=cursor)
    values = {"text": "", "error": None, "made": None, "reused": False} | values
    return render(request, "home.html", status, user=user, page=page, tag=tag, **values)
