"""A link's Access page: its life and its password."""

from functools import partial
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Form, Request
from starlette.responses import Response

from linklet.core.account import User
from linklet.core.errors import Forbidden, InvalidInput, quoted
from linklet.core.fields import LinkEdit
from linklet.core.link import Link
from linklet.web.context import app_of, form_user, signed_in_user
from linklet.web.forms import MENDABLE, Flag, Text, go_to, shown_again, time_field, typed_time
from linklet.web.rendering import link_path, render

router = APIRouter(include_in_schema=False)


@router.get("/-/links/{code}/access")
def access_page(request: Request, code: str, saved: bool = False) -> Response:
    user = signed_in_user(request)
    return _page(request, user, app_of(request).links.get(user, code), saved=saved)


@router.post("/-/links/{code}/access")
def set_access(
    request: Request,
    code: str,
    starts_at: Text = "",
    expires_at: Text = "",
    max_visits: Text = "",
    fallback_url: Text = "",
    disabled: Flag = False,
    password: Annotated[str, Form(alias="link_password")] = "",
    no_password: Flag = False,
    csrf: Text = "",
) -> Response:
    """A field that is left as it was shown is no edit, so a time keeps its seconds."""
    app, user = app_of(request), form_user(request, csrf)
    link, zone = app.links.get(user, code), app.settings.zone
    typed = {"starts_at": starts_at, "expires_at": expires_at, "max_visits": max_visits}
    typed["fallback_url"] = fallback_url
    shown = _as_fields(link, zone)
    try:
        changes = {
            name: _value(name, text, zone) for name, text in typed.items() if text != shown[name]
        }
        if password and no_password:
            raise InvalidInput("Either give a new password or remove it, not both.", "password")
        if password or no_password:
            changes["password"] = password or None
        app.editor.update(user, code, LinkEdit.parse(changes | {"disabled": disabled}))
    except (*MENDABLE, Forbidden) as error:
        again = partial(_page, request, user, link)
        return shown_again(error, again, fields=typed | {"disabled": disabled})
    return go_to(request, link_path(link.code, "access"), saved=1)


def _page(request: Request, user: User, link: Link, **values: object) -> Response:
    values = {"fields": _as_fields(link, app_of(request).settings.zone), "saved": False} | values
    return render(request, "access.html", user=user, link=link, **values)


def _as_fields(link: Link, zone: ZoneInfo) -> dict[str, object]:
    return {
        "starts_at": time_field(link.starts_at, zone),
        "expires_at": time_field(link.expires_at, zone),
        "max_visits": str(link.max_visits or ""),
        "fallback_url": link.fallback_url or "",
        "disabled": link.disabled,
    }


def _value(name: str, text: str, zone: ZoneInfo) -> object:
    text = text.strip()
    if not text or name == "fallback_url":
        return text or None
    if name != "max_visits":
        return typed_time(text, zone, name)
    try:
        return int(text)
    except ValueError:
        raise InvalidInput(f"{quoted(text)} is not a whole number.", name) from None
