"""A link's Codes page: add an alias, rename the link, and remove an alias."""

from functools import partial

from fastapi import APIRouter, Request
from starlette.responses import Response

from linklet.core.account import User
from linklet.core.aliases import MAX_ALIASES
from linklet.core.codes import on_domain, split_code
from linklet.core.errors import Forbidden
from linklet.core.fields import LinkEdit
from linklet.core.link import Link
from linklet.web.context import app_of, form_user, signed_in_user
from linklet.web.forms import MENDABLE, Flag, Text, go_to, shown_again
from linklet.web.rendering import link_path, render

router = APIRouter(include_in_schema=False)


@router.get("/-/links/{code}/codes")
def codes_page(request: Request, code: str) -> Response:
    return _page(request, signed_in_user(request), code)


@router.post("/-/links/{code}/codes")
def add_code(
    request: Request,
    code: str,
    alias: Text = "",
    domain: Text = "",
    rename: Flag = False,
    csrf: Text = "",
) -> Response:
    user, editor = form_user(request, csrf), app_of(request).editor
    bare, typed_domain = split_code(alias.strip())
    wanted = on_domain(bare, typed_domain or domain)
    try:
        if rename:
            return _back(request, editor.update(user, code, LinkEdit.parse({"code": wanted})))
        return _back(request, editor.add_alias(user, code, wanted))
    except MENDABLE as error:
        return shown_again(
            error, partial(_page, request, user, code), alias=alias, domain=domain, rename=rename
        )


@router.post("/-/links/{code}/codes/remove")
def remove_code(request: Request, code: str, alias: Text = "", csrf: Text = "") -> Response:
    user = form_user(request, csrf)
    try:
        return _back(request, app_of(request).editor.remove_alias(user, code, alias))
    except (*MENDABLE, Forbidden) as error:
        return shown_again(error, partial(_page, request, user, code))


def _back(request: Request, link: Link) -> Response:
    return go_to(request, link_path(link.code, "codes"))


def _page(request: Request, user: User, code: str, **values: object) -> Response:
    link = app_of(request).links.get(user, code)
    values = {"alias": "", "domain": split_code(link.code)[1], "limit": MAX_ALIASES} | values
    return render(request, "codes.html", user=user, link=link, **values)
