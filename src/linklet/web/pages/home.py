"""The home page: the box, and below it your links or the public ones."""

from contextlib import suppress
from functools import partial
from typing import Literal

from fastapi import Request
from starlette.responses import RedirectResponse, Response

from linklet.base.codes import split_code
from linklet.base.errors import Gone, NotFound, Unauthorized
from linklet.community.box_syntax import SYNTAX
from linklet.community.views import Panel
from linklet.models.account import Actor, Guest
from linklet.models.popularity import WINDOWS, Window
from linklet.web.context import app_of, reader
from linklet.web.failures import count_guess
from linklet.web.forms import Flag, Text
from linklet.web.page_routes import page_router
from linklet.web.pages.box import submit
from linklet.web.rendering import PAGE_SIZE, render

router = page_router()

_Tab = Literal["yours", Window, "new"]
_CLOUD_SIZE = 30


@router.api_route("/", methods=["GET", "HEAD"])
def home(
    request: Request,
    show: _Tab | None = None,
    cursor: str = "",
    link: str = "",
    reused: bool = False,
    deleted: str = "",
) -> Response:
    user = reader(request)
    root_url = app_of(request).settings.root_url
    if root_url and isinstance(user, Guest) and not (show or link):
        return RedirectResponse(root_url, 302)
    made = _made(request, user, link) if link else None
    domain = split_code(made.code)[1] if made else ""
    values: dict[str, object] = {"made": made, "reused": reused, "domain": domain}
    if deleted:
        with suppress(NotFound, Unauthorized):
            values["deleted"] = app_of(request).trash.get(user, deleted)
    return _home(request, user, show, cursor, **values)


@router.post("/")
def home_box(
    request: Request, text: Text = "", separate: Flag = False, domain: Text = ""
) -> Response:
    again = partial(_home, request, domain=domain)
    return submit(request, text, again, reuse=not separate, domain=domain)


@router.get("/-/help")
def box_help(request: Request) -> Response:
    return render(request, "help.html", user=reader(request), syntax=SYNTAX)


def _made(request: Request, user: Actor, code: str) -> Panel | None:
    with suppress(Gone):
        try:
            panel = app_of(request).community.panel(user, code)
        except NotFound as error:
            count_guess(request, error, has_code=True)
        else:
            # Show it on an open site too: without a cookie, a guest is not known as its creator.
            is_shown = app_of(request).guest_policy.is_open and not panel.hidden
            return panel if panel.details or is_shown else None
    return None


def _home(
    request: Request,
    user: Actor,
    show: _Tab | None = None,
    cursor: str = "",
    **values: object,
) -> Response:
    app, is_guest = app_of(request), isinstance(user, Guest)
    has_public = app.guest_policy.is_open or app.community.has_links()
    if is_guest and not has_public and "error" not in values:
        return render(request, "welcome.html")
    if show is None or (is_guest and show == "yours"):
        show = "yours" if not (is_guest or app.guest_policy.is_open) else None
    window = show if show in WINDOWS else "week"
    ranked = app.ranking.links(window, PAGE_SIZE) if show in (None, window) else []
    show = show or (window if ranked else "new")
    if show == "yours":
        values["page"] = app.links.page(user, limit=PAGE_SIZE, cursor=cursor)
    elif show == "new":
        values["page"] = app.community.links(limit=PAGE_SIZE, cursor=cursor)
    return render(
        request,
        "home.html",
        user=user,
        show=show,
        tabs=[*([] if is_guest else ["yours"]), *WINDOWS, "new"] if has_public else [],
        ranked=ranked,
        cloud=[] if show == "yours" else app.ranking.tags(window, _CLOUD_SIZE),
        **{"made": None, "deleted": None} | values,
    )
