"""Sign in with a one-time link, and sign out."""

from typing import Annotated

from fastapi import APIRouter, Form, Request
from starlette.responses import RedirectResponse, Response

from linklet.core.errors import Forbidden, Unauthorized
from linklet.services.accounts import SESSION_SECONDS
from linklet.visits.recorder import is_prefetch
from linklet.web.context import SESSION_COOKIE, app_of, form_user, session_user
from linklet.web.rendering import site_path

router = APIRouter(include_in_schema=False)


@router.get("/-/login/{secret}")
def sign_in(request: Request, secret: str) -> Response:
    if is_prefetch(request.headers.get):
        # A browser loads a pasted address before Enter is pressed, and may drop the cookie.
        raise Forbidden("A sign-in link cannot be prefetched. Open it.")
    try:
        session = app_of(request).accounts.sign_in(secret)
    except Unauthorized:
        if session_user(request):
            return RedirectResponse(site_path(request, "/"), 303)
        raise
    return _home_with_session(request, session, SESSION_SECONDS)


@router.post("/-/logout")
def sign_out(request: Request, csrf: Annotated[str, Form()] = "") -> Response:
    form_user(request, csrf)
    app_of(request).accounts.sign_out(request.cookies[SESSION_COOKIE])
    return _home_with_session(request, "", 0)


def _home_with_session(request: Request, session: str, seconds: int) -> Response:
    address = app_of(request).address
    response = RedirectResponse(site_path(request, "/"), 303)
    response.set_cookie(
        SESSION_COOKIE,
        session,
        max_age=seconds,
        path=address.path or "/",
        secure=address.is_https,
        httponly=True,
        samesite="lax",
    )
    return response
