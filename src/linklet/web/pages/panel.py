"""The info panel, `/{code}+`, and its forms."""

from functools import partial

from fastapi import APIRouter, Request
from starlette.responses import Response

from linklet.core.account import User
from linklet.core.address import panel_path
from linklet.core.errors import Forbidden, InvalidInput
from linklet.core.fields import LinkEdit
from linklet.core.guest import Guest
from linklet.web.context import app_of, form_user
from linklet.web.forms import Flag, Text, go_to, shown_again
from linklet.web.guards import FRAMING_POLICY
from linklet.web.guests import reader, writer
from linklet.web.pages.box import submit
from linklet.web.rendering import render

router = APIRouter(include_in_schema=False)
_COMMENTS = 20


@router.api_route("/{code}+", methods=["GET", "HEAD"])
def panel_page(request: Request, code: str, cursor: str = "", reported: bool = False) -> Response:
    return _panel(request, reader(request), code, cursor=cursor, reported=reported)


@router.post("/{code}+")
def panel_box(request: Request, code: str, text: Text = "", csrf: Text = "") -> Response:
    user = writer(request, csrf)
    return submit(request, user, text, partial(_panel, request, user, code), code)


@router.post("/-/links/{code}/comments/{comment_id}/delete")
def delete_comment(request: Request, code: str, comment_id: int, csrf: Text = "") -> Response:
    app_of(request).comments.delete(writer(request, csrf), code, comment_id)
    return go_to(request, panel_path(code))


@router.post("/-/links/{code}/edit")
def edit_link(
    request: Request,
    code: str,
    url: Text = "",
    title: Text = "",
    tags: Text = "",
    public: Flag = False,
    in_panel: Flag = False,
    shown_title: Text = "",
    shown_tags: Text = "",
    csrf: Text = "",
) -> Response:
    """Text that was left as shown is no edit: a fetch or a comment may have changed it since."""
    user, app = form_user(request, csrf), app_of(request)
    shown = {"url": app.links.record(user, code).url, "title": shown_title, "tags": shown_tags}
    typed = {"url": url, "title": title, "tags": tags, "public": public}
    typed["mode"] = "panel" if in_panel else "redirect"
    changed = {name: value for name, value in typed.items() if value != shown.get(name)}
    if "tags" in changed:
        changed["tags"] = [tag for tag in tags.split(",") if tag.strip()]
    try:
        app.editor.update(user, code, LinkEdit.parse(changed))
    except (InvalidInput, Forbidden) as error:
        return shown_again(error, partial(_panel, request, user, code), typed=typed)
    return go_to(request, panel_path(code))


@router.post("/-/links/{code}/fetch")
def fetch_again(request: Request, code: str, csrf: Text = "") -> Response:
    app_of(request).pages.request_as(form_user(request, csrf), code)
    return go_to(request, panel_path(code))


@router.post("/-/links/{code}/delete")
def delete_link(request: Request, code: str, csrf: Text = "") -> Response:
    app_of(request).links.delete(writer(request, csrf), code)
    return go_to(request, "/")


def _panel(request: Request, user: User, code: str, cursor: str = "", **values: object) -> Response:
    app = app_of(request)
    panel = app.community.panel(user, code)
    comments = app.comments.page(user, panel.code, _COMMENTS, cursor) if panel.details else None
    lists = None if isinstance(user, Guest) or not panel.details else app.lists.owned_by(user)
    values = {"reported": False, "typed": None, "lists": lists} | values
    values["members_comment"] = app.settings.comments == "members"
    response = render(request, "panel.html", user=user, panel=panel, comments=comments, **values)
    if panel.mode == "panel":
        # Also before the fetch has allowed a frame, since the page then adds one as you watch.
        response.headers["content-security-policy"] = FRAMING_POLICY
    return response
