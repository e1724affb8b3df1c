"""A link's History page."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Request
from starlette.responses import Response

from linklet.core.account import User
from linklet.core.errors import Forbidden
from linklet.core.versions import value_text
from linklet.web.context import app_of, form_user, signed_in_user
from linklet.web.forms import MENDABLE, Text, go_to, shown_again
from linklet.web.rendering import link_path, render

router = APIRouter(include_in_schema=False)
_PAGE_SIZE = 10


@router.get("/-/links/{code}/history")
def history_page(request: Request, code: str, cursor: str = "", restored: int = 0) -> Response:
    return _page(request, signed_in_user(request), code, cursor, restored=restored)


@router.post("/-/links/{code}/history")
def restore(
    request: Request, code: str, number: Annotated[int, Form()], csrf: Text = ""
) -> Response:
    user = form_user(request, csrf)
    try:
        app_of(request).editor.restore(user, code, number)
    except (*MENDABLE, Forbidden) as error:
        return shown_again(error, partial(_page, request, user, code, ""), restored=0)
    return go_to(request, link_path(code, "history"), restored=number)


def _page(request: Request, user: User, code: str, cursor: str, **values: object) -> Response:
    app = app_of(request)
    values["page"] = app.versions.page(user, code, _PAGE_SIZE, cursor)
    link = app.links.record(user, code)
    return render(request, "history.html", user=user, link=link, value_text=value_text, **values)
