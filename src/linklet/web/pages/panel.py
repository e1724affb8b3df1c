"""The info panel, `/{code}+`, and its forms."""

from functools import partial

from fastapi import Request
from starlette.responses import Response

from linklet.base.address import panel_path
from linklet.base.errors import Forbidden
from linklet.models.account import Actor, Guest
from linklet.models.link import Link
from linklet.web.context import app_of, reader, signed_in_user, writer
from linklet.web.editing import EditForm, save_link, ticked
from linklet.web.forms import CORRECTABLE, Flag, Text, ask_first, go_to, shown_again
from linklet.web.guards import FRAMING_POLICY
from linklet.web.page_routes import page_router
from linklet.web.pages.box import submit
from linklet.web.rendering import render

router = page_router()
_COMMENTS = 20
_LABELS = {
    "url": "Destination",
    "title": "Title",
    "tags": "Tags",
    "public": "Public",
    "in_panel": "Open in this panel",
}


@router.api_route("/{code}+", methods=["GET", "HEAD"])
def panel_page(
    request: Request, code: str, cursor: str = "", reported: bool = False, saved: bool = False
) -> Response:
    return _panel(request, reader(request), code, cursor=cursor, reported=reported, saved=saved)


@router.post("/{code}+")
def panel_box(request: Request, code: str, text: Text = "") -> Response:
    return submit(request, text, partial(_panel, request, code=code), code)


@router.post("/-/links/{code}/comments/{comment_id}/delete")
def delete_comment(request: Request, code: str, comment_id: int, sure: Flag = False) -> Response:
    comments, user = app_of(request).comments, writer(request)
    if not sure:
        _, comment = comments.to_delete(user, code, comment_id)
        question = f"Delete the comment “{comment.text or ', '.join(comment.tags)}”?"
        return ask_first(
            request, user, question, "It cannot be undone.", "Delete", panel_path(code)
        )
    comments.delete(user, code, comment_id)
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
    shown: Text = "",
) -> Response:
    user, form = signed_in_user(request), EditForm({})
    posted = {"url": url, "title": title, "tags": tags}
    posted |= {"public": ticked(public), "in_panel": ticked(in_panel)}
    values = {"url": url, "title": title, "public": public}
    values["tags"] = [tag for tag in tags.split(",") if tag.strip()]

    def edit_of(link: Link) -> dict[str, object]:
        form.merge(_values(link), shown, posted, _LABELS)
        mode = {"mode": "panel" if in_panel else "redirect"} if "in_panel" in form.changes else {}
        return {name: value for name, value in values.items() if name in form.changes} | mode

    try:
        save_link(request, user, code, edit_of)
    except (*CORRECTABLE, Forbidden) as error:
        return shown_again(error, partial(_panel, request, user, code), form=form, typed=True)
    return go_to(request, panel_path(code), saved=1)


@router.post("/-/links/{code}/fetch")
def fetch_again(request: Request, code: str) -> Response:
    app_of(request).metadata_fetcher.request_as(signed_in_user(request), code)
    return go_to(request, panel_path(code))


@router.post("/-/links/{code}/delete")
def delete_link(request: Request, code: str) -> Response:
    user = writer(request)
    link = app_of(request).links.delete(user, code)
    return go_to(request, "/", deleted=None if isinstance(user, Guest) else link.id)


def _values(link: Link) -> dict[str, str]:
    return {
        "url": link.url,
        "title": link.title or "",
        "tags": ", ".join(link.tags),
        "public": ticked(link.public),
        "in_panel": ticked(link.mode == "panel"),
    }


def _panel(
    request: Request, user: Actor, code: str, cursor: str = "", **values: object
) -> Response:
    app = app_of(request)
    panel = app.community.panel(user, code)
    comments = app.comments.page(user, panel.code, _COMMENTS, cursor) if panel.details else None
    lists = None if isinstance(user, Guest) or not panel.details else app.lists.owned_by(user)
    values = {"reported": False, "saved": False, "typed": None, "lists": lists} | values
    if panel.details and panel.details.can_edit:
        link = app.links.view(record := app.links.record(user, panel.code), None)
        values["link_id"] = record.id
        values = {"form": EditForm(_values(link)), "has_split": bool(link.split)} | values
    values["members_comment"] = app.settings.comments == "members"
    response = render(request, "panel.html", user=user, panel=panel, comments=comments, **values)
    if panel.mode == "panel":
        # Allow frames even before the destination is fetched: the page may add the frame later.
        response.headers["content-security-policy"] = FRAMING_POLICY
    return response
