"""Your lists, the page that edits one, and the page that it is published as."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from fastapi import Form, Query, Request
from starlette.responses import Response

from linklet.accounts.policy import may_fill_list, may_manage
from linklet.base.errors import Conflict, InvalidInput
from linklet.models.account import Actor
from linklet.models.display import code_name
from linklet.models.lists import ListItem
from linklet.web.context import app_of, session_user, signed_in_user
from linklet.web.editing import EditForm
from linklet.web.forms import Flag, Text, ask_first, go_to, shown_again
from linklet.web.page_routes import page_router
from linklet.web.problems import problem_for
from linklet.web.rendering import render

router = page_router()
_PAGE_SIZE = 50

_Number = Annotated[int | None, Form()]
_PageNumber = Annotated[int, Query(ge=1)]


@dataclass(frozen=True)
class _Page:
    items: Sequence[ListItem]
    number: int
    count: int

    @classmethod
    def of(cls, items: Sequence[ListItem], number: int) -> "_Page":
        count = _page_of(max(1, len(items)))
        number = min(number, count)
        return cls(items[(number - 1) * _PAGE_SIZE : number * _PAGE_SIZE], number, count)


@router.get("/-/lists")
def your_lists(request: Request) -> Response:
    return _lists(request, signed_in_user(request))


@router.post("/-/lists")
def create_list(request: Request, name: Text = "") -> Response:
    user = signed_in_user(request)
    try:
        made = app_of(request).lists.create(user, name)
    except (InvalidInput, Conflict) as error:
        return shown_again(error, partial(_lists, request, user), name=name)
    return _to_editor(request, made.id)


@router.get("/-/lists/{list_id}")
def list_editor(
    request: Request, list_id: str, page: _PageNumber = 1, at: str = "", focus: str = ""
) -> Response:
    """The list editor, at the page with the code `at`, with the button `focus` focused."""
    return _editor(request, signed_in_user(request), list_id, page, at, focus)


@router.post("/-/lists/{list_id}/rename")
def rename_list(request: Request, list_id: str, name: Text = "", shown: Text = "") -> Response:
    user, lists, form = signed_in_user(request), app_of(request).lists, EditForm({})
    try:
        form.merge(
            {"name": lists.managed(user, list_id).name}, shown, {"name": name}, {"name": "Name"}
        )
        lists.update(user, list_id, name=form.changes.get("name"))
    except (InvalidInput, Conflict) as error:
        again = partial(_editor, request, user, list_id)
        response = shown_again(
            InvalidInput(str(error), "name"), again, typed={"name": name}, form=form
        )
        response.status_code = problem_for(error).status
        return response
    return _to_editor(request, list_id)


@router.post("/-/lists/{list_id}/publish")
def publish_list(request: Request, list_id: str, published: Flag = False) -> Response:
    app_of(request).lists.update(signed_in_user(request), list_id, published=published)
    return _to_editor(request, list_id)


@router.post("/-/lists/{list_id}/delete")
def delete_list(request: Request, list_id: str, sure: Flag = False) -> Response:
    lists, user = app_of(request).lists, signed_in_user(request)
    if not sure:
        question = f"Delete the list “{lists.managed(user, list_id).name}”?"
        consequence = "Its links stay. Its page, order and labels cannot be brought back."
        return ask_first(request, user, question, consequence, "Delete", f"/-/lists/{list_id}")
    lists.delete(user, list_id)
    return go_to(request, "/-/lists")


@router.post("/-/lists/add")
def add_to_list(
    request: Request,
    list_id: Text = "",
    link: Text = "",
    position: _Number = None,
    label: Text = "",
) -> Response:
    """Add a link to a list. `list_id` is a field, so that choosing a list needs no JavaScript."""
    user = signed_in_user(request)
    try:
        added = app_of(request).lists.add(user, list_id, link, position, label)
    except (InvalidInput, Conflict) as error:
        typed = {"link": link, "position": position, "label": label}
        return shown_again(error, partial(_editor, request, user, list_id), typed=typed)
    app_of(request).metadata_fetcher.request(added)
    return _to_editor(request, list_id, at=added.code)


@router.post("/-/lists/{list_id}/arrange")
def arrange_list(
    request: Request,
    list_id: str,
    page: _PageNumber = 1,
    up: Text = "",
    down: Text = "",
    remove: Text = "",
    unlabel: Text = "",
    move: Text = "",
    position: _Number = None,
    sure: Flag = False,
) -> Response:
    """Reorder or edit a list. The pressed button's value is a code; drag and drop sends `move` and
    `position`."""
    user, lists = signed_in_user(request), app_of(request).lists
    if move:
        lists.edit_item(user, list_id, move, position)
        return Response(status_code=204)
    if up or down:
        lists.shift(user, list_id, up or down, -1 if up else 1)
        return _to_editor(request, list_id, at=up or down, focus="up" if up else "down")
    if unlabel:
        lists.edit_item(user, list_id, unlabel, label="")
    elif not sure:
        question = f"Take {code_name(remove)} out of “{lists.managed(user, list_id).name}”?"
        consequence = "The link goes on working. Its place and label in the list are lost."
        back = f"/-/lists/{list_id}"
        return ask_first(request, user, question, consequence, "Remove", back, {"remove": remove})
    else:
        lists.remove_item(user, list_id, remove)
    return _to_editor(request, list_id, page=page)


@router.api_route("/-/l/{list_id}", methods=["GET", "HEAD"])
def published_list(request: Request, list_id: str, page: _PageNumber = 1) -> Response:
    user, lists = session_user(request), app_of(request).lists
    record = lists.record(user, list_id)
    shown = lists.as_published(record)
    return render(
        request,
        "published_list.html",
        user=user,
        list=shown,
        page=_Page.of(shown.items, page),
        can_edit=user and may_manage(user, record.owner),
    )


def _lists(request: Request, user: Actor, error: object = None, name: str = "") -> Response:
    lists = app_of(request).lists.owned_by(user)
    return render(request, "lists.html", user=user, lists=lists, error=error, name=name)


def _editor(
    request: Request,
    user: Actor,
    list_id: str,
    page: int = 1,
    at: str = "",
    focus: str = "",
    error: object = None,
    typed: Mapping[str, object] = {},
    form: EditForm | None = None,
) -> Response:
    lists = app_of(request).lists
    is_own = may_fill_list(user, lists.managed(user, list_id).owner)
    whole = lists.get(user, list_id)
    page = next((_page_of(item.position) for item in whole.items if item.code == at), page)
    return render(
        request,
        "list.html",
        user=user,
        list=whole,
        is_own=is_own,
        page=_Page.of(whole.items, page),
        at=at,
        focus=focus,
        error=error,
        typed=typed,
        form=form or EditForm({"name": whole.name}),
    )


def _to_editor(request: Request, list_id: str, **query: object) -> Response:
    return go_to(request, f"/-/lists/{list_id}", **query)


def _page_of(position: int) -> int:
    return (position - 1) // _PAGE_SIZE + 1
