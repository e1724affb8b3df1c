"""Sign in, with a password or a one-time link, and sign out."""

from functools import partial

from fastapi import APIRouter, Request
from starlette.responses import Response

from linklet.core.account import Account
from linklet.core.errors import Forbidden, TooManyRequests, Unauthorized
from linklet.services.accounts import SESSION_SECONDS
from linklet.visits.recorder import is_prefetch
from linklet.web.context import (
    SESSION_COOKIE,
    app_of,
    client_of,
    form_user,
    refuse_cross_site,
    session_user,
    set_cookie,
)
from linklet.web.forms import Text, go_to, shown_again
from linklet.web.rendering import render
from linklet.web.returning import way_back

router = APIRouter(include_in_schema=False)


@router.get("/-/login")
def sign_in_form(request: Request, back: str = "") -> Response:
    return go_to(request, way_back(back)) if session_user(request) else _form(request, back)


@router.post("/-/login")
def sign_in_with_password(
    request: Request, back: str = "", name: Text = "", password: Text = ""
) -> Response:
    refuse_cross_site(request)
    try:
        account = app_of(request).passwords.authenticate(name, password, client_of(request))
    except (Unauthorized, Forbidden, TooManyRequests) as error:
        return shown_again(error, partial(_form, request, back), name=name)
    return signed_in(request, account, go_to(request, way_back(back)))


@router.get("/-/login/{secret}")
def sign_in(request: Request, secret: str) -> Response:
    if is_prefetch(request.headers.get):
        # A browser loads a pasted address before Enter is pressed, and may drop the cookie.
        raise Forbidden("A sign-in link cannot be prefetched. Open it.")
    try:
        session = app_of(request).accounts.sign_in(secret)
    except Unauthorized:
        if session_user(request):
            return go_to(request, "/")
        raise
    return _with_session(request, go_to(request, "/"), session, SESSION_SECONDS)


@router.post("/-/logout")
def sign_out(request: Request, csrf: Text = "") -> Response:
    form_user(request, csrf)
    app_of(request).accounts.sign_out(request.cookies[SESSION_COOKIE])
    return signed_out(request, go_to(request, "/"))


def signed_in(request: Request, account: Account, response: Response) -> Response:
    session = app_of(request).accounts.start_session(account)
    return _with_session(request, response, session, SESSION_SECONDS)


def signed_out(request: Request, response: Response) -> Response:
    return _with_session(request, response, "", 0)


def _form(request: Request, back: str, name: str = "", error: object = None) -> Response:
    may_register = app_of(request).registration.mode == "open"
    values = {"back": back, "name": name, "error": error, "may_register": may_register}
    return render(request, "sign_in.html", **values)


def _with_session(request: Request, response: Response, session: str, seconds: int) -> Response:
    set_cookie(request, response, SESSION_COOKIE, session, seconds)
    return response
