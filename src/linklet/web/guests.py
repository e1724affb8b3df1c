"""Whoever is not signed in. A guest gets a cookie with their first post, and never before."""

import hashlib
import secrets

from fastapi import Request
from starlette.responses import Response

from linklet.core.account import User
from linklet.core.guest import guest
from linklet.core.times import DAY
from linklet.web.context import client_of, form_viewer, session_user, set_cookie

_COOKIE = "linklet_guest"
_COOKIE_SECONDS = 365 * DAY


def reader(request: Request) -> User:
    """Whoever is looking at a page."""
    return session_user(request) or reading_guest(request)


def reading_guest(request: Request) -> User:
    return guest(_browser(request.cookies.get(_COOKIE, "")))


def writer(request: Request, csrf: str) -> User:
    """Whoever has posted a form."""
    return form_viewer(request, csrf) or writing_guest(request)


def writing_guest(request: Request) -> User:
    request.state.guest = request.cookies.get(_COOKIE) or secrets.token_hex(16)
    return guest(_browser(request.state.guest), client_of(request))


def remember_guest(request: Request, response: Response) -> None:
    """Call it once a link or comment is stored. The cookie lets a guest delete that."""
    secret = getattr(request.state, "guest", None)
    if secret and secret != request.cookies.get(_COOKIE):
        set_cookie(request, response, _COOKIE, secret, _COOKIE_SECONDS)


def _browser(secret: str) -> str:
    return secret and hashlib.sha256(secret.encode(errors="replace")).hexdigest()[:32]
