"""/api/v1/lists"""

from fastapi import Request
from pydantic import BaseModel, ConfigDict, Field

from linklet.base.validation import Fields
from linklet.models.lists import LinkList, WholeList
from linklet.web.api.routing import caller, keyed_router, open_router, problems, viewer
from linklet.web.context import app_of

router = keyed_router("lists")
public_router = open_router("lists")
_BODY = (400, 408, 413)
_POSITION = "The link's place, from 1. Anything past the end means last."


class _Strict(Fields):
    model_config = ConfigDict(strict=True)


class NewList(_Strict):
    name: str
    published: bool = False


class ListEdit(_Strict):
    """A field that is left out or null stays as it is."""

    name: str | None = None
    published: bool | None = None


class NewListItem(_Strict):
    link: str = Field(description="A code, a short URL, or another URL to shorten.")
    position: int | None = Field(None, description=_POSITION)
    label: str | None = Field(None, description="Shown in place of the link's title.")


class ListItemEdit(_Strict):
    """A field that is left out stays as it is. Null clears the label."""

    position: int | None = Field(None, description=_POSITION)
    label: str | None = None


class LinkLists(BaseModel):
    items: list[LinkList]


@router.get("/lists")
def your_lists(request: Request) -> LinkLists:
    """Your lists, newest first, without their links."""
    return LinkLists(items=app_of(request).lists.owned_by(caller(request)))


@router.post("/lists", status_code=201, responses=problems(409, *_BODY))
def create_list(request: Request, fields: NewList) -> WholeList:
    return app_of(request).lists.create(caller(request), fields.name, fields.published)


@public_router.get("/lists/{list_id}", responses=problems(404))
def get_list(request: Request, list_id: str) -> WholeList:
    """Get a list. Anyone can read a published one, without its ended or withdrawn links."""
    return app_of(request).lists.get(viewer(request), list_id)


@router.patch("/lists/{list_id}", responses=problems(404, *_BODY))
def edit_list(request: Request, list_id: str, edit: ListEdit) -> WholeList:
    """Rename, publish or unpublish a list. Publishing reveals your unlisted links in the list."""
    app_of(request).lists.update(caller(request), list_id, edit.name, edit.published)
    return get_list(request, list_id)


@router.delete("/lists/{list_id}", status_code=204, responses=problems(404))
def delete_list(request: Request, list_id: str) -> None:
    """Delete a list. Its links stay."""
    app_of(request).lists.delete(caller(request), list_id)


@router.post("/lists/{list_id}/items", responses=problems(404, 409, *_BODY))
def add_list_item(request: Request, list_id: str, item: NewListItem) -> WholeList:
    """Add one of your links, or a public one. A link that is in the list is not added again."""
    app_of(request).lists.add(caller(request), list_id, item.link, item.position, item.label or "")
    return get_list(request, list_id)


@router.patch("/lists/{list_id}/items/{code}", responses=problems(404, *_BODY))
def edit_list_item(request: Request, list_id: str, code: str, edit: ListItemEdit) -> WholeList:
    """Move a link, or change its label."""
    label = (edit.label or "") if "label" in edit.model_fields_set else None
    app_of(request).lists.edit_item(caller(request), list_id, code, edit.position, label)
    return get_list(request, list_id)


@router.delete("/lists/{list_id}/items/{code}", status_code=204, responses=problems(404))
def remove_list_item(request: Request, list_id: str, code: str) -> None:
    app_of(request).lists.remove_item(caller(request), list_id, code)
