"""/api/v1/links/{code}/aliases"""

from fastapi import Request
from pydantic import Field, StrictStr

from linklet.core.link import Link
from linklet.core.model import Fields
from linklet.web.api.preconditions import IfMatch
from linklet.web.api.routing import caller, keyed_router, problems
from linklet.web.context import app_of

router = keyed_router("links")


class NewAlias(Fields):
    code: StrictStr = Field(description="A custom code: menu, or menu@go.example.")


@router.post("/links/{code}/aliases", responses=problems(404, 409, 412))
def add_alias(request: Request, code: str, alias: NewAlias, if_match: IfMatch) -> Link:
    """Give a link one more code. It is safe to repeat."""
    return app_of(request).editor.add_alias(caller(request), code, alias.code, if_match)


@router.delete("/links/{code}/aliases/{alias}", status_code=204, responses=problems(404, 412))
def remove_alias(request: Request, code: str, alias: str, if_match: IfMatch) -> None:
    """The alias answers 410 from now on. The link and its figures stay."""
    app_of(request).editor.remove_alias(caller(request), code, alias, if_match)
